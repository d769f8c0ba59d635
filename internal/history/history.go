// Package history keeps finished commands on disk, shared by every termlsp process of a user.
// It expects text that is already redacted, and knows nothing of the settings.
package history

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// Entry is a command as the history holds it.
type Entry struct {
	record.Command
	Branch string // the git branch of its directory
}

// Store is one process's way to the database. It is safe for concurrent use.
type Store struct {
	database    database
	lockTimeout time.Duration
	warn        func(error)

	mu      sync.Mutex
	queue   []request
	held    []row              // rows that a lock kept from being committed
	done    chan struct{}      // It is closed when the writer ends, and nil while there is none.
	stop    context.CancelFunc // It cancels the writer.
	dropped bool               // The queue has overflowed.
	warned  bool
	closed  bool
}

// DefaultPath is the user's database. It is empty when there is no home directory.
func DefaultPath() string {
	dir := xdg.StateDir()
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, "history.db")
}

// Open does no I/O: the database opens on first use. warn, if not nil, is called at most once,
// from the writer or from Close, when commands cannot be stored. Reads return their own errors.
func Open(path string, warn func(error)) *Store {
	// The timeout is long enough for another process to prune a full database.
	return &Store{database: database{path: path}, warn: warn, lockTimeout: 10 * time.Second}
}

// Close writes what is queued, and waits for that no longer than the timeout.
func (s *Store) Close(timeout time.Duration) {
	s.mu.Lock()
	s.closed = true
	s.wake()
	done := s.done
	stop := s.stop
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			if s.database.waiting.Load() > 0 {
				s.report(errLocked)
			}
			stop()
		}
	}
	// Closing syncs the file, and a stalled disk must not hold the caller.
	go func() {
		defer cancel()
		if done != nil {
			<-done
		}
		s.database.close()
	}()
	<-ctx.Done()
}

// report warns of the first failure to store commands, and of no later one.
func (s *Store) report(cause error) {
	s.mu.Lock()
	first := !s.warned
	s.warned = true
	s.mu.Unlock()
	if first && s.warn != nil {
		s.warn(s.explain("commands are not being stored in", cause))
	}
}
