package link

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
)

// caller is a process that has called a hub: the owner of a terminal, or an agent's sidecar with a question.
// Its methods are called one at a time.
type caller struct {
	hub        *Hub
	conn       *rpc.Conn
	onMismatch func()           // hears that the caller has another version
	attachment *core.Attachment // nil until a terminal has said hello
	exitCode   *int
}

// serve handles one call to the hub's socket. If a terminal has linked itself, its mirror ends with the call.
func (h *Hub) serve(socket net.Conn, onMismatch func()) {
	c := &caller{hub: h, conn: newConn(socket), onMismatch: onMismatch}
	serveConn(socket, c.conn, c.methods())
	if c.attachment != nil {
		c.attachment.Detach(c.exitCode)
		h.mu.Lock()
		delete(h.owners, c.attachment.TerminalID)
		h.mu.Unlock()
	}
}

func (c *caller) methods() rpc.Methods {
	h := c.hub
	return rpc.Methods{
		methodInvite: notification(func(struct{}) { h.findSidecars() }),
		methodMayConfirm: rpc.Method(func(question record.Confirmation) (any, error) {
			return h.Confirm != nil && h.core.Sees(question.Cwd), nil
		}),
		methodConfirm: rpc.Method(func(question record.Confirmation) (any, error) {
			return rpc.Later(func(ctx context.Context) (any, error) {
				return replyFor(h.Confirm.Ask(ctx, question)), nil
			}), nil
		}),
		methodAbout: rpc.Method(h.about),
		methodHello: notification(c.hello),
		methodDescribe: c.afterHello(rpc.Method(func(info record.Terminal) (any, error) {
			return nil, c.attachment.Describe(info)
		})),
		methodSecrets:  c.afterHello(notification(h.guard.Secrets.Add)),
		methodAnalysis: c.afterHello(notification(func(news record.Analysis) { c.attachment.Analysed(news) })),
		methodData:     c.afterHello(notification(func(output data) { c.attachment.Relay(output.Raw, output.Text) })),
		methodShow: c.afterHello(notification(func(wish show) {
			if h.Show != nil {
				h.Show(wish.CommandID)
			}
		})),
		methodExit: notification(func(end exit) { c.exitCode = end.ExitCode }),
	}
}

func (c *caller) hello(greeting hello) {
	h := c.hub
	if greeting.Version != version {
		c.onMismatch()
		c.conn.Stop()
		return
	}
	if c.attachment == nil && (h.Admits == nil || h.Admits()) {
		c.attachment = h.core.Attach(greeting.Identity, owner{c.conn})
		h.mu.Lock()
		h.owners[c.attachment.TerminalID] = owner{c.conn}
		h.mu.Unlock()
	}
}

// afterHello refuses a method until a terminal has been attached.
func (c *caller) afterHello(handle func([]byte) (any, error)) func([]byte) (any, error) {
	return func(params []byte) (any, error) {
		if c.attachment == nil {
			return nil, rpc.BadParams("send %s first", methodHello)
		}
		return handle(params)
	}
}

// owner is the process that owns a terminal, as a sidecar's core sees it. It is a core.Owner.
type owner struct{ conn *rpc.Conn }

// ownerTimeout is how long the owner of a terminal has to answer.
const ownerTimeout = 3 * time.Second

// call sends a request to an owner at once.
func call[T any](o owner, method string, params any) terminal.Reply[T] {
	wait := o.conn.Call(method, params)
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

func (o owner) Rescope(scope core.Scope) { o.conn.Notify(methodScope, scope) }

func (o owner) Subscribe(raw, text bool) { o.conn.Notify(methodWatch, watch{Raw: raw, Text: text}) }

func (o owner) Type(suggestion terminal.Suggestion) terminal.Receipt {
	return call[struct{}](o, methodType, suggestion)
}

func (o owner) Write(keys []byte) terminal.Receipt {
	return call[struct{}](o, methodWrite, data{Raw: keys})
}

func (o owner) Text(maxChars int) terminal.Reply[terminal.Text] {
	return call[terminal.Text](o, methodText, textRequest{MaxChars: maxChars})
}
