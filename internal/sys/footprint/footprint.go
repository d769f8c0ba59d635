// Package footprint keeps a long-lived process's memory small, since there is one such process for each shell.
// Call [Shrink] at the start, and [ShrinkWhenIdle] to give memory back between commands.
package footprint

import (
	"os"
	"runtime/debug"
	"time"
)

const (
	// gcPercent is well below Go's 100. That costs little, because a flood of output allocates nothing.
	gcPercent = 35
	// startupDelay keeps the work of Shrink from slowing the start-up, which is over by then.
	startupDelay = 100 * time.Millisecond
	// Idle is how long a process must be idle to give memory back. It is longer than most pauses
	// between commands, since the first command after it has to map its code again.
	Idle = 30 * time.Second
)

// Shrink makes the garbage collector keep the heap small, and unmaps the code that only the start-up has used.
func Shrink() {
	time.AfterFunc(startupDelay, func() {
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(gcPercent)
		}
		releaseProgram()
	})
}

// ShrinkWhenIdle gives unused memory back to the system when busy has not been called for [Idle].
// It does so once for each pause, so an idle process is not woken again.
func ShrinkWhenIdle() (busy func()) {
	timer := time.AfterFunc(Idle, func() {
		debug.FreeOSMemory()
		releaseProgram()
	})
	return func() { timer.Reset(Idle) }
}
