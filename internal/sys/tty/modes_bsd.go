//go:build unix && !linux

package tty

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TIOCGETA, unix.TIOCSETA

// getUnread is FIONREAD, which the unix package lacks.
const getUnread = 0x4004667f
