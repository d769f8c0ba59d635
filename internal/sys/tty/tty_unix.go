//go:build unix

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
		_ = unix.IoctlSetTermios(int(to.Fd()), setModes, modes) // After a failure, the modes that it has will do.
	}
}

// KeySignals lists the signals that a key can send.
func KeySignals() []os.Signal { return []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTSTP} }

// Cook makes a terminal echo and edit whole lines, which a line editor will have turned off.
func Cook(file *os.File) (restore func()) {
	return changeModes(file, func(modes *unix.Termios) {
		modes.Iflag |= unix.ICRNL
		modes.Lflag |= unix.ICANON | unix.ECHO | unix.ECHOE
	})
}

// HoldKeys stops a terminal from echoing what is typed, and leaves those keys for the next reader.
// Keys that send signals, such as Ctrl-C, still work.
func HoldKeys(file *os.File) (restore func()) {
	return changeModes(file, func(modes *unix.Termios) {
		modes.Oflag |= unix.OPOST | unix.ONLCR
		modes.Lflag = modes.Lflag&^(unix.ICANON|unix.ECHO) | unix.ISIG
	})
}

// KeysWaiting reports whether keys have been typed that nobody has read.
func KeysWaiting(file *os.File) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

// waitReadable waits until a read would not block, or until ctx ends.
func waitReadable(ctx context.Context, file *os.File) error {
	const pollIntervalMs = 200 // A poll cannot be cancelled, so ctx is checked this often.
	for ctx.Err() == nil {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}, pollIntervalMs)
		failed := err != nil && !errors.Is(err, unix.EINTR) // The read will report it.
		if ready > 0 || failed {
			break
		}
	}
	return ctx.Err()
}

// changeModes edits a terminal's modes. It does nothing in a background job, which would be stopped for trying.
func changeModes(file *os.File, edit func(*unix.Termios)) (restore func()) {
	fd := int(file.Fd())
	saved, err := unix.IoctlGetTermios(fd, getModes)
	foreground, _ := unix.IoctlGetInt(fd, unix.TIOCGPGRP) // A failure gives 0, which is no process's group.
	if own, _ := unix.Getpgid(0); err != nil || own != foreground {
		return func() {}
	}
	modes := *saved
	edit(&modes)
	_ = unix.IoctlSetTermios(fd, setModes, &modes) // This fails only if the terminal has gone.
	return func() { _ = unix.IoctlSetTermios(fd, setModes, saved) }
}

// Escapes makes a terminal act on escape sequences. On Unix every terminal does already.
func Escapes(*os.File) {}
