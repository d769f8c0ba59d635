package link

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
)

// invite has the owners of terminals look for sidecars again, so that none need watch the directory.
func invite(paths []string) {
	for _, path := range paths {
		if socket, err := Dial(path); err == nil {
			conn := newConn(socket)
			conn.Notify(methodInvite, struct{}{})
			conn.Close(timeouts.Limit(lastWords))
			socket.Close()
		}
	}
}

func (h *Hub) serve(socket net.Conn, mismatch func()) {
	c := h.core
	var attachment *core.Attachment
	var exitCode *int
	conn := newConn(socket)
	attached := func(handle func([]byte) (any, error)) func([]byte) (any, error) {
		return func(params []byte) (any, error) {
			if attachment == nil {
				return nil, rpc.BadParams("send %s first", methodHello)
			}
			return handle(params)
		}
	}
	converse(socket, conn, rpc.Methods{
		methodInvite: rpc.Method(func(struct{}) (any, error) {
			h.invited()
			return nil, nil
		}),
		methodMayConfirm: rpc.Method(func(question record.Confirmation) (any, error) { return h.Confirm != nil && c.Sees(question.Cwd), nil }),
		methodConfirm: rpc.Method(func(question record.Confirmation) (any, error) {
			return rpc.Later(func(ctx context.Context) (any, error) { return h.Confirm.Ask(ctx, question), nil }), nil
		}),
		methodHello: rpc.Method(func(greeting hello) (any, error) {
			if greeting.Version != version {
				mismatch()
				conn.Stop()
			} else if attachment == nil && (h.Admits == nil || h.Admits()) {
				attachment = c.Attach(greeting.Identity, remote{conn})
				h.mu.Lock()
				h.linked[attachment.TerminalID] = remote{conn}
				h.mu.Unlock()
			}
			return nil, nil
		}),
		methodDescribe: attached(rpc.Method(func(info record.Terminal) (any, error) { return nil, attachment.Describe(info) })),
		methodSecrets: attached(rpc.Method(func(known privacy.Known) (any, error) {
			h.guard.Secrets.Add(known)
			return nil, nil
		})),
		methodAnalysis: attached(rpc.Method(func(a record.Analysis) (any, error) {
			attachment.Analysed(a)
			return nil, nil
		})),
		methodData: attached(rpc.Method(func(d data) (any, error) {
			attachment.Relay(d.Raw, d.Text)
			return nil, nil
		})),
		methodExit: rpc.Method(func(e exit) (any, error) {
			exitCode = e.ExitCode
			return nil, nil
		}),
	})
	if attachment != nil {
		attachment.Detach(exitCode)
		h.mu.Lock()
		delete(h.linked, attachment.TerminalID)
		h.mu.Unlock()
	}
}

// remote is the owner of a terminal, as a sidecar's core sees it.
type remote struct{ conn *rpc.Conn }

// ownerTimeout is how long the owner of a terminal has to answer.
const ownerTimeout = 3 * time.Second

// call sends a request to an owner at once.
func call[T any](r remote, method string, params any) terminal.Reply[T] {
	wait := r.conn.Call(method, params)
	return terminal.Pending(func(ctx context.Context) (result T, _ error) {
		limited, cancel := context.WithTimeout(ctx, timeouts.Limit(ownerTimeout))
		defer cancel()
		err := wait(limited, &result)
		if ctx.Err() == nil && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)) {
			return result, record.ErrUnanswered
		}
		return result, rpc.Received(err)
	})
}

func (r remote) Rescope(scope core.Scope) { r.conn.Notify(methodScope, scope) }

func (r remote) Subscribe(raw, text bool) { r.conn.Notify(methodWatch, watch{Raw: raw, Text: text}) }

func (r remote) Type(suggestion terminal.Suggestion) terminal.Receipt {
	return call[struct{}](r, methodType, suggestion)
}

func (r remote) Write(keys []byte) terminal.Receipt {
	return call[struct{}](r, methodWrite, data{Raw: keys})
}

func (r remote) Text(maxChars int) terminal.Reply[terminal.Text] {
	return call[terminal.Text](r, methodText, textRequest{MaxChars: maxChars})
}
