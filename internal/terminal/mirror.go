package terminal

import (
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// Mirror returns a copy of a terminal that another process owns and parses.
func Mirror(info record.Terminal, options Options) *Terminal {
	options.ID, options.Cols, options.Rows = info.ID, 1, 1
	if info.Kind != record.Tab {
		info.Kind = record.Wrapped
	}
	t := newTerminal(info.Kind, options)
	t.info, t.announced, t.sessions[0].cwd = info, info, info.Cwd
	return t
}

// Describe takes the owner's new description of a mirrored terminal.
func (t *Terminal) Describe(info record.Terminal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.info.State != record.Exited && info.State != record.Exited {
		info.ID, info.Kind, info.LastCommandID = t.id, t.info.Kind, t.info.LastCommandID
		t.info, t.sessions[0].cwd = info, info.Cwd
		t.announce()
	}
}

// EndMirror is Close for a mirror, whose owner knows the shell's exit code.
func (t *Terminal) EndMirror(exitCode *int) { t.end(exitCode) }

// Reflect takes a command of a mirrored terminal, running or finished. It reports false for one
// that had finished already. ended is called like a Listener, just before that hears of the end.
func (t *Terminal) Reflect(command record.Command, ended func()) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	same := func(other record.Command) bool { return other.ID == command.ID }
	if t.info.State == record.Exited || slices.ContainsFunc(t.commands, same) {
		return false
	}
	at := slices.IndexFunc(t.reflected, same)
	if at < 0 {
		started := command
		started.Output, started.OmittedBytes, started.ExitCode, started.EndedAt = "", 0, nil, time.Time{}
		t.listener.Started(started)
		t.reflected = append(t.reflected[max(0, len(t.reflected)+1-maxSessions):], command)
		at = len(t.reflected) - 1
	}
	if t.reflected[at] = command; !command.EndedAt.IsZero() {
		t.reflected = slices.Delete(t.reflected, at, at+1)
		t.keep(command, t.limits(t.info.Cwd))
		ended()
		t.listener.Executed(command)
	}
	return true
}

// Relay passes a mirrored terminal's output to its watcher.
func (t *Terminal) Relay(raw, text []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.watcher.Raw != nil && len(raw) > 0 {
		t.watcher.Raw(raw)
	}
	if t.watcher.Text != nil && len(text) > 0 {
		t.watcher.Text(text)
	}
}
