package link

import (
	"context"
	"strings"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/terminal"
)

// subscriber is one sidecar, as a Source sees it. Its fields are guarded by the source's lock.
type subscriber struct {
	source  *Source
	conn    *rpc.Conn
	scope   *core.Scope     // nil until it has answered
	inScope map[string]bool // a cache for sees
	watch   watch

	// These say what it has been told.
	toldInfo    record.Terminal
	toldSecrets int // a version
	toldSerial  int

	paused bool // It is behind, and will be brought up to date when it has read the rest.
}

// maxBacklog is how many bytes a sidecar may fall behind before news is held back from it.
const maxBacklog = 2 << 20

// serve calls the sidecar, and handles its messages until either side stops.
func (sub *subscriber) serve(path string) {
	socket, err := Dial(path)
	if err != nil {
		return
	}
	conn := newConn(socket)
	sub.source.mu.Lock()
	sub.conn = conn
	sub.source.mu.Unlock()
	conn.Notify(methodHello, hello{Version: version, Identity: sub.source.identity})
	serveConn(socket, conn, rpc.Methods{
		methodScope: notification(sub.setScope),
		methodWatch: notification(sub.setWatch),
		methodType:  rpc.Method(sub.typeLine),
		methodWrite: rpc.Method(sub.writeKeys),
		methodText:  rpc.Method(sub.text),
	})
}

func (sub *subscriber) setScope(scope core.Scope) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	sub.scope = &scope
	sub.toldSerial = 0 // Everything is sent again, and the sidecar ignores what it has had.
	clear(sub.inScope)
	sub.sync()
}

func (sub *subscriber) setWatch(wanted watch) {
	sub.source.mu.Lock()
	sub.watch = wanted
	sub.source.mu.Unlock()
	sub.source.watchChanged()
}

func (sub *subscriber) typeLine(suggestion terminal.Suggestion) (any, error) {
	if err := sub.checkInScope(); err != nil {
		return nil, err
	}
	// Another process must not type through this one's editor. The terminal must not even see the line, or it
	// would take the person's next command for it.
	t := sub.source.terminal
	if !t.HasPTY() {
		return nil, terminal.ErrCannotType
	}
	return nil, t.Type(suggestion).Err(context.Background())
}

func (sub *subscriber) writeKeys(keys data) (any, error) {
	if err := sub.checkInScope(); err != nil {
		return nil, err
	}
	t := sub.source.terminal
	if !t.HasPTY() {
		return nil, terminal.ErrCannotWrite
	}
	return nil, t.Write(keys.Raw).Err(context.Background())
}

// sees reports whether the sidecar may see what happens in a directory.
func (sub *subscriber) sees(dir string) bool {
	if sub.scope == nil {
		return false
	}
	if sub.scope.Whole {
		return true
	}
	inside, known := sub.inScope[dir]
	if !known {
		if len(sub.inScope) >= maxDirs {
			clear(sub.inScope)
		}
		inside = sub.scope.Folders.Holds(dir)
		sub.inScope[dir] = inside
	}
	return inside
}

func (sub *subscriber) checkInScope() error {
	dir := sub.source.terminal.Info().Cwd
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if !sub.sees(dir) {
		return record.Refuse(record.Stale, "the shell has left this workspace")
	}
	return nil
}

func (sub *subscriber) isBehind() bool { return sub.conn.Backlog() > maxBacklog }

// sync sends what the sidecar has not had yet.
func (sub *subscriber) sync() {
	if sub.scope == nil || sub.paused {
		return
	}
	s := sub.source
	for _, news := range s.entries {
		if news.serial <= sub.toldSerial || !sub.sees(news.dir) {
			continue
		}
		if sub.isBehind() {
			sub.paused = true
			sub.conn.NotifyLate("", sub.resume)
			return
		}
		if sub.toldInfo.ID == "" {
			sub.describe(news.dir)
		}
		sub.tellSecrets()
		sub.conn.Notify(methodAnalysis, news.Analysis)
		sub.toldSerial = news.serial
	}
	if !sub.isBehind() && (sub.toldInfo.ID != "" || sub.sees(s.info.Cwd)) {
		sub.describe(sub.toldInfo.Cwd)
	}
	if s.closed {
		sub.conn.Notify(methodExit, exit{ExitCode: s.info.ExitCode})
		sub.conn.Stop()
	}
}

// resume is called when the sidecar has read all that came before.
func (sub *subscriber) resume() any {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	sub.paused = false
	go panics.Recover(func() { // The backlog falls only once this call has returned.
		sub.source.mu.Lock()
		defer sub.source.mu.Unlock()
		sub.sync()
	})
	return nil
}

// describe sends the terminal's description if that has changed. A shell that has left the workspace is shown as
// busy in lastDir.
func (sub *subscriber) describe(lastDir string) {
	now := sub.source.info
	now.LastCommandID = ""
	now.ExitCode = nil
	if !sub.sees(now.Cwd) {
		now.Cwd = lastDir
		now.State = record.Running
	}
	sub.tellSecrets()
	if now != sub.toldInfo {
		sub.toldInfo = now
		sub.conn.Notify(methodDescribe, now)
	}
}

func (sub *subscriber) tellSecrets() {
	if sub.toldSecrets != sub.source.secretsVersion {
		sub.toldSecrets = sub.source.secretsVersion
		sub.conn.Notify(methodSecrets, sub.source.secrets)
	}
}

// text returns the terminal's own text, unless the shell has been outside the workspace. Then it makes one of the
// commands that ran inside.
func (sub *subscriber) text(request textRequest) (any, error) {
	s := sub.source
	screen := s.terminal.ScreenText(request.MaxChars)
	dir := s.terminal.Info().Cwd
	s.mu.Lock()
	defer s.mu.Unlock()
	stayedInside := s.visited != nil && sub.sees(dir)
	for dir := range s.visited {
		stayedInside = stayedInside && sub.sees(dir)
	}
	if stayedInside || sub.scope != nil && sub.scope.Whole {
		return screen, nil
	}
	var parts []string
	for _, news := range s.entries {
		if sub.sees(news.dir) {
			parts = append(parts, strings.TrimSuffix("$ "+news.Command.Line+"\n"+news.Command.Output, "\n"))
		}
	}
	runes := []rune(strings.Join(parts, "\n"))
	excess := max(0, len(runes)-request.MaxChars)
	return terminal.Text{Text: string(runes[excess:]), Truncated: excess > 0}, nil
}
