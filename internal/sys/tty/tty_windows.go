package tty

import (
	"context"
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// KeySignals lists the signals that a key can send.
func KeySignals() []os.Signal { return []os.Signal{os.Interrupt} }

// Cook makes a console echo and edit whole lines, which a line editor will have turned off.
func Cook(file *os.File) (restore func()) {
	var saved uint32
	console := windows.Handle(file.Fd())
	if windows.GetConsoleMode(console, &saved) != nil {
		return func() {}
	}
	const cooked = windows.ENABLE_LINE_INPUT | windows.ENABLE_ECHO_INPUT | windows.ENABLE_PROCESSED_INPUT
	_ = windows.SetConsoleMode(console, saved|cooked) // This fails only if the console has gone.
	return func() { _ = windows.SetConsoleMode(console, saved) }
}

// HoldKeys has nothing to do: a console echoes keys only as they are read.
func HoldKeys(*os.File) (restore func()) { return func() {} }

// RawKeys returns a reader of all the keys of a console that is raw. The file's own Read takes Ctrl-Z for the end of
// the input.
func RawKeys(file *os.File) io.Reader {
	var modes uint32
	console := windows.Handle(file.Fd())
	if windows.GetConsoleMode(console, &modes) != nil {
		return file
	}
	return &consoleReader{readUnits: func(units []uint16) (int, error) {
		var count uint32
		err := windows.ReadConsole(console, &units[0], uint32(len(units)), &count, nil)
		return int(count), err
	}}
}

// KeysWaiting cannot tell keys from a console's other events, and reports none.
func KeysWaiting(*os.File) bool { return false }

// Escapes makes a console act on escape sequences, as every other terminal does.
func Escapes(file *os.File) {
	var modes uint32
	if console := windows.Handle(file.Fd()); windows.GetConsoleMode(console, &modes) == nil {
		// An old console refuses, and nothing can be done about that.
		_ = windows.SetConsoleMode(console, modes|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
}

// waitReadable does not wait: here Ctrl-C ends the read itself.
func waitReadable(ctx context.Context, _ *os.File) error { return ctx.Err() }

// FeignSecret has nothing to do: no terminal on Windows sees a console's modes.
func FeignSecret(*os.File) (restore func()) { return func() {} }
