// Package tty reads and sets the modes of terminals.
package tty

import (
	"os"

	"golang.org/x/sys/windows"
)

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
