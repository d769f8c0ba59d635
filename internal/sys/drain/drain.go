// Package drain reads all that a process wrote and then stops, even if a background job that the process
// left behind still holds its output open. That is [All]. A [Backlog] reads ahead of a slow consumer.
package drain

import (
	"errors"
	"io"
	"os"
	"time"
)

const (
	// Once the process has ended, all that it wrote is in the kernel's buffer. So reading stops after
	// waiting for maxWait in all, or after more reads than that buffer could need.
	maxWait  = 100 * time.Millisecond
	maxReads = 256
	// minWait is what each of those reads may wait, even when maxWait is used up.
	minWait = maxWait / 10
	// closeDelay is how long a file that takes no deadlines, such as a pipe on Windows, is read after the end.
	closeDelay = 2 * time.Second
)

// All passes consume what it reads from a pipe or a PTY's master, and closes that after ended is closed.
// consume must not keep its argument.
func All(output *os.File, ended <-chan struct{}, consume func([]byte)) {
	defer output.Close()
	UntilEnd(output, ended, consume)
}

// Discard follows [UntilEnd]. It throws away what background jobs write, and closes the file when the last has ended.
func Discard(output *os.File) {
	defer output.Close()
	_ = output.SetReadDeadline(time.Time{}) // A file that takes none has none.
	_, _ = io.Copy(io.Discard, output)      // Nobody wants this output.
}

// UntilEnd is [All], but leaves the file open if it takes deadlines.
func UntilEnd(output *os.File, ended <-chan struct{}, consume func([]byte)) {
	go func() {
		<-ended
		// A deadline wakes the reader. Where there are none, only closing the file does.
		if err := output.SetReadDeadline(time.Now()); errors.Is(err, os.ErrNoDeadline) {
			time.AfterFunc(closeDelay, func() { output.Close() })
		}
	}()
	chunk := make([]byte, 16<<10)
	var err error
	for err == nil {
		var n int
		n, err = output.Read(chunk)
		if n > 0 {
			consume(chunk[:n])
		}
	}
	<-ended
	if errors.Is(err, os.ErrDeadlineExceeded) {
		readRest(output, chunk, consume)
	}
}

// readRest reads what is left after the process has ended.
func readRest(output *os.File, chunk []byte, consume func([]byte)) {
	waitLeft := maxWait
	for range maxReads {
		began := time.Now()
		if output.SetReadDeadline(began.Add(max(waitLeft, minWait))) != nil {
			return
		}
		n, err := output.Read(chunk)
		if errors.Is(err, os.ErrDeadlineExceeded) { // On a busy machine it can pass before the read is tried.
			n = readAvailable(output, chunk)
		}
		if n == 0 {
			return
		}
		waitLeft -= time.Since(began)
		consume(chunk[:n])
	}
}
