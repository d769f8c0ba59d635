package history

import (
	"context"
	"database/sql"
	"log/slog"
	"runtime/debug"
	"slices"
)

const (
	maxQueued = 1024
	maxBatch  = 64 // rows in a transaction, and rows kept while the database is locked
)

type request struct {
	prepare  func() (entry Entry, keepOutput, ok bool)
	maxBytes int
}

// Add queues a command and never blocks. prepare is called on another goroutine, and gives the
// output even if it is not to be kept, since a failure is recognised by it. An id that is
// already stored is ignored. The oldest commands go once the file passes maxBytes, unless that is 0.
func (s *Store) Add(prepare func() (entry Entry, keepOutput, ok bool), maxBytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
	case len(s.queue) >= maxQueued:
		s.dropped = true
	default:
		s.queue = append(s.queue, request{prepare: prepare, maxBytes: maxBytes})
		s.wake()
	}
}

// Flush waits until the writer has nothing left to try, or ctx ends.
func (s *Store) Flush(ctx context.Context) {
	s.mu.Lock()
	done := s.done
	s.mu.Unlock()
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

// wake starts the writer if there is work and none is running. The caller holds s.mu.
func (s *Store) wake() {
	if s.done != nil || len(s.queue)+len(s.held) == 0 {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	s.done = make(chan struct{})
	s.stop = stop
	go func() {
		defer stop()
		for s.writeBatch(ctx) {
		}
	}()
}

// writeBatch writes the oldest requests, and reports whether there is more to do.
func (s *Store) writeBatch(ctx context.Context) bool {
	s.mu.Lock()
	count := min(len(s.queue), maxBatch)
	requests := slices.Clone(s.queue[:count])
	rows := s.held
	dropped := s.dropped
	s.queue = slices.Delete(s.queue, 0, count)
	s.held = nil
	s.mu.Unlock()

	for _, request := range requests {
		if r, ok := request.row(); ok {
			rows = append(rows, r)
		}
	}
	err := s.write(ctx, rows)
	if err != nil && ctx.Err() == nil {
		s.report(err)
	} else if dropped {
		s.report(errQueueFull)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if isLocked(err) && !s.closed { // The next Add, or Close, tries the rows again.
		s.held = slices.Clone(rows[max(0, len(rows)-maxBatch):])
	}
	if len(s.queue) > 0 && ctx.Err() == nil {
		return true
	}
	close(s.done)
	s.queue = nil
	s.done = nil
	s.stop = nil
	return false
}

func (r request) row() (_ row, ok bool) {
	defer func() {
		if recover() != nil { // The panic's value is not logged, since it may hold text that is not yet redacted.
			slog.Error("preparing a command for the history panicked", "stack", string(debug.Stack()))
		}
	}()
	entry, keepOutput, ok := r.prepare()
	if !ok || entry.Private() {
		return row{}, false
	}
	return newRow(entry, keepOutput, r.maxBytes), true
}

func (s *Store) write(ctx context.Context, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	return s.database.use(ctx, orCreate, s.lockTimeout, func(db *sql.DB) error {
		err := transact(ctx, db, func(tx *sql.Tx) error {
			for _, r := range rows {
				if err := r.insert(ctx, tx); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		return prune(ctx, db, int64(rows[len(rows)-1].maxBytes))
	})
}
