// Package terminal follows one terminal: bytes go in, and text and commands come out.
//
// A [Terminal] is a [Log], which holds what has happened, and a [Device], which takes input. There are two
// devices. A [Local] parses the bytes in this process. It reads them from a PTY of ours (managed.go) or from
// tmux (pane_unix.go), or is fed them (observed.go) by an editor, a browser's tab, or an agent's process that has no
// PTY. A [Mirror] copies a terminal that another process parses. To see how marks become commands, read stream.go,
// session.go and run.go, in that order.
package terminal

import (
	"crypto/rand"
	"strings"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/record"
)

// Terminal is any terminal, whoever owns it. It is safe for concurrent use.
type Terminal struct {
	*Log
	Device
	// Local is the same device, for the code that has opened it here. It is nil for a mirror.
	Local *Local
}

// Device is what can be done to any terminal. No method blocks: where another process has to do the
// work, the request is sent at once, so that requests keep their order, and the Reply waits for it.
type Device interface {
	// Type puts a suggestion at the prompt. It is the one way in which a suggestion reaches a shell.
	Type(Suggestion) Receipt
	// Write sends keys, unchanged.
	Write(keys []byte) Receipt
	// Text reads the newest text, at most maxChars characters of it.
	Text(maxChars int) Reply[Text]
	// Watch replaces the receiver of the output.
	Watch(Watcher)
	// Status describes the shell and the screen now.
	Status() Status
	// Resize tells the terminal of its new size.
	Resize(cols, rows int) error
	// Close ends the terminal. The listener hears Closed when it is over.
	Close()
}

// Text is the end of what a terminal has shown.
type Text struct {
	Text      string
	Truncated bool // there was more before it
}

// Status is what only the process that parses a terminal knows. That of a mirror is the zero value.
type Status struct {
	Shell      string       // the name of the terminal's own shell, which `exec` may have changed
	Names      record.Names // what the innermost shell can run
	Variables  Variables
	Private    bool // the innermost shell is in a private mode
	Idle       bool // the shell is at its prompt, with no line of ours on the way
	MidLine    bool // the cursor is not in the first column
	FullScreen bool // a program has the alternate screen
	NoCursor   bool // a program has hidden the cursor
	AppArrows  bool // a program wants the arrow keys as ESC O
}

// Options describe a new terminal.
type Options struct {
	ID         string // a new one if empty
	PID        int    // of an observed terminal's shell, if the editor knows it
	Name       string
	Agent      bool
	Shell      string
	Args       []string
	Cwd        string
	Cols, Rows int
	// Incognito makes every command private, as for a `termlsp run` that was itself private.
	Incognito bool
	// Exact says that a program reads the output, which then has a Printout, and keeps its tabs for Watcher.Text. An
	// agent's terminal always is.
	Exact bool
	// Announced says that the face has not asked for it, and is to be told of it.
	Announced bool
}

// Limits bound what a terminal keeps.
type Limits struct {
	Commands       int // how many finished commands
	MaxBytes       int // of the screen's text, and of a selection
	MaxOutputBytes int // of one command's output
}

// Listener hears of a terminal's events in order. It is called with the terminal locked, so it must
// neither block nor call the terminal.
type Listener interface {
	Changed(record.Terminal)
	Started(record.Command)
	// Executed comes when a command has ended. It is named after the protocol's event.
	Executed(record.Command)
	Closed(record.Terminal)
}

// Host is all that a terminal needs from the rest of the program. Unless a method says otherwise, it is
// called like a Listener.
type Host interface {
	Listener
	// Limits gives the limits for what starts now in a directory.
	Limits(dir string) Limits
	// Read returns the reader for a command that starts.
	Read(record.Command) Reader
	// IsUnknown reports whether a shell that can run these names would say "command not found" of a line. Such a
	// line may be a password that was typed in the wrong place.
	IsUnknown(record.Command, record.Names) bool
	// ShellVariables hears, as NAME=value, of the shell's variables that may hold secrets.
	ShellVariables([]string)
	// ShellPath hears of the shell's PATH, whenever it has changed.
	ShellPath(string)
	// JobVariables is like ShellVariables, for a running job. It is called with no lock held.
	JobVariables([]string)
	// WrapperAnnounced hears that the wrapped terminal with this id runs in this one.
	WrapperAnnounced(id string)
	// HasWrapper reports whether such a terminal is linked, and so reports the commands in this one's place.
	// It is called with the terminal locked or not.
	HasWrapper() bool
	// SendText has the editor type into a terminal whose PTY is the editor's. It is called with no lock held.
	SendText(text string, execute bool) Receipt
}

// Reader follows the whole output of one command, however long. It is called like a Listener.
type Reader interface {
	buffer.LineObserver
	// Printed says that the terminal has had more output.
	Printed()
	// Ended comes after the listener's Executed. rest is the text that Line has not had.
	Ended(command record.Command, rest string, names record.Names)
}

// NewID returns an id for a terminal that is unique across processes.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// IDOf returns the id of the terminal that a command or a fix belongs to, with which their ids start.
func IDOf(id string) string {
	terminalID, _, _ := strings.Cut(id, "-")
	return terminalID
}
