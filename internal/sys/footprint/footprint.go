// Package footprint keeps a long-lived process small, since there is one for each shell.
package footprint

import (
	"os"
	"runtime/debug"
	"time"
)

const (
	// gcPercent can be low because floods allocate nothing.
	gcPercent = 35
	// started is when the start is over, which neither step may slow.
	started = 100 * time.Millisecond
	// Idle is longer than most pauses between commands, since the first one after it maps its code again.
	Idle = 30 * time.Second
)

// Shrink has the heap kept small, and lets go of the code that only the start has used.
func Shrink() {
	time.AfterFunc(started, func() {
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(gcPercent)
		}
		releaseProgram()
	})
}

// ShrinkWhenIdle gives back what the last work has used, once busy has not been called for a while.
// It does so once for each pause, so an idle process sleeps on.
func ShrinkWhenIdle() (busy func()) {
	timer := time.AfterFunc(Idle, func() {
		debug.FreeOSMemory()
		releaseProgram()
	})
	return func() { timer.Reset(Idle) }
}
