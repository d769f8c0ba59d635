package proc

import (
	"os"
	"syscall"
	"time"
)

// Ended returns a channel that is closed when a process has ended. It need not be a child of this one.
func Ended(pid int) <-chan struct{} {
	const pollInterval = time.Second
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if notifyEnd(pid) == nil {
			return
		}
		for Lives(pid) {
			time.Sleep(pollInterval)
		}
	}()
	return ended
}

// Lives reports whether a process of this user's has an id.
func Lives(pid int) bool {
	found, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer found.Release() //nolint:errcheck // nothing more is done with it
	return found.Signal(syscall.Signal(0)) == nil
}
