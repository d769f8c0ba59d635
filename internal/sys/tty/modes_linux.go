package tty

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TCGETS, unix.TCSETS

const getUnread = unix.TIOCINQ
