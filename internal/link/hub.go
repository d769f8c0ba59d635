package link

import (
	"context"
	"net"
	"slices"
	"sync"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
)

// Role says what a sidecar serves. Each sees the wrapped terminals, and those of the other role.
type Role string

// The roles, which start their sockets' names.
const (
	Editor Role = editorSockets
	Agent  Role = agentSockets
)

// Hub is a sidecar's end of all its links.
type Hub struct {
	// Confirm, if set before Listen, asks the editor's user on behalf of an agent's sidecar.
	Confirm func(context.Context, record.Confirmation) bool
	// Admits, if set before Listen, says whether others' terminals may link now.
	Admits func() bool

	core     *core.Core
	role     Role
	listener *Listener

	mu      sync.Mutex
	sources []*Source
}

// NewHub offers each terminal that a core opens to the sidecars of the other role.
func NewHub(c *core.Core, role Role) *Hub {
	h := &Hub{core: c, role: role}
	c.Follow(func(t *core.Terminal) core.Follower {
		source := NewSource(t.ID(), 0)
		source.audience = []string{h.other()}
		source.relay(t)
		source.Start(t)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.sources = append(slices.DeleteFunc(h.sources, (*Source).isClosed), source)
		return source
	})
	return h
}

func (h *Hub) other() string {
	if h.role == Editor {
		return agentSockets
	}
	return editorSockets
}

// Listen lets others' terminals link to the core, now and later. warn hears once of any of another version.
func (h *Hub) Listen(warn func(string)) (err error) {
	mismatch := sync.OnceFunc(func() { warn("a shell runs another version of termlsp, and is not linked; restart the older one") })
	h.listener, err = listen(string(h.role)+h.core.ID(), func(socket net.Conn) { h.serve(socket, mismatch) })
	if err == nil {
		go invite(slices.Concat(sockets(shellSockets), sockets(h.other())))
	}
	return err
}

func (h *Hub) invited() {
	h.mu.Lock()
	sources := slices.Clone(h.sources)
	h.mu.Unlock()
	for _, source := range sources {
		source.findEditors()
	}
}

// Close stops listening.
func (h *Hub) Close() { h.listener.Close() }

// AskEditor puts a question to the user of an editor that has the directory open. With none, the answer is no.
func AskEditor(ctx context.Context, question record.Confirmation) bool {
	for _, path := range sockets(editorSockets) {
		socket, err := Dial(path)
		if err != nil {
			continue
		}
		conn := newConn(socket)
		go converse(socket, conn, nil)
		limited, cancel := context.WithTimeout(ctx, wrapperPatience)
		var willing, approved bool
		err = conn.Call(methodMayConfirm, question)(limited, &willing)
		if cancel(); err == nil && willing {
			err = conn.Call(methodConfirm, question)(ctx, &approved)
		}
		if conn.Stop(); willing {
			return err == nil && approved
		}
	}
	return false
}
