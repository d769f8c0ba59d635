package tty

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TCGETS, unix.TCSETS

// noKey turns off one of a terminal's special keys.
const noKey = 0

const getUnread = unix.TIOCINQ
