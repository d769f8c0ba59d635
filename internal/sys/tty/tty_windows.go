// Package tty reads and sets the modes of terminals.
package tty

import (
	"context"
	"os"

	"golang.org/x/sys/windows"
)

// KeySignals lists the signals that a key can send.
func KeySignals() []os.Signal { return []os.Signal{os.Interrupt} }

// Cook has a console echo and edit whole lines, as a line editor's does not. It returns the way back.
func Cook(file *os.File) (restore func()) {
	var saved uint32
	console := windows.Handle(file.Fd())
	if windows.GetConsoleMode(console, &saved) != nil {
		return func() {}
	}
	_ = windows.SetConsoleMode(console, saved|windows.ENABLE_LINE_INPUT|windows.ENABLE_ECHO_INPUT|windows.ENABLE_PROCESSED_INPUT) // it has gone
	return func() { _ = windows.SetConsoleMode(console, saved) }
}

// HoldKeys has nothing to do: a console echoes keys only as they are read.
func HoldKeys(*os.File) (restore func()) { return func() {} }

// KeysWaiting cannot tell keys from a console's other events, and reports none.
func KeysWaiting(*os.File) bool { return false }

// Escapes has a console act on escape sequences, as every other terminal does.
func Escapes(file *os.File) {
	var modes uint32
	if console := windows.Handle(file.Fd()); windows.GetConsoleMode(console, &modes) == nil {
		_ = windows.SetConsoleMode(console, modes|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) // it is too old to
	}
}

// untilReadable does not wait: here Ctrl-C ends the read itself.
func untilReadable(ctx context.Context, _ *os.File) error { return ctx.Err() }
