package config

import (
	"time"

	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// lookupTimeout is far more than a busy machine takes to look for the settings files, and little enough
// that a terminal does not seem to hang.
const lookupTimeout = 250 * time.Millisecond

// Bounded looks settings up for the reader of a terminal, which must not wait for a disk that has stalled,
// as a network mount can. It is not safe for concurrent use.
type Bounded struct {
	store   *Store
	last    Settings
	overdue chan Settings // of a lookup that was given up on, and has not ended
}

// Bounded returns a Bounded that starts with the settings of a directory.
func (s *Store) Bounded(dir string) *Bounded { return &Bounded{store: s, last: s.For(dir)} }

// For is [Store.For], but gives the last settings that it found if the lookup is slow. While that lookup
// goes on it starts no other, so a stalled disk costs one wait.
func (b *Bounded) For(dir string) Settings {
	if b.overdue != nil && len(b.overdue) == 0 {
		return b.last
	}
	b.overdue = nil
	found := make(chan Settings, 1)
	go panics.Recover(func() { found <- b.store.For(dir) })
	select {
	case b.last = <-found:
	case <-time.After(timeouts.Limit(lookupTimeout)):
		b.overdue = found
	}
	return b.last
}
