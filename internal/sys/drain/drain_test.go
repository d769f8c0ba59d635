//go:build unix

package drain

import (
	"os"
	"strings"
	"testing"
	"time"
)

// heldOpen returns a pipe that holds a text, and whose other end stays open.
func heldOpen(t *testing.T, text string) (output, job *os.File) {
	output, job, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { job.Close() })
	if _, err := job.WriteString(text); err != nil {
		t.Fatal(err)
	}
	return output, job
}

func TestASlowReaderLosesNothing(t *testing.T) {
	output, job := heldOpen(t, "first")
	ended, got := make(chan struct{}), ""
	All(output, ended, func(data []byte) {
		if got += string(data); got == "first" {
			_, _ = job.WriteString(" and last")
			close(ended)
			time.Sleep(2 * maxWait) // the slowness under test
		}
	})
	if got != "first and last" {
		t.Errorf("got %q", got)
	}
}

func TestWhatWaitsIsReadPastADeadline(t *testing.T) {
	output, _ := heldOpen(t, "last")
	defer output.Close()
	if err := output.SetReadDeadline(time.Now().Add(-time.Second)); err != nil {
		t.Fatal(err)
	}
	chunk := make([]byte, 16)
	for _, want := range []string{"last", ""} {
		if got := string(chunk[:readAvailable(output, chunk)]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAJobThatFloodsIsLeft(t *testing.T) {
	output, job := heldOpen(t, "own")
	ended, refused := make(chan struct{}), make(chan error)
	close(ended)
	go func() {
		var err error
		for err == nil {
			_, err = job.WriteString(strings.Repeat("y\n", 100))
		}
		refused <- err
	}()
	var got strings.Builder
	All(output, ended, func(data []byte) { got.Write(data) })
	if <-refused; !strings.HasPrefix(got.String(), "own") {
		t.Errorf("got %.20q", got.String())
	}
}
