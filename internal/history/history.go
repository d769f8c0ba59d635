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
	Branch string // git's, where it ran
}

// Store is one process's way to the database. It is safe for concurrent use.
type Store struct {
	file         file
	lockPatience time.Duration
	warn         func(error)

	mu      sync.Mutex
	queue   []request
	held    []row              // prepared, and not yet committed
	done    chan struct{}      // closed when the writer ends; nil while there is none
	stop    context.CancelFunc // of the writer
	dropped bool               // the queue overflowed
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
	// Long enough for another process to prune a full database.
	return &Store{file: file{path: path}, warn: warn, lockPatience: 10 * time.Second}
}

// Close writes what is queued, waiting at most patience.
func (s *Store) Close(patience time.Duration) {
	s.mu.Lock()
	s.closed = true
	s.wake()
	done, stop := s.done, s.stop
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			if s.file.waiting.Load() > 0 {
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
		s.file.close()
	}()
	<-ctx.Done()
}

func (s *Store) report(cause error) {
	s.mu.Lock()
	first := !s.warned
	s.warned = true
	s.mu.Unlock()
	if first && s.warn != nil {
		s.warn(s.explain("commands are not being stored in", cause))
	}
}
