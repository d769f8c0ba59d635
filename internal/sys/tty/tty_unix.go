//go:build unix

// Package tty reads and sets the modes of terminals.
package tty

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// CopyModes gives one terminal the modes of another, if it can.
func CopyModes(to, from *os.File) {
	if modes, err := unix.IoctlGetTermios(int(from.Fd()), getModes); err == nil {
		_ = unix.IoctlSetTermios(int(to.Fd()), setModes, modes) // its own will do
	}
}

// KeySignals lists the signals that a key can send.
func KeySignals() []os.Signal { return []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTSTP} }

// Cook has a terminal echo and edit whole lines, as a line editor's does not. It returns the way back.
func Cook(file *os.File) (restore func()) {
	return change(file, func(modes *unix.Termios) {
		modes.Iflag |= unix.ICRNL
		modes.Lflag |= unix.ICANON | unix.ECHO | unix.ECHOE
	})
}

// HoldKeys keeps what is typed, unechoed, for whoever reads next. It returns the way back.
func HoldKeys(file *os.File) (restore func()) {
	return change(file, func(modes *unix.Termios) {
		modes.Oflag |= unix.OPOST | unix.ONLCR
		modes.Lflag = modes.Lflag&^(unix.ICANON|unix.ECHO) | unix.ISIG
	})
}

// KeysWaiting reports whether HoldKeys has kept any.
func KeysWaiting(file *os.File) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

func untilReadable(ctx context.Context, file *os.File) error {
	const stepMs = 200
	for ctx.Err() == nil {
		if ready, err := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}, stepMs); ready > 0 || err != nil && !errors.Is(err, unix.EINTR) {
			break
		}
	}
	return ctx.Err()
}

// change leaves the terminal alone in a background job, which would be stopped for touching it.
func change(file *os.File, edit func(*unix.Termios)) (restore func()) {
	fd := int(file.Fd())
	saved, err := unix.IoctlGetTermios(fd, getModes)
	foreground, _ := unix.IoctlGetInt(fd, unix.TIOCGPGRP) // 0 is nobody's
	if own, _ := unix.Getpgid(0); err != nil || own != foreground {
		return func() {}
	}
	modes := *saved
	edit(&modes)
	_ = unix.IoctlSetTermios(fd, setModes, &modes) // it has gone
	return func() { _ = unix.IoctlSetTermios(fd, setModes, saved) }
}

// Escapes has a terminal act on escape sequences, which here it always does.
func Escapes(*os.File) {}
