package link

import (
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Source tells every sidecar what it may see of one terminal. It is an analysis.Follower, and
// never waits for a sidecar.
type Source struct {
	// TextWanted, if set before Start, hears whether any sidecar wants the output as text.
	TextWanted func(bool)

	guard     *privacy.Guard
	identity  core.Identity
	audience  []string // the prefixes of the sockets that it calls
	ownSocket string   // the name of this process's socket, which it does not call
	terminal  *terminal.Local
	serving   sync.WaitGroup // counts the subscribers

	mu          sync.Mutex
	subscribers map[string]*subscriber // by the path of the socket
	closed      bool
	info        record.Terminal
	visited     map[string]bool // the shell's directories; nil once they are too many to keep
	entries     []*entry        // the recent commands, in the order of their last news
	lastSerial  int

	secrets        privacy.Known
	secretsVersion int
}

// entry is the latest news of a command.
type entry struct {
	record.Analysis
	dir    string // decides who may see it
	serial int    // is higher for later news
}

const (
	// maxEntries is how many commands a sidecar can catch up on when it links late or falls behind.
	maxEntries = 64
	// maxDirs bounds each set of directories, since a shell can visit any number.
	maxDirs = 256
)

// NewSource returns the source for the terminal that will have this id. session is as in core.Identity.
func NewSource(guard *privacy.Guard, id string, session int) *Source {
	return &Source{
		guard:       guard,
		identity:    core.Identity{TerminalID: id, EditorID: os.Getenv(EditorVariable), Session: session},
		audience:    []string{editorSockets, agentSockets},
		subscribers: map[string]*subscriber{},
		visited:     map[string]bool{},
	}
}

// Listen serves a wrapper's own socket, with the methods that methods gives for each caller.
func (s *Source) Listen(methods func(*rpc.Conn) rpc.Methods) (*Listener, error) {
	return listen(shellSockets+s.identity.TerminalID, func(socket net.Conn) {
		conn := newConn(socket)
		all := rpc.Methods{methodInvite: notification(func(struct{}) { s.findSidecars() })}
		maps.Copy(all, methods(conn))
		serveConn(socket, conn, all)
	}, s.findSidecars)
}

// Start links the terminal to the sidecars that there are.
func (s *Source) Start(t *terminal.Local) {
	info := t.Info()
	s.mu.Lock()
	s.terminal = t
	s.mu.Unlock()
	s.Described(info)
	s.findSidecars()
}

// findSidecars calls the sidecars of the audience that are not linked yet.
func (s *Source) findSidecars() {
	paths := sockets(s.audience...)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.terminal == nil || s.closed {
		return
	}
	for _, path := range paths {
		if s.subscribers[path] != nil || nameOf(path) == s.ownSocket {
			continue
		}
		sub := &subscriber{source: s, inScope: map[string]bool{}}
		s.subscribers[path] = sub
		s.serving.Go(func() {
			panics.Recover(func() { sub.serve(path) })
			s.mu.Lock()
			delete(s.subscribers, path)
			s.mu.Unlock()
			s.watchChanged()
		})
	}
}

// Described is part of analysis.Follower.
func (s *Source) Described(info record.Terminal) {
	s.updateSecrets()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.info = info
	if len(s.visited) >= maxDirs {
		s.visited = nil
	} else if s.visited != nil {
		s.visited[info.Cwd] = true
	}
	s.sync()
}

// updateSecrets copies the guard's secrets. The guard may have to read files, so the lock is not held meanwhile.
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
	s.lastSerial++
	next := &entry{Analysis: news, dir: news.Command.Cwd, serial: s.lastSerial}
	if news.Command.Host != "" { // A remote shell belongs to the directory where it was started.
		next.dir = s.info.Cwd
	}
	s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return e.Command.ID == news.Command.ID })
	s.entries = append(s.entries, next)
	s.forgetOld()
	s.sync()
}

// forgetOld keeps, of the commands before the last maxEntries, those that still have problems.
func (s *Source) forgetOld() {
	old := len(s.entries) - maxEntries
	if old <= 0 {
		return
	}
	// The verdict of the command that has just become old may be forgotten with it, so it is applied here.
	var judge verdict.Judge
	for _, check := range s.entries[old-1].Verdict {
		for _, e := range s.entries[:old-1] {
			e.Locations = slices.DeleteFunc(slices.Clone(e.Locations), func(problem record.Location) bool {
				return problems.Ends(&judge, check, e.Command.ID, problem)
			})
		}
	}
	kept := slices.DeleteFunc(slices.Clone(s.entries[:old]), func(e *entry) bool { return len(e.Locations) == 0 })
	s.entries = slices.Concat(kept[max(0, len(kept)-problems.MaxCommands):], s.entries[old:])
}

// Workspaces is part of analysis.Follower.
func (s *Source) Workspaces(dir string) (folders []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sub := range s.subscribers {
		if sub.sees(dir) {
			folders = append(folders, sub.scope.Folders...)
		}
	}
	return folders
}

// HasEditor reports whether an editor is linked that sees a directory.
func (s *Source) HasEditor(dir string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.editors(dir)) > 0
}

// Show asks the editors that see a command to go to its first problem, and reports whether there is any.
func (s *Source) Show(command record.Command) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	editors := s.editors(command.Cwd)
	for _, sub := range editors {
		sub.conn.Notify(methodShow, show{CommandID: command.ID})
	}
	return len(editors) > 0
}

// editors lists those that see a directory, or only the one in which the terminal is.
func (s *Source) editors(dir string) (editors []*subscriber) {
	for path, sub := range s.subscribers {
		switch {
		case !strings.HasPrefix(nameOf(path), editorSockets) || !sub.sees(dir):
		case sub.scope.Whole:
			return []*subscriber{sub}
		default:
			editors = append(editors, sub)
		}
	}
	return editors
}

func (s *Source) sync() {
	for _, sub := range s.subscribers {
		sub.sync()
	}
}

// Data passes the output of a shell that is in dir to the sidecars that have asked for it.
// A sidecar that is behind loses it.
func (s *Source) Data(dir string, raw, text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sub := range s.subscribers {
		wanted := sub.watch.Raw && raw != nil || sub.watch.Text && text != nil
		if wanted && !sub.isBehind() && sub.sees(dir) {
			sub.conn.Notify(methodData, data{Raw: raw, Text: text})
		}
	}
}

func (s *Source) watchChanged() {
	wanted := false
	s.mu.Lock()
	for _, sub := range s.subscribers {
		wanted = wanted || sub.watch.Text
	}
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
		s.closed = true
		s.info.ExitCode = exitCode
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
		s.serving.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(timeouts.Limit(2 * flushTimeout)):
	}
}
