// Package server is termlsp's JSON-RPC and LSP face. It converts between the wire and the app,
// and holds no logic of its own. routes.go lists every method with its handler, and wire has their types.
package server

import (
	"context"
	"errors"
	"io"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"

	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/loop"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
)

// ErrNoShutdown is Serve's error when the client sent exit without shutdown, for which LSP asks for status 1.
var ErrNoShutdown = errors.New("exit came before shutdown")

// flushTimeout is how long a client gets to read the last messages.
const flushTimeout = time.Second

type phase int

const (
	uninitialized phase = iota
	serving
	shutDown
)

type server struct {
	*app.App
	version    string
	ctx        context.Context // ends with the connection
	conn       *rpc.Conn
	shownFiles shownFiles
	client     client // set by initialize
	routes     map[string]route
	extended   atomic.Bool // the client asked for termlsp's own notifications and requests

	// Only handlers, which run one at a time, use these.
	phase       phase
	roots       []string
	initOptions map[string]any
	listening   bool
	exitError   error

	mu       sync.Mutex
	streams  map[streamKey]*stream
	uris     map[string]string // how the editor spells its open files
	versions map[string]int    // of the open files

	replies  sync.Map         // for the token of each question to the editor's model, what takes the reply's pieces
	statuses chan loop.Status // those that are yet to be shown as progress
}

// Serve speaks the protocol until the client leaves or ctx ends, and then closes every terminal.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	signalled := ctx
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{
		version: version, ctx: ctx, conn: rpc.New(ctx, in, out),
		streams: map[streamKey]*stream{}, uris: map[string]string{}, versions: map[string]int{},
		statuses: make(chan loop.Status, maxWaitingStatuses),
	}
	s.routes = s.allRoutes()
	s.App = app.New(app.Options{
		Role: app.EditorSidecar, Settings: config.NewUserStore(s.showProblem), Warn: s.warn,
		Listener: events{s}, Editor: s, OnFixes: s.notifyFixes, OnProblems: s.publish, OnStatus: s.tellStatus,
		OnPages: s.tellPages, Explains: true,
	})
	s.Links.Show = s.showFirstProblem
	s.inBackground(s.showStatuses)
	defer context.AfterFunc(signalled, s.Runner.Hurry)()
	s.conn.Serve(s.handle)
	s.closeTerminals()
	s.conn.Close(timeouts.Limit(flushTimeout))
	return s.exitError
}

func (s *server) closeTerminals() {
	s.dropStreams("")
	s.shownFiles.remove()
	s.Close()
}

// inBackground runs work that outlasts its request.
func (s *server) inBackground(work func(ctx context.Context)) {
	go panics.Recover(func() { work(s.ctx) })
}

const serverNotInitialized jsonrpc2.Code = -32002

func (s *server) handle(method string, params []byte, isRequest bool) (any, error) {
	route, known := s.routes[method]
	switch {
	case method == "exit":
	case s.phase == uninitialized && method != "initialize":
		return nil, jsonrpc2.NewError(serverNotInitialized, "send initialize first")
	case s.phase == shutDown:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case !known && !isRequest && (strings.HasPrefix(method, "$/") || strings.HasPrefix(method, "textDocument/")):
		return nil, nil
	case !known:
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "unknown method %.100q", method)
	}
	return route.call(params)
}

// route is a method's handler, and its types for the documentation.
type route struct {
	call           func(params []byte) (any, error)
	params, result reflect.Type // result is nil for a notification
}

// none is the params of a method that takes none, and the result of one that gives null.
type none *struct{}

func decoded[P any](result reflect.Type, handle func(P) (any, error)) route {
	return route{params: reflect.TypeFor[P](), result: result, call: func(encoded []byte) (any, error) {
		var params P
		if _, unused := any(params).(none); !unused {
			if err := rpc.Decode(encoded, &params); err != nil {
				return nil, err
			}
		}
		return handle(params)
	}}
}

func notification[P any](handle func(P) error) route {
	return decoded(nil, func(params P) (any, error) { return nil, handle(params) })
}

func request[P, R any](handle func(P) (R, error)) route {
	return decoded(reflect.TypeFor[R](), func(params P) (any, error) { return handle(params) })
}

func action[P any](handle func(P) error) route {
	return request(func(params P) (none, error) { return nil, handle(params) })
}

// work is the part of a request that runs beside later messages.
type work[R any] func(ctx context.Context) (R, error)

// slowRequest routes a handler that does its first part in order, and returns the rest. No rest is a null result.
func slowRequest[P, R any](handle func(P) (work[R], error)) route {
	return decoded(reflect.TypeFor[R](), func(params P) (any, error) {
		rest, err := handle(params)
		if err != nil || rest == nil {
			return nil, err
		}
		return rpc.Later(func(ctx context.Context) (any, error) { return rest(ctx) }), nil
	})
}

// afterReceipt answers at once if a terminal has, and else when the process that owns it does.
func afterReceipt(receipt terminal.Receipt) (work[none], error) {
	if receipt.Ready() {
		return nil, receipt.Err(context.Background())
	}
	return func(ctx context.Context) (none, error) { return nil, receipt.Err(ctx) }, nil
}
