//go:build unix

package tty

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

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

// RawKeys returns a reader of all the keys of a terminal that is raw. On Unix the file is that already.
func RawKeys(file *os.File) io.Reader { return file }

// KeysWaiting reports whether keys have been typed that nobody has read.
func KeysWaiting(file *os.File) bool {
	for {
		ready, err := readable(file, 0)
		if !errors.Is(err, unix.EINTR) {
			return ready
		}
	}
}

// waitReadable waits until a read would not block, or until ctx ends.
func waitReadable(ctx context.Context, file *os.File) error {
	const interval = 200 * time.Millisecond // The wait cannot be cancelled, so ctx is checked this often.
	for ctx.Err() == nil {
		ready, err := readable(file, interval)
		failed := err != nil && !errors.Is(err, unix.EINTR) // The read will report it.
		if ready || failed {
			break
		}
	}
	return ctx.Err()
}

// readable reports whether a file has something to read within some time. It uses select on every system, because
// on macOS poll does not know /dev/tty, and returns at once as if it were ready.
func readable(file *os.File, within time.Duration) (bool, error) {
	fd := int(file.Fd())
	if fd < 0 || fd >= unix.FD_SETSIZE {
		return false, unix.EBADF
	}
	var files unix.FdSet
	files.Set(fd)
	timeout := unix.NsecToTimeval(within.Nanoseconds())
	ready, err := unix.Select(fd+1, &files, nil, nil, &timeout)
	return err == nil && ready > 0, err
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
