package terminal

import (
	"cmp"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Local is a terminal whose bytes this process parses. Its fields are guarded by the log's lock.
type Local struct {
	*Log
	port     port   // nil if the caller feeds the terminal
	inbox    *inbox // nil unless the shell has our script
	onlyLine string // what the shell runs in place of a prompt

	scanner    shellint.Scanner
	screen     *buffer.Screen
	sessions   []*session // the terminal's own shell, then those nested in its command
	count      int        // of the commands ever started
	variables  Variables
	watcher    Watcher
	tap        func([]byte)
	expected   *Suggestion // typed, and not yet started
	printout   *Printout   // of the own shell's latest command, until it is taken
	printoutOf string      // that command's id
	unechoed   bool        // keys were sent, and nothing has been printed since
}

// port is a PTY that this process reads and types into by itself: its own [process], or a pane of tmux.
type port interface {
	// follow passes on all the output, and returns the shell's exit code if that is known.
	follow(consume func([]byte)) *int
	send(keys []byte) error
	// inputModes says whether the terminal passes on each key, or takes a line without showing it.
	inputModes() (raw, secret bool)
	resize(cols, rows int) error
	hangUp()
}

func newLocal(kind record.Kind, options Options, host Host) *Local {
	own := &session{cwd: options.Cwd, withinPrivate: options.Incognito}
	if options.Shell != "" {
		own.shell = shellint.Name(options.Shell)
	}
	info := record.Terminal{
		ID: cmp.Or(options.ID, NewID()), Name: cmp.Or(options.Name, own.shell), Kind: kind, Shell: options.Shell,
		Cwd: options.Cwd, PID: options.PID, Agent: options.Agent, State: record.Starting,
	}
	t := &Local{
		screen:   buffer.NewScreen(options.Cols, options.Rows, host.Limits(options.Cwd).MaxBytes),
		sessions: []*session{own},
	}
	t.screen.Exact = options.Exact || options.Agent
	t.Log = newLog(info, host, t.runningCommands)
	return t
}

func (t *Local) terminal() *Terminal { return &Terminal{Log: t.Log, Device: t, Local: t} }

// Text is part of Device.
func (t *Local) Text(maxChars int) Reply[Text] { return Reply[Text]{value: t.ScreenText(maxChars)} }

// ScreenText is Text for a caller that knows the terminal to be local.
func (t *Local) ScreenText(maxChars int) Text {
	t.mu.Lock()
	defer t.mu.Unlock()
	text, truncated := t.screen.Text(maxChars)
	return Text{Text: t.withoutNonce(text), Truncated: truncated}
}

// Status is part of Device.
func (t *Local) Status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.own()
	inner := t.innermost()
	status := Status{
		Names:      inner.names,
		Variables:  t.variables,
		Private:    inner.private || inner.withinPrivate,
		Idle:       t.info.State == record.Prompt && t.expected == nil && own.input.echo != nil,
		MidLine:    !t.screen.AtLineStart(),
		FullScreen: t.screen.Alternate(),
		NoCursor:   t.screen.CursorHidden(),
		AppArrows:  t.screen.ApplicationArrows(),
	}
	if !t.isOver() {
		status.Shell = own.shell
	}
	return status
}

// ResetModes returns the sequences that take a real terminal out of the modes that the output left it in.
func (t *Local) ResetModes() string {
	const (
		mainScreen = "\x1b[?1049l"
		plainText  = "\x1b[0m"
		showCursor = "\x1b[?25h"
		plainPaste = "\x1b[?2004l"
		noMouse    = "\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l"
		plainKeys  = "\x1b[?1l\x1b>"
		always     = plainText + showCursor + plainPaste + noMouse + plainKeys
	)
	if t.Status().FullScreen {
		return mainScreen + always
	}
	return always
}

// Resize is part of Device.
func (t *Local) Resize(cols, rows int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(cols, rows)
	if t.HasPTY() {
		return t.port.resize(cols, rows)
	}
	return nil
}

// HasPTY reports whether this process can type into the terminal by itself.
func (t *Local) HasPTY() bool { return t.port != nil }

// HasWrapper reports whether a linked `termlsp shell` runs in the terminal, and reports its commands too.
func (t *Local) HasWrapper() bool { return t.host.HasWrapper() }

// Close is part of Device. It hangs up on the shell if that is ours.
func (t *Local) Close() {
	if t.HasPTY() {
		t.port.hangUp()
	} else {
		t.end(nil)
	}
}

// end finishes whatever was running. A command that ends the shell has the shell's exit code.
func (t *Local) end(exitCode *int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isOver() {
		return
	}
	t.screen.Interrupt()
	t.collectVariables()
	t.inbox.close()
	t.finish(t.own(), exitCode)
	if t.screen.Exact { // That frees its emulator.
		t.screen.LeaveAlternate()
	}
	t.noteExit(exitCode)
}

// announce tells the host of any change to the terminal's description.
func (t *Local) announce() {
	t.info.Cwd = t.own().cwd
	t.noteChange()
}
