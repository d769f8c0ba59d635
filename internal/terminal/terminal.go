// Package terminal follows one terminal, whoever owns its PTY: bytes go in, and text and
// commands come out.
package terminal

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Limits bound what a terminal keeps.
type Limits struct {
	Commands       int
	MaxBytes       int
	MaxOutputBytes int
}

// Listener hears of a terminal's events in order. It is called with the terminal locked, so
// it must neither block nor call back.
type Listener interface {
	Changed(record.Terminal)
	Started(record.Command)
	Executed(record.Command)
	Closed(record.Terminal)
}

// Reader follows the whole output of one command, however long. It is called like a Listener.
type Reader interface {
	buffer.LineObserver
	// Printed says that the terminal has had more output.
	Printed()
	// Ended comes after the listener's Executed. rest is the text that Line has not had.
	Ended(command record.Command, rest string, names record.Names)
}

// Options describe a new terminal.
type Options struct {
	ID         string // unset: a new one
	PID        int    // of an observed terminal's shell, if the editor knows it
	Name       string
	Agent      bool
	Shell      string
	Args       []string
	Cwd        string
	Cols, Rows int
	// Limits gives the limits for what starts now in a directory.
	Limits   func(dir string) Limits
	Listener Listener
	// Read returns the reader for a command that starts. It may be nil.
	Read func(record.Command) Reader
	// Hosts hears of a wrapped terminal that runs in this one. While Superseded, that one reports
	// the commands. Both are called like a Listener, and may be nil.
	Hosts      func(id string)
	Superseded func() bool
	// Reported hears, as NAME=value, of the shell's variables that may hold secrets. Unknown says
	// whether the shell has no use for a line. Both are called like a Listener, and may be nil.
	Reported func(variables []string)
	Unknown  func(record.Command, record.Names) bool
	// Environ hears, from a goroutine of its own, of the variables of a job that runs. It may be nil.
	Environ func(variables []string)
	// Incognito makes every command private, as for a `termlsp run` that was itself private.
	Incognito bool
}

// Terminal is safe for concurrent use.
type Terminal struct {
	id         string
	tab        bool
	limits     func(dir string) Limits
	listener   Listener
	read       func(record.Command) Reader
	hosts      func(id string)
	superseded func() bool
	reported   func(variables []string)
	environ    func(variables []string)
	unknown    func(record.Command, record.Names) bool

	mu        sync.Mutex
	info      record.Terminal
	announced record.Terminal // what the listener last heard
	nonce     string
	scanner   shellint.Scanner
	screen    *buffer.Screen
	sessions  []*session // the terminal's own shell, then those nested in its command
	commands  []record.Command
	reflected []record.Command // what runs in a terminal that another process owns
	count     int              // of commands ever started
	selection selection
	watcher   Watcher
	tap       func([]byte)
	expected  *Suggestion // typed, and not yet started
	unechoed  bool        // keys were sent, and nothing has been printed since
	process   *process
	inbox     *inbox // nil unless we have started the shell with our script
	variables Variables
	onlyLine  string // what the shell runs in place of a prompt
}

// NewID returns an id that is unique across processes.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

func newTerminal(kind record.Kind, options Options) *Terminal {
	id := cmp.Or(options.ID, NewID())
	t := &Terminal{
		id: id, tab: kind == record.Tab, limits: options.Limits, listener: options.Listener, read: options.Read,
		hosts: options.Hosts, superseded: options.Superseded,
		reported: options.Reported, environ: options.Environ, unknown: options.Unknown,
		info:     record.Terminal{ID: id, Name: options.Name, Kind: kind, Shell: options.Shell, Cwd: options.Cwd, PID: options.PID, Agent: options.Agent, State: record.Starting},
		screen:   buffer.NewScreen(options.Cols, options.Rows, options.Limits(options.Cwd).MaxBytes),
		sessions: []*session{{cwd: options.Cwd, withinPrivate: options.Incognito}},
	}
	if options.Shell != "" {
		t.sessions[0].shell = shellint.Name(options.Shell)
	}
	if t.info.Name == "" {
		t.info.Name = t.sessions[0].shell
	}
	t.announced = t.info
	return t
}

// ID is unique across processes.
func (t *Terminal) ID() string { return t.id }

// Info describes the terminal now.
func (t *Terminal) Info() record.Terminal {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.info
}

// Names returns what the innermost shell has said that it can run.
func (t *Terminal) Names() record.Names {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.innermost().names
}

// Text returns the newest text, at most maxChars characters of it, and whether there was more.
func (t *Terminal) Text(maxChars int) (text string, truncated bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	text, truncated = t.screen.Text(maxChars)
	return t.withoutNonce(text), truncated
}

// AtLineStart reports whether the cursor is in the first column.
func (t *Terminal) AtLineStart() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.AtLineStart()
}

// Undo returns the sequences that take a real terminal out of the modes that the output left it in.
func (t *Terminal) Undo() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	const cursorPasteMouseKeys = "\x1b[0m\x1b[?25h\x1b[?2004l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1l\x1b>"
	if t.screen.Alternate() {
		return "\x1b[?1049l" + cursorPasteMouseKeys
	}
	return cursorPasteMouseKeys
}

// Commands returns the finished commands that are still kept, oldest first.
func (t *Terminal) Commands() []record.Command {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.commands)
}

// Running returns the commands that have not ended, outermost first, with their output so far.
func (t *Terminal) Running() []record.Command {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.running()
}

func (t *Terminal) running() (commands []record.Command) {
	for _, s := range t.sessions {
		if s.run != nil && !s.run.unrecorded {
			commands = append(commands, t.snapshot(s.run))
		}
	}
	return append(commands, t.reflected...)
}

// Command finds a kept or running command.
func (t *Terminal) Command(id string) (record.Command, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	hasID := func(c record.Command) bool { return c.ID == id }
	commands := t.commands
	if !slices.ContainsFunc(commands, hasID) {
		commands = t.running()
	}
	if at := slices.IndexFunc(commands, hasID); at >= 0 {
		return commands[at], true
	}
	return record.Command{}, false
}

// Resize tells the screen, and the PTY if it is ours, of a new size.
func (t *Terminal) Resize(cols, rows int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(cols, rows)
	if t.process != nil {
		return t.process.resize(cols, rows)
	}
	return nil
}

// Close ends the terminal, and hangs up on its shell if that is ours. It does not wait; the
// listener hears Closed when it is over.
func (t *Terminal) Close() {
	if t.process != nil {
		t.process.hangUp()
	} else {
		t.end(nil)
	}
}

// end finishes whatever was running. A command that ends the shell has the shell's exit code.
func (t *Terminal) end(exitCode *int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.info.State == record.Exited {
		return
	}
	t.screen.Interrupt()
	t.collectVariables()
	t.inbox.close()
	t.finish(t.sessions[0], exitCode)
	for _, command := range slices.Backward(t.reflected) {
		command.EndedAt = time.Now()
		t.keep(command, t.limits(command.Cwd))
		t.listener.Executed(command)
	}
	t.reflected = nil
	t.info.State, t.info.ExitCode = record.Exited, exitCode
	t.listener.Closed(t.info)
}

// announce tells the listener of any change to the terminal's description.
func (t *Terminal) announce() {
	if t.info.Cwd = t.sessions[0].cwd; t.info != t.announced {
		t.announced = t.info
		t.listener.Changed(t.info)
	}
}
