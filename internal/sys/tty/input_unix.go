//go:build unix

package tty

import "golang.org/x/sys/unix"

// Input reports how the terminal at path takes input. raw means key by key, as a line editor or a full-screen
// program reads. secret means a line at a time without echo, as at a password prompt.
func Input(path string) (raw, secret bool) {
	fd, err := openForModes(path)
	if err != nil {
		return false, false
	}
	defer unix.Close(fd)
	return InputOf(fd)
}

// IsOutputRaw reports whether the terminal at path leaves line ends as they are written. No shell's line editor
// asks for that, so it tells even at a prompt that a program has left the terminal raw.
func IsOutputRaw(path string) bool {
	fd, err := openForModes(path)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	modes, err := unix.IoctlGetTermios(fd, getModes)
	return err == nil && modes.Oflag&unix.OPOST == 0
}

func openForModes(path string) (fd int, err error) {
	return unix.Open(path, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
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
