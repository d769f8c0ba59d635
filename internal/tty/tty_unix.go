//go:build unix

// Package tty reads and sets the modes of terminals.
package tty

import (
	"os"

	"golang.org/x/sys/unix"
)

// CopyModes gives one terminal the modes of another, if it can.
func CopyModes(to, from *os.File) {
	if modes, err := unix.IoctlGetTermios(int(from.Fd()), getModes); err == nil {
		_ = unix.IoctlSetTermios(int(to.Fd()), setModes, modes) // its own will do
	}
}

// Cook has a terminal echo and edit whole lines, as a line editor's does not. It returns the way back.
func Cook(file *os.File) (restore func()) {
	saved, err := unix.IoctlGetTermios(int(file.Fd()), getModes)
	if err != nil {
		return func() {}
	}
	modes := *saved
	modes.Iflag |= unix.ICRNL
	modes.Oflag |= unix.OPOST | unix.ONLCR
	modes.Lflag |= unix.ICANON | unix.ECHO | unix.ECHOE | unix.ISIG
	_ = unix.IoctlSetTermios(int(file.Fd()), setModes, &modes) // it has gone
	return func() { _ = unix.IoctlSetTermios(int(file.Fd()), setModes, saved) }
}
