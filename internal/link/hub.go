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
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// Role says what a sidecar serves. Each sees the wrapped terminals, and those of the other role.
type Role string

// Each role is also the start of its sockets' names.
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
	// About, if set before Listen, tells what only the editor's face knows.
	About func(dir string) About
	// Show, if set before Listen, takes the editor to a command's first problem. It must not block.
	Show func(commandID string)

	core      *core.Core
	guard     *privacy.Guard
	role      Role
	closeOnce sync.Once
	listener  *Listener

	mu      sync.Mutex
	sources []*Source
	owners  map[string]owner // by the id of the terminal
}

// NewHub offers each terminal that a core opens to the sidecars of the other role.
func NewHub(c *core.Core, guard *privacy.Guard, role Role) *Hub {
	h := &Hub{core: c, guard: guard, role: role, owners: map[string]owner{}}
	c.Follow(h.newSource)
	return h
}

// newSource starts to share one of this sidecar's own terminals.
func (h *Hub) newSource(t *terminal.Local) analysis.Follower {
	source := NewSource(h.guard, t.ID(), 0)
	source.ownSocket = h.name()
	switch {
	case t.IsTab(): // Every sidecar may see a tab.
	case h.role == Editor:
		source.audience = []string{agentSockets}
	default:
		source.audience = []string{editorSockets}
	}
	source.relay(t)
	source.Start(t)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sources = append(slices.DeleteFunc(h.sources, (*Source).isClosed), source)
	return source
}

func (h *Hub) name() string { return string(h.role) + h.core.ID() }

// Listen lets others' terminals link to the core, now and later. warn hears once of any of another version.
func (h *Hub) Listen(warn func(string)) (err error) {
	onMismatch := sync.OnceFunc(func() {
		warn("a shell runs another version of termlsp, and is not linked; restart the older one")
	})
	rundir.Sweep()
	h.listener, err = listen(h.name(), func(socket net.Conn) { h.serve(socket, onMismatch) }, h.announce)
	if err == nil {
		go h.announce()
	}
	return err
}

// announce links this sidecar's terminals to the other sidecars, and invites every other process to link its own.
// That way no process has to watch the directory.
func (h *Hub) announce() {
	h.findSidecars()
	for _, path := range sockets(shellSockets, editorSockets, agentSockets) {
		if nameOf(path) != h.name() {
			invite(path)
		}
	}
}

func invite(path string) {
	socket, err := Dial(path)
	if err != nil {
		return
	}
	defer socket.Close()
	conn := newConn(socket)
	conn.Notify(methodInvite, struct{}{})
	conn.Close(timeouts.Limit(flushTimeout))
}

func (h *Hub) findSidecars() {
	for _, source := range h.allSources() {
		source.findSidecars()
	}
}

func (h *Hub) allSources() []*Source {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.sources)
}

// Gather waits, after Listen, until the wrapped terminals that there are have described themselves.
// One that is stopped or dead is given up on.
func (h *Hub) Gather(ctx context.Context) {
	const gatherTimeout = time.Second
	ctx, cancel := context.WithTimeout(ctx, timeouts.Limit(gatherTimeout))
	defer cancel()
	var waiting sync.WaitGroup
	for _, path := range sockets(shellSockets) {
		waiting.Go(func() { h.awaitWrapper(ctx, path) })
	}
	waiting.Wait()
}

// awaitWrapper waits until the wrapper that listens at a path has described its terminal.
func (h *Hub) awaitWrapper(ctx context.Context, path string) {
	const pollInterval = 2 * time.Millisecond
	for ctx.Err() == nil {
		h.mu.Lock()
		wrapper, found := h.owners[strings.TrimPrefix(nameOf(path), shellSockets)]
		h.mu.Unlock()
		if found {
			_ = wrapper.Text(1).Err(ctx) // Its answer comes after its description.
			return
		}
		if _, err := os.Lstat(path); err != nil { // The invitation has found the socket stale, and removed it.
			return
		}
		time.Sleep(pollInterval)
	}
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
	var closing sync.WaitGroup
	for _, source := range h.allSources() {
		closing.Go(func() { source.Close(nil) })
	}
	closing.Wait()
}

// editorConns calls each editor's sidecar in turn, for the length of one pass through a loop.
func editorConns(yield func(*rpc.Conn) bool) {
	for _, path := range sockets(editorSockets) {
		socket, err := Dial(path)
		if err != nil {
			continue
		}
		conn := newConn(socket)
		go serveConn(socket, conn, nil)
		wantsMore := yield(conn)
		conn.Stop()
		if !wantsMore {
			return
		}
	}
}

// AskEditor puts a question to the user of an editor that has the directory open.
func AskEditor(ctx context.Context, question record.Confirmation) record.Answer {
	for conn := range editorConns {
		limited, cancel := context.WithTimeout(ctx, timeouts.Limit(ownerTimeout))
		var willing bool
		var reply any
		err := conn.Call(methodMayConfirm, question)(limited, &willing)
		cancel()
		if err == nil && willing {
			err = conn.Call(methodConfirm, question)(ctx, &reply)
		}
		if willing {
			return answerIn(reply, err)
		}
	}
	return record.Unasked
}

// replyFor encodes an answer. A plain yes or no is a boolean, since an editor's sidecar and an agent's are often of
// different versions.
func replyFor(answer record.Answer) any {
	switch answer {
	case record.Once, record.No:
		return answer.Yes()
	case record.ThisRun, record.Always:
		return answer
	default:
		return nil
	}
}

func answerIn(reply any, err error) record.Answer {
	if err != nil {
		return record.Unanswered
	}
	if yes, isPlain := reply.(bool); isPlain {
		return record.AnswerOf(yes)
	}
	scope, _ := reply.(string)
	return record.Answer(scope)
}
