package wrapper

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/sys/panics"
)

// output passes the shell's bytes to the terminal. It can hold back a prompt, to put help before it.
type output struct {
	terminal io.Writer

	mu       sync.Mutex
	released sync.Cond // is signalled when holding ends
	pending  []byte
	holds    []hold
	holding  bool      // giveHelp is running, and does the writing
	askedAt  time.Time // when the shell last asked where the cursor is, behind a hold
}

// hold is help that is due at a place in the pending bytes.
type hold struct {
	at     int
	help   func()
	cancel context.CancelFunc
	// cursorTimeout is as in shellint.Shell.
	cursorTimeout time.Duration
}

// maxHeld is how much may wait behind help. More than a prompt means that the shell has work to show.
const maxHeld = 32 << 10

func newOutput(terminal io.Writer) *output {
	o := &output{terminal: terminal}
	o.released.L = &o.mu
	return o
}

// write goes straight to the terminal. If that has gone, the hang-up signal follows.
func (o *output) write(text string) { _, _ = io.WriteString(o.terminal, text) }

func (o *output) add(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.pending = append(o.pending, data...)
	if len(o.holds) > 0 && bytes.Contains(data, []byte(cursorQuery)) {
		o.askedAt = time.Now()
	}
}

// hold has help run at this place in the output. Its context ends when it should make way.
func (o *output) hold(cursorTimeout time.Duration, help func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	o.mu.Lock()
	defer o.mu.Unlock()
	o.holds = append(o.holds, hold{
		at: len(o.pending), help: func() { help(ctx) }, cancel: cancel, cursorTimeout: cursorTimeout,
	})
}

// release asks all help to make way.
func (o *output) release() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cancelHolds()
}

func (o *output) cancelHolds() {
	for _, h := range o.holds {
		h.cancel()
	}
}

// flush is called between the shell's reads, so a slow terminal slows the shell as it always would.
func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.holding && len(o.pending) > maxHeld {
		o.cancelHolds()
		o.released.Wait()
	}
	switch {
	case o.holding:
	case len(o.holds) > 0:
		o.holding = true
		go o.giveHelp()
	default:
		o.send(len(o.pending))
	}
}

// send writes the first pending bytes. Only one goroutine does so at a time: the reader's, or
// while that is holding, giveHelp's. The lock is let go meanwhile, so that keys are never kept waiting.
func (o *output) send(count int) {
	if count > 0 {
		data := o.pending[:count]
		o.mu.Unlock()
		_, _ = o.terminal.Write(data) // If the terminal has gone, the hang-up signal follows.
		o.mu.Lock()
	}
	left := copy(o.pending, o.pending[count:])
	o.pending = o.pending[:left]
	for i := range o.holds {
		o.holds[i].at -= count
	}
}

// giveHelp writes all that is pending, and runs each help at its place.
func (o *output) giveHelp() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.holds) > 0 || len(o.pending) > 0 {
		if len(o.holds) == 0 {
			o.send(len(o.pending))
			continue
		}
		next := o.holds[0]
		o.send(next.at)
		o.mu.Unlock()
		panics.Recover(next.help)
		next.cancel()
		o.mu.Lock()
		o.holds = o.holds[1:]
		if next.cursorTimeout > 0 {
			o.dropLateQueries(next.cursorTimeout)
		}
	}
	o.holding = false
	o.released.Broadcast()
}

// cursorQuery asks a terminal where its cursor is.
const cursorQuery = "\x1b[6n"

// dropLateQueries drops the held queries that the shell has given up on, or soon will. It would take their answers
// for those to its later queries, and from then on draw each prompt over the output before it.
func (o *output) dropLateQueries(timeout time.Duration) {
	const (
		answerTime = 300 * time.Millisecond // This is enough for a terminal at the far end of ssh.
		plainText  = "\x1b[0m"              // It is as long as the query, so the holds keep their places.
	)
	late := o.pending
	if time.Since(o.askedAt) < timeout-answerTime {
		late = late[:max(0, bytes.LastIndex(late, []byte(cursorQuery)))]
	}
	copy(late, bytes.ReplaceAll(late, []byte(cursorQuery), []byte(plainText)))
}

// finish writes the rest, once the shell has ended.
func (o *output) finish() {
	o.release()
	o.flush()
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.holding {
		o.released.Wait()
	}
}
