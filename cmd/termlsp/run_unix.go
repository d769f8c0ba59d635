//go:build unix

package main

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

func resizes() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGWINCH)
	return signals
}

// inForeground reports whether we may read the terminal, which would stop a background job.
func inForeground(tty *os.File) bool {
	owner, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err != nil || owner == unix.Getpgrp()
}
