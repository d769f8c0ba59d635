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
