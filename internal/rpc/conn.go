// Package rpc is a JSON-RPC connection that handles messages in order, survives bad ones, and never blocks a
// sender. go.lsp.dev/jsonrpc2 supplies the messages, but its own Conn does none of the three.
//
// Start at [Conn.Serve]. conn.go sends messages and dispatch.go receives them. [Methods] routes a request to
// a function and checks its params.
//
// JSON goes through go-json-experiment/json, which go.lsp.dev/protocol links in anyway. The protocol needs three
// things of it that encoding/json lacks: a nil slice is sent as [], names are matched with their case, and an
// error points at the very element that is wrong, such as args.1.
package rpc

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
)

// cancelMethod is LSP's notification that the sender of a request no longer wants its answer.
const cancelMethod = "$/cancelRequest"

// lenient turns bad UTF-8 into U+FFFD and accepts a repeated name. By default either would fail the message.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Marshal encodes a value as the connection does.
func Marshal(value any) ([]byte, error) { return json.Marshal(value, lenient) }

// Conn is one end of a connection. It is safe for concurrent use.
type Conn struct {
	in   *bufio.Reader
	out  *outbox
	ctx  context.Context
	stop context.CancelFunc

	handling sync.Mutex // held while the Handler runs

	mu      sync.Mutex
	running map[jsonrpc2.ID]context.CancelFunc      // the peer's requests whose Later has not returned
	pending map[jsonrpc2.ID]chan *jsonrpc2.Response // our requests that have no answer yet
	lastID  int64
}

// New returns a connection that ends with ctx.
func New(ctx context.Context, r io.Reader, w io.Writer) *Conn {
	c := &Conn{
		in:      bufio.NewReader(r),
		running: map[jsonrpc2.ID]context.CancelFunc{},
		pending: map[jsonrpc2.ID]chan *jsonrpc2.Response{},
	}
	c.ctx, c.stop = context.WithCancel(ctx)
	c.out = newOutbox(w, c.stop)
	return c
}

// Serve handles messages until the input ends, the output fails, or Stop is called. The handler
// is not called after it returns.
func (c *Conn) Serve(handler Handler) {
	go func() {
		defer c.stop()
		for c.ctx.Err() == nil && c.readOne(handler) {
			c.out.waitForRoom()
		}
	}()
	<-c.ctx.Done()
	c.handling.Lock()
	defer c.handling.Unlock()
	c.CancelAll()
}

// Stop ends Serve.
func (c *Conn) Stop() { c.stop() }

// Done is closed once the connection has stopped.
func (c *Conn) Done() <-chan struct{} { return c.ctx.Done() }

// Close stops the connection, and waits for at most timeout until what is still queued has been written.
func (c *Conn) Close(timeout time.Duration) {
	c.stop()
	c.out.close()
	select {
	case <-c.out.done:
	case <-time.After(timeout):
	}
}

// CancelAll cancels every request that is still running.
func (c *Conn) CancelAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cancel := range c.running {
		cancel()
	}
}

// Backlog is the number of bytes that the peer has yet to read.
func (c *Conn) Backlog() int { return c.out.backlog() }

// Notify queues a notification.
func (c *Conn) Notify(method string, params any) {
	c.out.add(outgoing{body: notification(method, params)})
}

// NotifyLate queues a notification whose params are fetched when it is about to be written.
// nil params withdraw it.
func (c *Conn) NotifyLate(method string, params func() any) {
	c.out.add(outgoing{encode: func() []byte {
		if value := params(); value != nil {
			return notification(method, value)
		}
		return nil
	}})
}

func notification(method string, params any) []byte {
	encoded, err := Marshal(params)
	if err != nil {
		slog.Error("cannot encode a notification", "method", method, "error", err)
		return nil
	}
	return jsonrpc2.AppendNotification(nil, method, encoded)
}

// Call queues a request, and returns a function that waits for its answer. result may be nil.
func (c *Conn) Call(method string, params any) (wait func(ctx context.Context, result any) error) {
	encoded, err := Marshal(params)
	if err != nil {
		return func(context.Context, any) error { return err }
	}
	answer := make(chan *jsonrpc2.Response, 1)
	c.mu.Lock()
	c.lastID++
	number := c.lastID
	id := jsonrpc2.NewNumberID(number)
	c.pending[id] = answer
	c.mu.Unlock()
	c.out.add(outgoing{body: jsonrpc2.AppendCall(nil, id, method, encoded)})
	return func(ctx context.Context, result any) error {
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.pending, id)
		}()
		var response *jsonrpc2.Response
		select {
		case response = <-answer:
		case <-ctx.Done():
		case <-c.ctx.Done():
		}
		// A select picks at random among its ready cases, so the answer may be there all the same.
		if len(answer) > 0 {
			response = <-answer
		}
		switch {
		case response == nil && ctx.Err() != nil:
			c.Notify(cancelMethod, map[string]int64{"id": number})
			return ctx.Err()
		case response == nil:
			return c.ctx.Err()
		case response.Err() != nil || result == nil:
			return response.Err()
		}
		return json.Unmarshal(response.Result(), result, lenient)
	}
}
