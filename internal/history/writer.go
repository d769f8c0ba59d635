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
		s.queue = append(s.queue, request{prepare, maxBytes})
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
	s.done, s.stop = make(chan struct{}), stop
	go func() {
		defer stop()
		for s.writeBatch(ctx) {
		}
	}()
}

// writeBatch reports whether there is more to do.
func (s *Store) writeBatch(ctx context.Context) bool {
	s.mu.Lock()
	count := min(len(s.queue), maxBatch)
	requests, rows, dropped := slices.Clone(s.queue[:count]), s.held, s.dropped
	s.queue, s.held = slices.Delete(s.queue, 0, count), nil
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
		s.report(errBehind)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if isLocked(err) && !s.closed { // the next Add, or Close, tries them again
		s.held = slices.Clone(rows[max(0, len(rows)-maxBatch):])
	}
	if len(s.queue) > 0 && ctx.Err() == nil {
		return true
	}
	close(s.done)
	s.queue, s.done, s.stop = nil, nil, nil
	return false
}

func (r request) row() (_ row, ok bool) {
	defer func() {
		if recover() != nil { // its value may hold text that is not yet redacted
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
	return s.file.use(ctx, creating, s.lockPatience, func(db *sql.DB) error {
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
