package wrapper

import (
	"errors"
	"os"
	"slices"
	"sync"

	"golang.org/x/term"

	"github.com/termlsp/termlsp/internal/sys/tty"
)

// signalExitBase plus a signal's number is the exit code of a process that the signal has ended.
const signalExitBase = 128

// outer is the terminal that the wrapper runs in.
type outer struct {
	mu    sync.Mutex
	saved *term.State
	// endSecret makes the terminal raw again. It is nil unless the terminal has the modes of a password prompt.
	endSecret func()
}

// guardPasswords are the terminals that tell a password prompt by the modes of their PTY. They then show a key, or
// keep other programs from seeing the keyboard.
var guardPasswords = []string{"ghostty", "iTerm.app", "Apple_Terminal", "WezTerm"}

// showSecret gives such a terminal the modes of a password prompt for as long as the shell's PTY has them.
func (o *outer) showSecret(isSecret bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case isSecret && o.endSecret == nil && slices.Contains(guardPasswords, os.Getenv("TERM_PROGRAM")):
		o.endSecret = tty.FeignSecret(os.Stdin)
	case !isSecret && o.endSecret != nil:
		o.endSecret()
		o.endSecret = nil
	}
}

func (o *outer) showsSecret() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.endSecret != nil
}

// newOuter saves the modes of the terminal, for restore.
func newOuter() (*outer, error) {
	saved, err := term.GetState(int(os.Stdin.Fd()))
	if err != nil || !term.IsTerminal(int(os.Stdout.Fd())) {
		return nil, errors.New("standard input and output are not a terminal")
	}
	reclaimForeground()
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
	o.endSecret = nil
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
