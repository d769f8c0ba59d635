package link

import (
	"context"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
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
	Confirm record.Confirmer
	// Admits, if set before Listen, says whether others' terminals may link now.
	Admits func() bool

	core      *core.Core
	guard     *privacy.Guard
	role      Role
	closeOnce sync.Once
	listener  *Listener

	mu      sync.Mutex
	sources []*Source
	linked  map[string]remote // by terminal
}

// NewHub offers each terminal that a core opens to the sidecars of the other role.
func NewHub(c *core.Core, guard *privacy.Guard, role Role) *Hub {
	h := &Hub{core: c, guard: guard, role: role, linked: map[string]remote{}}
	c.Follow(func(t *terminal.Local) analysis.Follower {
		source := NewSource(guard, t.ID(), 0)
		if source.own = h.name(); !t.IsTab() { // every sidecar may see a tab
			source.audience = []string{h.other()}
		}
		source.relay(t)
		source.Start(t)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.sources = append(slices.DeleteFunc(h.sources, (*Source).isClosed), source)
		return source
	})
	return h
}

func (h *Hub) name() string { return string(h.role) + h.core.ID() }

func (h *Hub) other() string {
	if h.role == Editor {
		return agentSockets
	}
	return editorSockets
}

// Listen lets others' terminals link to the core, now and later. warn hears once of any of another version.
func (h *Hub) Listen(warn func(string)) (err error) {
	mismatch := sync.OnceFunc(func() { warn("a shell runs another version of termlsp, and is not linked; restart the older one") })
	h.listener, err = listen(h.name(), func(socket net.Conn) { h.serve(socket, mismatch) }, h.meetOthers)
	if err == nil {
		go h.meetOthers()
	}
	return err
}

// meetOthers links the others' terminals to this sidecar, and this one's to the others.
func (h *Hub) meetOthers() {
	h.invited()
	others := slices.Concat(sockets(shellSockets), sockets(editorSockets), sockets(agentSockets))
	invite(slices.DeleteFunc(others, func(path string) bool { return nameOf(path) == h.name() }))
}

func (h *Hub) invited() {
	h.mu.Lock()
	sources := slices.Clone(h.sources)
	h.mu.Unlock()
	for _, source := range sources {
		source.findEditors()
	}
}

// Gather waits, after Listen, until the wrapped terminals that there are have described themselves.
// One that is stopped or dead is given up on.
func (h *Hub) Gather(ctx context.Context) {
	const patience, step = time.Second, 2 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, timeouts.Limit(patience))
	defer cancel()
	var waiting sync.WaitGroup
	for _, path := range sockets(shellSockets) {
		waiting.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(step) {
				h.mu.Lock()
				wrapper, found := h.linked[strings.TrimPrefix(nameOf(path), shellSockets)]
				h.mu.Unlock()
				if found {
					_ = wrapper.Text(1).Err(ctx) // Its answer comes after its description.
					return
				} else if _, err := os.Lstat(path); err != nil { // the invitation found it stale
					return
				}
			}
		})
	}
	waiting.Wait()
}

// Host is the id of the wrapped terminal in which this process runs, or "".
func Host() string {
	_, id, _ := strings.Cut(nameOf(os.Getenv(shellint.SocketVariable)), shellSockets)
	return id
}

// Close stops listening.
func (h *Hub) Close() { h.closeOnce.Do(func() { h.listener.Close() }) }

// Flush gives the sidecars a moment to take the last news, once the core has closed.
func (h *Hub) Flush() {
	h.mu.Lock()
	sources := slices.Clone(h.sources)
	h.mu.Unlock()
	var closing sync.WaitGroup
	for _, source := range sources {
		closing.Go(func() { source.Close(nil) })
	}
	closing.Wait()
}

// AskEditor puts a question to the user of an editor that has the directory open. With none, the answer is no.
func AskEditor(ctx context.Context, question record.Confirmation) bool {
	for _, path := range sockets(editorSockets) {
		socket, err := Dial(path)
		if err != nil {
			continue
		}
		conn := newConn(socket)
		go converse(socket, conn, nil)
		limited, cancel := context.WithTimeout(ctx, timeouts.Limit(ownerTimeout))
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
