package link

import (
	"maps"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Source tells every sidecar what it may see of one terminal. It is an analysis.Follower, and
// never waits for a sidecar.
type Source struct {
	// TextWanted, if set before Start, hears whether any sidecar wants Text to be called.
	TextWanted func(bool)

	guard    *privacy.Guard
	identity core.Identity
	audience []string // the kinds of socket that it calls
	own      string   // the name of its own sidecar's, which it does not
	terminal *terminal.Local
	peers    sync.WaitGroup

	mu      sync.Mutex
	editors map[string]*editor // by socket
	closed  bool
	info    record.Terminal
	visited map[string]bool // the shell's directories; nil once they are too many to keep
	entries []*entry        // the recent commands, in the order of their last news
	clock   int

	secrets        privacy.Known
	secretsVersion int
}

// entry is the latest news of a command.
type entry struct {
	record.Analysis
	dir  string // which decides who may see it
	time int
}

const (
	maxEntries = 64
	maxVisited = 256
)

// NewSource returns the source for the terminal that will have this id. session is as in core.Identity.
func NewSource(guard *privacy.Guard, id string, session int) *Source {
	return &Source{
		guard:    guard,
		identity: core.Identity{TerminalID: id, EditorID: os.Getenv(EditorVariable), Session: session},
		audience: []string{editorSockets, agentSockets},
		editors:  map[string]*editor{},
		visited:  map[string]bool{},
	}
}

// Listen serves a wrapper's own socket, with the methods that methods gives for each caller.
func (s *Source) Listen(methods func(*rpc.Conn) rpc.Methods) (*Listener, error) {
	return listen(shellSockets+s.identity.TerminalID, func(socket net.Conn) {
		conn := newConn(socket)
		all := rpc.Methods{methodInvite: rpc.Method(func(struct{}) (any, error) {
			s.findEditors()
			return nil, nil
		})}
		maps.Copy(all, methods(conn))
		converse(socket, conn, all)
	}, s.findEditors)
}

// Start links the terminal to the sidecars that there are.
func (s *Source) Start(t *terminal.Local) {
	info := t.Info()
	s.mu.Lock()
	s.terminal = t
	s.mu.Unlock()
	s.Described(info)
	s.findEditors()
}

func (s *Source) findEditors() {
	var paths []string
	for _, kind := range s.audience {
		paths = append(paths, sockets(kind)...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range paths {
		if s.editors[path] == nil && s.terminal != nil && !s.closed && nameOf(path) != s.own {
			e := &editor{source: s, inScope: map[string]bool{}}
			s.editors[path] = e
			s.peers.Go(func() {
				panics.Recover(func() { e.serve(path) })
				s.mu.Lock()
				delete(s.editors, path)
				s.mu.Unlock()
				s.watchChanged()
			})
		}
	}
}

// Described is part of analysis.Follower.
func (s *Source) Described(info record.Terminal) {
	s.updateSecrets()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.info = info
	if len(s.visited) >= maxVisited {
		s.visited = nil
	} else if s.visited != nil {
		s.visited[info.Cwd] = true
	}
	s.sync()
}

// updateSecrets takes the guard's, which may have to read files, so the lock is not held meanwhile.
func (s *Source) updateSecrets() {
	s.mu.Lock()
	since := s.secretsVersion
	s.mu.Unlock()
	s.guard.Refresh()
	secrets, version := s.guard.Secrets.Since(since)
	s.mu.Lock()
	defer s.mu.Unlock()
	if version > s.secretsVersion {
		s.secrets = secrets
		s.secretsVersion = version
	}
}

// Analysed is part of analysis.Follower.
func (s *Source) Analysed(news record.Analysis) {
	s.updateSecrets()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock++
	next := &entry{Analysis: news, dir: news.Command.Cwd, time: s.clock}
	if news.Command.Host != "" { // a nested shell belongs where it was started
		next.dir = s.info.Cwd
	}
	s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return e.Command.ID == news.Command.ID })
	s.entries = append(s.entries, next)
	s.entries = slices.Delete(s.entries, 0, max(0, len(s.entries)-maxEntries))
	s.sync()
}

// Workspaces is part of analysis.Follower.
func (s *Source) Workspaces(dir string) (folders []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.editors {
		if e.sees(dir) {
			folders = append(folders, e.scope.Folders...)
		}
	}
	return folders
}

func (s *Source) sync() {
	for _, e := range s.editors {
		e.sync()
	}
}

// Data passes the output of a shell that is in dir to the sidecars that have asked for it. One that is behind loses it.
func (s *Source) Data(dir string, raw, text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.editors {
		if wanted := e.watch.Raw && raw != nil || e.watch.Text && text != nil; wanted && !e.behind() && e.sees(dir) {
			e.conn.Notify(methodData, data{raw, text})
		}
	}
}

func (s *Source) watchChanged() {
	s.mu.Lock()
	wanted := slices.ContainsFunc(slices.Collect(maps.Values(s.editors)), func(e *editor) bool { return e.watch.Text })
	s.mu.Unlock()
	if s.TextWanted != nil {
		s.TextWanted(wanted)
	}
}

// relay passes on the output of a terminal that has a watcher of its own.
func (s *Source) relay(t *terminal.Local) {
	t.Tap(func(data []byte) {
		s.mu.Lock()
		dir := s.info.Cwd
		s.mu.Unlock()
		s.Data(dir, data, nil)
	})
}

// Ended is part of analysis.Follower.
func (s *Source) Ended(exitCode *int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.closed, s.info.ExitCode = true, exitCode
		s.sync()
	}
}

func (s *Source) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

// Close gives the sidecars a moment to take the last news, even those that have only just been called.
func (s *Source) Close(exitCode *int) {
	s.Ended(exitCode)
	done := make(chan struct{})
	go func() {
		s.peers.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(timeouts.Limit(2 * lastWords)):
	}
}
