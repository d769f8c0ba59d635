// Package rpc is a JSON-RPC connection that takes messages in order, survives bad ones, and
// never blocks a sender. jsonrpc2 supplies the messages; its own Conn does none of the three.
package rpc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
)

// Handler takes each request and notification in turn, so it must be quick. For slow work it
// returns a Later.
type Handler func(method string, params []byte, isRequest bool) (any, error)

// Later is the rest of a request, which runs beside other messages and can be cancelled.
type Later func(ctx context.Context) (any, error)

// Then is a result with something to do once it has its place in the outgoing order.
type Then struct {
	Result any
	Do     func()
}

// RequestCancelled is LSP's code for a request that its sender withdrew.
const RequestCancelled jsonrpc2.Code = -32800

// lenient lets bad UTF-8 become U+FFFD, where the default would fail the message.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Marshal encodes a value as the connection does.
func Marshal(value any) ([]byte, error) { return json.Marshal(value, lenient) }

// Conn is safe for concurrent use.
type Conn struct {
	in   *bufio.Reader
	out  *outbox
	ctx  context.Context
	stop context.CancelFunc

	handling sync.Mutex // held while the Handler runs
	mu       sync.Mutex
	running  map[jsonrpc2.ID]context.CancelFunc
	awaited  map[jsonrpc2.ID]chan *jsonrpc2.Response
	calls    int64
}

// New returns a connection that ends with ctx.
func New(ctx context.Context, r io.Reader, w io.Writer) *Conn {
	c := &Conn{in: bufio.NewReader(r), running: map[jsonrpc2.ID]context.CancelFunc{}, awaited: map[jsonrpc2.ID]chan *jsonrpc2.Response{}}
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

// Close writes what is still queued, unless the peer takes longer than patience to read it.
func (c *Conn) Close(patience time.Duration) {
	c.stop()
	c.out.close()
	select {
	case <-c.out.done:
	case <-time.After(patience):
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
	c.out.add(outgoing{make: func() []byte {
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
	c.calls++
	number := c.calls
	id := jsonrpc2.NewNumberID(number)
	c.awaited[id] = answer
	c.mu.Unlock()
	c.out.add(outgoing{body: jsonrpc2.AppendCall(nil, id, method, encoded)})
	return func(ctx context.Context, result any) error {
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.awaited, id)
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

const cancelMethod = "$/cancelRequest"

// readOne takes one frame, and reports whether more may follow.
func (c *Conn) readOne(handler Handler) bool {
	frame, err := readFrame(c.in)
	if length, ok := errors.AsType[oversized](err); ok {
		c.reply(jsonrpc2.ID{}, nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, err.Error()))
		_, err = io.CopyN(io.Discard, c.in, int64(length))
		return err == nil
	} else if _, ok := errors.AsType[frameError](err); ok {
		c.reply(jsonrpc2.ID{}, nil, jsonrpc2.NewError(jsonrpc2.ParseError, err.Error()))
		return true
	} else if err != nil {
		return false
	}
	if !jsontext.Value(frame).IsValid(lenient) {
		c.reply(jsonrpc2.ID{}, nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the message is not valid JSON"))
		return true
	}
	message, err := jsonrpc2.DecodeMessage(frame)
	switch message := message.(type) {
	case *jsonrpc2.Call:
		c.dispatch(handler, message.ID(), message.Method(), message.Params())
	case *jsonrpc2.Notification:
		c.dispatch(handler, jsonrpc2.ID{}, message.Method(), message.Params())
	case *jsonrpc2.Response:
		c.mu.Lock()
		if answer, ok := c.awaited[message.ID()]; ok {
			delete(c.awaited, message.ID())
			answer <- message
		}
		c.mu.Unlock()
	default:
		c.reply(idIn(frame), nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "not a single JSON-RPC 2.0 message: %v", err))
	}
	return true
}

// idIn reads the "id" of an object, if it has a valid one.
func idIn(object []byte) jsonrpc2.ID {
	var number struct {
		ID *int64 `json:"id"`
	}
	var text struct {
		ID *string `json:"id"`
	}
	if json.Unmarshal(object, &number, lenient) == nil && number.ID != nil {
		return jsonrpc2.NewNumberID(*number.ID)
	} else if json.Unmarshal(object, &text, lenient) == nil && text.ID != nil {
		return jsonrpc2.NewStringID(*text.ID)
	}
	return jsonrpc2.ID{}
}

func (c *Conn) dispatch(handler Handler, id jsonrpc2.ID, method string, params []byte) {
	c.handling.Lock()
	defer c.handling.Unlock()
	if c.ctx.Err() != nil {
		return
	}
	if method == cancelMethod && !id.IsValid() {
		c.withdraw(idIn(params))
		return
	}
	finish := func(result any, err error) {
		if id.IsValid() {
			c.reply(id, result, err)
		} else if err != nil {
			slog.Warn("dropped a notification", "method", method, "error", err)
		}
	}
	result, err := contain(func() (any, error) { return handler(method, params, id.IsValid()) })
	switch result := result.(type) {
	case Then:
		finish(result.Result, err)
		result.Do()
	case Later:
		ctx, cancel := context.WithCancel(c.ctx)
		c.mu.Lock()
		c.running[id] = cancel
		c.mu.Unlock()
		go func() {
			value, err := contain(func() (any, error) { return result(ctx) })
			if coded, ok := errors.AsType[*jsonrpc2.Error](err); ctx.Err() != nil && (!ok || coded.Code != RequestCancelled) {
				err = jsonrpc2.NewError(RequestCancelled, "the request was cancelled")
			}
			c.withdraw(id)
			cancel()
			finish(value, err)
		}()
	default:
		finish(result, err)
	}
}

func (c *Conn) withdraw(id jsonrpc2.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel, ok := c.running[id]; ok {
		cancel()
		delete(c.running, id)
	}
}

// contain keeps a panic within the request that caused it.
func contain(work func() (any, error)) (result any, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("a request failed", "fault", fault, "stack", string(debug.Stack()))
			result, err = nil, jsonrpc2.NewError(jsonrpc2.InternalError, fmt.Sprint("internal error: ", fault))
		}
	}()
	return work()
}

func (c *Conn) reply(id jsonrpc2.ID, result any, err error) {
	var encoded []byte
	if err == nil {
		encoded, err = Marshal(result)
	}
	if err != nil {
		err = wireError(err)
	}
	c.out.add(outgoing{body: jsonrpc2.AppendResponse(nil, id, encoded, err)})
}
