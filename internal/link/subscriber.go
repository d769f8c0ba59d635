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

// editor is one sidecar, as a Source sees it. Its fields are guarded by the source's lock.
type editor struct {
	source  *Source
	conn    *rpc.Conn
	scope   *core.Scope // nil until it has answered
	inScope map[string]bool
	watch   watch

	// What it has been told.
	told    record.Terminal
	secrets int // the version of those
	upTo    int
	waiting bool // it is behind, and will be brought up to date when it has read the rest
}

// maxBacklog is how far a sidecar may fall behind before news waits for it, and grows old.
const maxBacklog = 2 << 20

func (e *editor) serve(path string) {
	socket, err := Dial(path)
	if err != nil {
		return
	}
	s, conn := e.source, newConn(socket)
	s.mu.Lock()
	e.conn = conn
	s.mu.Unlock()
	conn.Notify(methodHello, hello{version, s.identity})
	converse(socket, conn, rpc.Methods{
		methodScope: rpc.Method(func(scope core.Scope) (any, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			e.scope, e.upTo = &scope, 0 // the sidecar ignores what it has had
			clear(e.inScope)
			e.sync()
			return nil, nil
		}),
		methodWatch: rpc.Method(func(w watch) (any, error) {
			s.mu.Lock()
			e.watch = w
			s.mu.Unlock()
			s.watchChanged()
			return nil, nil
		}),
		methodType: rpc.Method(func(suggestion terminal.Suggestion) (any, error) {
			if err := e.mayType(); err != nil {
				return nil, err
			}
			if !s.terminal.HasPTY() { // Another process must not type through this one's editor.
				return nil, terminal.ErrOnlyEditorTypes
			}
			return nil, s.terminal.Type(suggestion).Err(context.Background())
		}),
		methodWrite: rpc.Method(func(keys data) (any, error) {
			if err := e.mayType(); err != nil {
				return nil, err
			}
			if !s.terminal.HasPTY() {
				return nil, terminal.ErrOnlyEditorWrites
			}
			return nil, s.terminal.Write(keys.Raw).Err(context.Background())
		}),
		methodText: rpc.Method(func(request textRequest) (any, error) { return e.text(request.MaxChars), nil }),
	})
}

func (e *editor) sees(dir string) bool {
	if e.scope == nil || e.scope.Whole {
		return e.scope != nil
	}
	inside, known := e.inScope[dir]
	if !known {
		if len(e.inScope) >= maxVisited {
			clear(e.inScope)
		}
		inside = e.scope.Folders.Holds(dir)
		e.inScope[dir] = inside
	}
	return inside
}

func (e *editor) mayType() error {
	dir := e.source.terminal.Info().Cwd
	e.source.mu.Lock()
	defer e.source.mu.Unlock()
	if !e.sees(dir) {
		return record.Refuse(record.Stale, "the shell has left this workspace")
	}
	return nil
}

func (e *editor) behind() bool { return e.conn.Backlog() > maxBacklog }

// sync sends what the sidecar has not had yet.
func (e *editor) sync() {
	if e.scope == nil || e.waiting {
		return
	}
	s := e.source
	for _, news := range s.entries {
		if news.time <= e.upTo || !e.sees(news.dir) {
			continue
		}
		if e.behind() {
			e.waiting = true
			e.conn.NotifyLate("", e.resume)
			return
		}
		if e.told.ID == "" {
			e.describe(news.dir)
		}
		e.tellSecrets()
		e.conn.Notify(methodAnalysis, news.Analysis)
		e.upTo = news.time
	}
	if !e.behind() && (e.told.ID != "" || e.sees(s.info.Cwd)) {
		e.describe(e.told.Cwd)
	}
	if s.closed {
		e.conn.Notify(methodExit, exit{s.info.ExitCode})
		e.conn.Stop()
	}
}

// resume is called when the sidecar has read all that came before.
func (e *editor) resume() any {
	e.source.mu.Lock()
	defer e.source.mu.Unlock()
	e.waiting = false
	go panics.Recover(func() { // once the connection has counted what it wrote
		e.source.mu.Lock()
		defer e.source.mu.Unlock()
		e.sync()
	})
	return nil
}

// describe tells of any change. Of a shell that has left the workspace it gives only lastDir.
func (e *editor) describe(lastDir string) {
	now := e.source.info
	now.LastCommandID = ""
	now.ExitCode = nil
	if !e.sees(now.Cwd) {
		now.Cwd = lastDir
		now.State = record.Running
	}
	e.tellSecrets()
	if now != e.told {
		e.told = now
		e.conn.Notify(methodDescribe, now)
	}
}

func (e *editor) tellSecrets() {
	if e.secrets != e.source.secretsVersion {
		e.secrets = e.source.secretsVersion
		e.conn.Notify(methodSecrets, e.source.secrets)
	}
}

// text is the terminal's own, unless the shell has been outside the workspace. Then it is made
// of the commands that ran inside.
func (e *editor) text(maxChars int) terminal.Text {
	s := e.source
	reply := s.terminal.ScreenText(maxChars)
	dir := s.terminal.Info().Cwd
	s.mu.Lock()
	defer s.mu.Unlock()
	always := s.visited != nil && e.sees(dir)
	for dir := range s.visited {
		always = always && e.sees(dir)
	}
	if always || e.scope != nil && e.scope.Whole {
		return reply
	}
	var parts []string
	for _, news := range s.entries {
		if e.sees(news.dir) {
			parts = append(parts, strings.TrimSuffix("$ "+news.Command.Line+"\n"+news.Command.Output, "\n"))
		}
	}
	runes := []rune(strings.Join(parts, "\n"))
	return terminal.Text{Text: string(runes[max(0, len(runes)-maxChars):]), Truncated: len(runes) > maxChars}
}
