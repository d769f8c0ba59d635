package rpc

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"github.com/termlsp/termlsp/internal/sys/panics"
)

// Handler takes each request and notification in turn, so it must be quick. For slow work it
// returns a [Later].
type Handler func(method string, params []byte, isRequest bool) (any, error)

// Later is the slow part of a request. It runs in a goroutine of its own, and the peer can cancel it.
type Later func(ctx context.Context) (any, error)

// Then is a Handler's result, with a function to call once the reply is queued.
// Whatever Do sends reaches the peer after the reply.
type Then struct {
	Result any
	Do     func()
}

// noID is the id of a notification, and of the reply to a message whose id cannot be read.
var noID jsonrpc2.ID

// readOne handles one frame, and reports whether more may follow.
func (c *Conn) readOne(handler Handler) bool {
	frame, err := readFrame(c.in)
	length, isOversized := errors.AsType[oversizedError](err)
	switch {
	case isOversized:
		c.reply(noID, nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, err.Error()))
		_, err = io.CopyN(io.Discard, c.in, int64(length))
		return err == nil
	case errors.Is(err, errNoLength):
		c.reply(noID, nil, jsonrpc2.NewError(jsonrpc2.ParseError, err.Error()))
	case err != nil:
		return false
	case !jsontext.Value(frame).IsValid(lenient):
		c.reply(noID, nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the message is not valid JSON"))
	default:
		c.route(handler, frame)
	}
	return true
}

// route passes a request or a notification to the handler, and a response to the Call that waits for it.
func (c *Conn) route(handler Handler, frame []byte) {
	message, err := jsonrpc2.DecodeMessage(frame)
	switch message := message.(type) {
	case *jsonrpc2.Call:
		c.dispatch(handler, message.ID(), message.Method(), message.Params())
	case *jsonrpc2.Notification:
		c.dispatch(handler, noID, message.Method(), message.Params())
	case *jsonrpc2.Response:
		c.mu.Lock()
		defer c.mu.Unlock()
		if answer, ok := c.pending[message.ID()]; ok {
			delete(c.pending, message.ID())
			answer <- message
		}
	default:
		invalid := jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "not a single JSON-RPC 2.0 message: %v", err)
		c.reply(idIn(frame), nil, invalid)
	}
}

// idIn reads the "id" of an object, if it has a valid one.
func idIn(object []byte) jsonrpc2.ID {
	var number struct {
		ID *int64 `json:"id"`
	}
	if json.Unmarshal(object, &number, lenient) == nil && number.ID != nil {
		return jsonrpc2.NewNumberID(*number.ID)
	}
	var text struct {
		ID *string `json:"id"`
	}
	if json.Unmarshal(object, &text, lenient) == nil && text.ID != nil {
		return jsonrpc2.NewStringID(*text.ID)
	}
	return noID
}

func (c *Conn) dispatch(handler Handler, id jsonrpc2.ID, method string, params []byte) {
	c.handling.Lock()
	defer c.handling.Unlock()
	if c.ctx.Err() != nil {
		return
	}
	if method == cancelMethod && !id.IsValid() {
		c.cancelRunning(idIn(params))
		return
	}
	finish := func(result any, err error) {
		if id.IsValid() {
			c.reply(id, result, err)
		} else if err != nil {
			slog.Warn("dropped a notification", "method", method, "error", err)
		}
	}
	result, err := recovering(func() (any, error) { return handler(method, params, id.IsValid()) })
	switch result := result.(type) {
	case Then:
		finish(result.Result, err)
		result.Do()
	case Later:
		c.start(id, result, finish)
	default:
		finish(result, err)
	}
}

// start runs the slow part of a request in a goroutine, and passes its outcome to finish.
func (c *Conn) start(id jsonrpc2.ID, work Later, finish func(any, error)) {
	ctx, cancel := context.WithCancel(c.ctx)
	c.mu.Lock()
	c.running[id] = cancel
	c.mu.Unlock()
	go func() {
		result, err := recovering(func() (any, error) { return work(ctx) })
		coded, isCoded := errors.AsType[*jsonrpc2.Error](err)
		saysCancelled := isCoded && coded.Code == RequestCancelled // It may carry a partial result.
		if ctx.Err() != nil && !saysCancelled {
			err = jsonrpc2.NewError(RequestCancelled, cancelledMessage)
		}
		c.cancelRunning(id)
		cancel() // The peer may have used the id twice, so that running held another request's function.
		finish(result, err)
	}()
}

func (c *Conn) cancelRunning(id jsonrpc2.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel, ok := c.running[id]; ok {
		cancel()
		delete(c.running, id)
	}
}

// recovering turns a panic into an error of the request that caused it.
func recovering(work func() (any, error)) (result any, err error) {
	panicked := panics.AsError(func() error {
		result, err = work()
		return nil
	})
	if panicked != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InternalError, panicked.Error())
	}
	return result, err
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
