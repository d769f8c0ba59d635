// Package drain reads all that a process wrote, though a job that it left holds its output open.
package drain

import (
	"errors"
	"os"
	"time"
)

const (
	// After the process has ended, reading stops once it has waited this long in all, or after more
	// reads than the kernel's buffer could need.
	lastPause = 100 * time.Millisecond
	lastReads = 256
	// withoutDeadlines is how long a file that has none, such as a pipe on Windows, stays open then.
	withoutDeadlines = 2 * time.Second
)

// All passes on what a pipe or a PTY's master gives, and closes it once the process has ended.
func All(output *os.File, ended <-chan struct{}, consume func([]byte)) {
	defer output.Close()
	go func() {
		<-ended
		if errors.Is(output.SetReadDeadline(time.Now()), os.ErrNoDeadline) { // else it has woken the reader
			time.AfterFunc(withoutDeadlines, func() { output.Close() })
		}
	}()
	chunk := make([]byte, 16<<10)
	var err error
	for err == nil {
		var n int
		if n, err = output.Read(chunk); n > 0 {
			consume(chunk[:n])
		}
	}
	if <-ended; errors.Is(err, os.ErrDeadlineExceeded) {
		rest(output, chunk, consume)
	}
}

func rest(output *os.File, chunk []byte, consume func([]byte)) {
	pause := lastPause
	for range lastReads {
		began := time.Now()
		if output.SetReadDeadline(began.Add(max(pause, lastPause/10))) != nil {
			return
		}
		n, err := output.Read(chunk)
		if errors.Is(err, os.ErrDeadlineExceeded) { // which, on a busy machine, can pass before the read is tried
			n = readWaiting(output, chunk)
		}
		if pause -= time.Since(began); n == 0 {
			return
		}
		consume(chunk[:n])
	}
}
