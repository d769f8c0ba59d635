package core

import (
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Terminal is a terminal together with what the core has worked out about it.
type Terminal struct {
	*terminal.Terminal
	core       *Core
	queue      queue
	follower   Follower    // may be nil
	attachment *Attachment // set for a terminal that another process owns

	// Guarded by the core's lock.
	activeAt uint64
	agent    bool
	changed  chan struct{}
	pid      int
	hosted   string // the wrapped terminal that has announced itself in this one
	talk     []prompt.Exchange
	fixes    []offered
	fixCount int
	results  []*result
}

// Focus makes this the active terminal.
func (t *Terminal) Focus() {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	t.core.clock++
	t.activeAt = t.core.clock
}

// Close takes the terminal off the list at once, and ends it.
func (t *Terminal) Close() {
	t.unlist()
	t.Terminal.Close()
}

// Settle waits, for a while at most, until all that has happened has been analysed.
func (t *Terminal) Settle(patience time.Duration) {
	done := make(chan struct{})
	t.queue.add(func() { close(done) })
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// Secrets returns the secrets that this process knows, unless they are still those of a version.
func (t *Terminal) Secrets(since int) (known privacy.Known, version int) {
	t.core.guard.Refresh()
	return t.core.guard.Secrets.Since(since)
}

func (t *Terminal) unlist() {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	t.core.terminals = slices.DeleteFunc(t.core.terminals, func(other *Terminal) bool { return other == t })
}

// events is a terminal, as its own listener.
type events Terminal

func (e *events) Changed(info record.Terminal) {
	e.core.listener.Changed(info)
	e.wake()
	if follower := e.follower; follower != nil {
		e.queue.add(func() { follower.Described(info) })
	}
}

func (e *events) Started(command record.Command) {
	if !command.ByAgent && !command.IsPage() {
		(*Terminal)(e).Focus()
	}
	e.wake()
	e.core.guard.Observe(command)
	e.core.listener.Started(command)
	if follower := e.follower; follower != nil {
		e.queue.add(func() { follower.Analysed(record.Analysis{Command: command}) })
	}
}

func (e *events) Executed(command record.Command) {
	e.core.guard.Observe(command)
	e.core.listener.Executed(command)
	e.wake()
}

func (e *events) Closed(info record.Terminal) {
	(*Terminal)(e).unlist()
	e.core.listener.Closed(info)
	if follower := e.follower; follower != nil {
		e.queue.add(func() { follower.Ended(info.ExitCode) })
	}
	e.wake()
	e.core.open.Done()
}

func (e *events) wake() {
	e.core.mu.Lock()
	defer e.core.mu.Unlock()
	close(e.changed)
	e.changed = make(chan struct{})
}

// Changed returns a channel that is closed at the terminal's next event.
func (t *Terminal) Changed() <-chan struct{} {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	return t.changed
}
