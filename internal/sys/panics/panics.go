// Package panics keeps a bug of ours from ending the process, and with it the user's shell.
// Run the work of a goroutine through [Recover] or [AsError].
package panics

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Recover runs a job, and logs a panic in it.
func Recover(job func()) {
	_ = AsError(func() error { // The panic has been logged, and nobody waits for the job.
		job()
		return nil
	})
}

// AsError runs a job, and logs a panic in it and returns that as the job's error.
func AsError(job func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			slog.Error("a job panicked", "panic", value, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", value)
		}
	}()
	return job()
}
