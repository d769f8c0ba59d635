package terminal

import (
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// Owner is the process that parses a mirrored terminal. Its methods are those of Device.
type Owner interface {
	Type(Suggestion) Receipt
	Write(keys []byte) Receipt
	Text(maxChars int) Reply[Text]
	// Subscribe says which forms of the output the owner should send.
	Subscribe(raw, text bool)
}

// Mirror is a copy of a terminal that another process owns. It passes requests to the owner, and takes the
// owner's news. Its fields are guarded by the log's lock.
type Mirror struct {
	*Log
	Owner
	unfinished []record.Command
	watcher    Watcher
}

// NewMirror returns the mirror of a terminal, as its owner has described it.
func NewMirror(info record.Terminal, owner Owner, host Host) *Mirror {
	if info.Kind != record.Tab {
		info.Kind = record.Wrapped
	}
	m := &Mirror{Owner: owner}
	m.Log = newLog(info, host, func() []record.Command { return slices.Clone(m.unfinished) })
	return m
}

// Terminal returns the mirror as any other terminal.
func (m *Mirror) Terminal() *Terminal { return &Terminal{Log: m.Log, Device: m} }

// Watch is part of Device. A mirror has no marks, and cannot slow its shell down.
func (m *Mirror) Watch(watcher Watcher) {
	m.mu.Lock()
	m.watcher = watcher
	m.mu.Unlock()
	m.Subscribe(watcher.Raw != nil, watcher.Text != nil)
}

// Status is part of Device.
func (*Mirror) Status() Status { return Status{} }

// Resize is part of Device. It does nothing, since the owner's window decides the size.
func (*Mirror) Resize(int, int) error { return nil }

// Close is part of Device. It ends only the copy.
func (m *Mirror) Close() { m.End(nil) }

// Describe takes the owner's new description of the terminal.
func (m *Mirror) Describe(info record.Terminal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.isOver() || info.State == record.Exited {
		return
	}
	info.ID = m.id
	info.Kind = m.kind
	info.LastCommandID = m.info.LastCommandID
	m.info = info
	m.noteChange()
}

// IsNews reports whether Reflect would take a command: it has not finished already, as one has that the
// owner sends again.
func (m *Mirror) IsNews(commandID string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.isNews(commandID)
}

func (m *Mirror) isNews(commandID string) bool {
	return !m.isOver() && indexOf(m.commands, commandID) < 0
}

func indexOf(commands []record.Command, id string) int {
	return slices.IndexFunc(commands, func(command record.Command) bool { return command.ID == id })
}

// Reflect takes one of the owner's commands, running or finished.
func (m *Mirror) Reflect(command record.Command) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.isNews(command.ID) {
		return
	}
	at := indexOf(m.unfinished, command.ID)
	if at < 0 {
		m.noteStart(asStarted(command))
		m.unfinished = append(m.unfinished, command)
		m.unfinished = m.unfinished[max(0, len(m.unfinished)-maxSessions):]
		at = len(m.unfinished) - 1
	}
	m.unfinished[at] = command
	if command.Ended() {
		m.unfinished = slices.Delete(m.unfinished, at, at+1)
		m.noteEnd(command, m.host.Limits(m.info.Cwd))
	}
}

// asStarted returns a command as it was at its start, for one that is first heard of later.
func asStarted(command record.Command) record.Command {
	command.Output = ""
	command.OmittedBytes = 0
	command.ExitCode = nil
	command.EndedAt = time.Time{}
	return command
}

// Relay passes the owner's output to the watcher.
func (m *Mirror) Relay(raw, text []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watcher.Raw != nil && len(raw) > 0 {
		m.watcher.Raw(raw)
	}
	if m.watcher.Text != nil && len(text) > 0 {
		m.watcher.Text(text)
	}
}

// End ends the copy, and the commands that were running. exitCode is nil unless the shell has ended.
func (m *Mirror) End(exitCode *int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.isOver() {
		return
	}
	for _, command := range slices.Backward(m.unfinished) {
		command.EndedAt = time.Now()
		m.noteEnd(command, m.host.Limits(command.Cwd))
	}
	m.unfinished = nil
	m.noteExit(exitCode)
}
