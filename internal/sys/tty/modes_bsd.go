//go:build unix && !linux

package tty

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TIOCGETA, unix.TIOCSETA

// noKey turns off one of a terminal's special keys.
const noKey = 0xff

// getUnread is FIONREAD, which the unix package lacks.
const getUnread = 0x4004667f
