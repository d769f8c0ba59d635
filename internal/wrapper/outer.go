package wrapper

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/term"
)

// signalExitBase plus a signal's number is the exit code of a process that the signal has ended.
const signalExitBase = 128

// outer is the terminal that the wrapper runs in.
type outer struct {
	mu    sync.Mutex
	saved *term.State
}

// newOuter saves the modes of the terminal, for restore.
func newOuter() (*outer, error) {
	saved, err := term.GetState(int(os.Stdin.Fd()))
	if err != nil || !term.IsTerminal(int(os.Stdout.Fd())) {
		return nil, errors.New("standard input and output are not a terminal")
	}
	return &outer{saved: saved}, nil
}

// makeRaw and restore fail only once the terminal has gone, and then the hang-up signal follows.
func (o *outer) makeRaw() {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = term.MakeRaw(int(os.Stdin.Fd()))
}

func (o *outer) restore() {
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = term.Restore(int(os.Stdin.Fd()), o.saved)
}

// size falls back on the traditional size if the terminal does not tell its own.
func (*outer) size() (cols, rows int) {
	cols, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || cols <= 0 || rows <= 0 {
		return 80, 24
	}
	return cols, rows
}
