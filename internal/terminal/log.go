package terminal

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/record"
)

// Log is what has happened in a terminal: its description, its recent commands and its selection. It tells
// the host of each event.
type Log struct {
	id   string
	kind record.Kind
	host Host
	done chan struct{}
	// running lists the device's commands that have not ended. It is called with the lock held.
	running func() []record.Command

	mu        sync.Mutex // guards the device too
	info      record.Terminal
	announced record.Terminal // what the host last heard
	changed   chan struct{}   // closed and replaced at each event
	commands  []record.Command
	selection selection
	nonce     string // signs the shell's marks, so no text that is kept may hold it
}

func newLog(info record.Terminal, host Host, running func() []record.Command) *Log {
	return &Log{
		id: info.ID, kind: info.Kind, host: host, done: make(chan struct{}), running: running,
		info: info, announced: info, changed: make(chan struct{}),
	}
}

// ID is unique across processes.
func (l *Log) ID() string { return l.id }

// IsTab reports whether the terminal is a browser's tab.
func (l *Log) IsTab() bool { return l.kind == record.Tab }

// Info describes the terminal now.
func (l *Log) Info() record.Terminal {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.info
}

// ErrEnded is the error of a wait for a terminal that has ended.
var ErrEnded = errors.New("the shell has ended")

// WaitUntil tests a condition now and after each of the terminal's events, until it holds. Its error is
// ErrEnded, or why ctx has ended.
func (l *Log) WaitUntil(ctx context.Context, holds func() bool) error {
	for {
		l.mu.Lock()
		changed := l.changed
		wasOver := l.isOver()
		l.mu.Unlock()
		if holds() {
			return nil
		}
		if wasOver {
			return ErrEnded
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Done returns a channel that is closed once the terminal has ended.
func (l *Log) Done() <-chan struct{} { return l.done }

// Commands returns the finished commands that are still kept, oldest first.
func (l *Log) Commands() []record.Command {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.commands)
}

// Running returns the commands that have not ended, outermost first, with their output so far.
func (l *Log) Running() []record.Command {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.running()
}

// Command finds a command, running or finished.
func (l *Log) Command(id string) (record.Command, bool) {
	return l.find(func(command record.Command) bool { return command.ID == id })
}

// Requested finds the command of an agent's request, running or finished.
func (l *Log) Requested(requestID string) (record.Command, bool) {
	return l.find(func(command record.Command) bool { return command.RequestID == requestID })
}

// NoCommand is the error for a command that no terminal has.
func NoCommand(id string) error {
	return record.Refuse(record.CommandNotFound,
		"there is no command %.60q; its terminal may have closed, or newer commands replaced it (see buffer.commands)",
		id)
}

func (l *Log) find(matches func(record.Command) bool) (record.Command, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	commands := l.commands
	if !slices.ContainsFunc(commands, matches) {
		commands = l.running() // These are looked at last, since their output has to be copied.
	}
	if at := slices.IndexFunc(commands, matches); at >= 0 {
		return commands[at], true
	}
	return record.Command{}, false
}

// Restore puts the commands of an earlier terminal before this one's own.
func (l *Log) Restore(commands []record.Command) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, command := range commands {
		command.ID = l.id + "-r" + strconv.Itoa(i+1)
		command.TerminalID = l.id
		command.Trusted = false
		l.commands = slices.Insert(l.commands, i, command)
	}
}

// The methods below are called with the lock held.

func (l *Log) isOver() bool { return l.info.State == record.Exited }

// hiddenNonce stands where a command such as `set` printed the nonce.
const hiddenNonce = "[nonce]"

func (l *Log) withoutNonce(text string) string {
	if l.nonce == "" {
		return text
	}
	return strings.ReplaceAll(text, l.nonce, hiddenNonce)
}

// noteChange tells the host if the description has changed.
func (l *Log) noteChange() {
	if l.info != l.announced {
		l.announced = l.info
		l.host.Changed(l.info)
		l.wake()
	}
}

func (l *Log) noteStart(command record.Command) {
	l.host.Started(command)
	l.wake()
}

func (l *Log) noteEnd(command record.Command, limits Limits) {
	l.info.LastCommandID = command.ID
	l.commands = append(l.commands, command)
	l.commands = slices.Delete(l.commands, 0, max(0, len(l.commands)-limits.Commands))
	l.host.Executed(command)
	l.wake()
}

func (l *Log) noteExit(exitCode *int) {
	l.info.State = record.Exited
	l.info.ExitCode = exitCode
	l.host.Closed(l.info)
	l.wake()
	close(l.done)
}

func (l *Log) wake() {
	close(l.changed)
	l.changed = make(chan struct{})
}
