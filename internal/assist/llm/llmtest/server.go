// Package llmtest gives tests a model to talk to on loopback: a scripted one,
// or a real one under llama-server.
package llmtest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Reply scripts the answer to one request. Text alone gives a whole, good reply.
type Reply struct {
	// Text is streamed in pieces of at most 12 characters.
	Text string
	// Thinking comes first, in the format's own field for it.
	Thinking string
	// Stop replaces the stop reason, in the format's own word ("length", "refusal").
	Stop string

	// Gate holds the stream after the first piece of Text.
	Gate *Gate
	// Cut ends the body cleanly after half of Text.
	Cut bool
	// Drop breaks the connection after half of Text.
	Drop bool
	// Error is sent as an error event after half of Text.
	Error string

	// Status other than 0 sends Body instead of a stream. A failing status has
	// "Retry-After: 0" and the message "scripted failure" unless told otherwise.
	Status int
	Body   string
	Header http.Header
}

// Request is what a client sent.
type Request struct {
	Path   string // with the query, if any
	Header http.Header
	Body   string
	JSON   map[string]any // Body, decoded
	// System and User are the prompt, wherever the format keeps it.
	System, User string
}

// Server is a scripted model. It answers in OpenAI's, Anthropic's or Ollama's
// format according to the path of each request.
type Server struct {
	// URL is the base URL for any of the three providers.
	URL string

	mu        sync.Mutex
	script    []Reply
	requests  []Request
	abandoned chan struct{}
	abandon   func()
	closing   chan struct{}
}

// New starts a server that follows script, and stops it when the test ends.
func New(t testing.TB, script ...Reply) *Server {
	t.Helper()
	s := &Server{script: script, abandoned: make(chan struct{}), closing: make(chan struct{})}
	s.abandon = sync.OnceFunc(func() { close(s.abandoned) })
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = listener.URL
	t.Cleanup(func() {
		close(s.closing)
		listener.Close()
	})
	return s
}

// Script replaces the script. Each request takes the next reply, and the last one repeats.
func (s *Server) Script(script ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Requests returns the requests so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Abandoned is closed once a client has hung up on a stream held at a Gate.
func (s *Server) Abandoned() <-chan struct{} { return s.abandoned }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	reply := s.record(r)
	f, known := formatFor(r.URL.Path)
	switch {
	case !known:
		http.NotFound(w, r)
	case reply.Status != 0:
		sendStatus(w, f, reply)
	default:
		s.sendStream(w, r, f, reply)
	}
}

// record notes a request and returns its reply.
func (s *Server) record(r *http.Request) Reply {
	// A body that is broken shows as such in the record.
	body, _ := io.ReadAll(r.Body)
	request := Request{Path: r.URL.RequestURI(), Header: r.Header, Body: string(body)}
	_ = json.Unmarshal(body, &request.JSON)
	request.System, request.User = prompt(request.JSON)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if len(s.script) == 0 {
		return Reply{}
	}
	reply := s.script[0]
	if len(s.script) > 1 {
		s.script = s.script[1:]
	}
	return reply
}

func sendStatus(w http.ResponseWriter, f format, reply Reply) {
	if reply.Status >= http.StatusBadRequest {
		w.Header().Set("Retry-After", "0")
		reply.Body = cmp.Or(reply.Body, f.errorBody("scripted failure"))
	}
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, reply.Body)
}

func (s *Server) sendStream(w http.ResponseWriter, r *http.Request, f format, reply Reply) {
	w.Header().Set("Content-Type", f.contentType())
	maps.Copy(w.Header(), reply.Header)
	// A client may hang up at any time, so write errors mean nothing.
	send := func(events string) {
		_, _ = io.WriteString(w, events)
		_ = http.NewResponseController(w).Flush()
	}
	pieces := slices.Collect(slices.Chunk([]rune(reply.Text), 12))
	if reply.Cut || reply.Drop || reply.Error != "" {
		pieces = pieces[:(len(pieces)+1)/2]
	}

	send(f.start(reply.Thinking))
	if len(pieces) > 0 {
		send(f.text(string(pieces[0])))
		pieces = pieces[1:]
	}
	if reply.Gate != nil && !s.waitAt(reply.Gate, r) {
		return
	}
	for _, piece := range pieces {
		send(f.text(string(piece)))
	}
	switch {
	case reply.Drop:
		panic(http.ErrAbortHandler)
	case reply.Error != "":
		send(f.errorEvent(reply.Error))
	case !reply.Cut:
		send(f.end(reply.Stop))
	}
}

// waitAt reports whether the gate opened while the client was still there.
func (s *Server) waitAt(gate *Gate, r *http.Request) bool {
	gate.reach()
	select {
	case <-gate.opened:
		return true
	case <-r.Context().Done():
		s.abandon()
	case <-s.closing:
	}
	return false
}
