//go:build unix

package tty

import "golang.org/x/sys/unix"

// Input reports how the terminal at path takes input. raw means key by key, as a line editor or a full-screen
// program reads. secret means a line at a time without echo, as at a password prompt.
func Input(path string) (raw, secret bool) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer unix.Close(fd)
	return InputOf(fd)
}

// InputOf is Input for an open terminal, or for the master of its PTY.
func InputOf(fd int) (raw, secret bool) {
	modes, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return false, false
	}
	raw = modes.Lflag&unix.ICANON == 0
	return raw, !raw && modes.Lflag&unix.ECHO == 0
}

// Unread returns how many typed bytes a read from a terminal would get. Unless that is raw, only whole lines count.
func Unread(fd int) int {
	count, _ := unix.IoctlGetInt(fd, getUnread) // A terminal that has gone has none.
	return count
}
