package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// DefaultLimit is how many commands a search returns unless told otherwise.
const DefaultLimit = 50

// A person is waiting for a read, so these are short.
const (
	flushTimeout = 500 * time.Millisecond // for this process's own writes
	readTimeout  = 2 * time.Second        // for another process's lock
)

// ErrNotFound is what Get wraps when no command has the id.
var ErrNotFound = errors.New("no such command in the history")

// Query chooses commands. Its zero value chooses the newest.
type Query struct {
	Text   string   // Each of its words must occur, in any case, in the line or the stored output.
	Cwd    string   // If set, the command ran in exactly this directory.
	Under  []string // If not nil, the command ran in or below one of these directories.
	Failed bool
	Limit  int // DefaultLimit unless positive
}

func (q Query) matches(e Entry, words []string) bool {
	if q.Cwd != "" && filepath.Clean(q.Cwd) != filepath.Clean(e.Cwd) {
		return false
	}
	if q.Under != nil {
		above := ancestors(e.Cwd)
		isAbove := func(dir string) bool { return slices.Contains(above, filepath.Clean(dir)) }
		if e.Cwd == "" || !slices.ContainsFunc(q.Under, isAbove) {
			return false
		}
	}
	if len(words) == 0 {
		return true
	}
	text := fold(e.Line + "\n" + e.Output)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// read gives this process's own writes a moment to land first.
func (s *Store) read(ctx context.Context, work func(*sql.DB) error) error {
	flushCtx, cancel := context.WithTimeout(ctx, timeouts.Limit(flushTimeout))
	defer cancel()
	s.Flush(flushCtx)
	return s.explain("cannot read", s.database.use(ctx, ifExists, timeouts.Limit(readTimeout), work))
}

// Search returns the commands that q chooses, newest first.
func (s *Store) Search(ctx context.Context, q Query) (entries []Entry, err error) {
	if q.Under != nil && len(q.Under) == 0 {
		return nil, nil
	}
	if q.Limit <= 0 {
		q.Limit = DefaultLimit
	}
	words := strings.Fields(fold(q.Text))
	query := selectWhole + `ORDER BY seq DESC`
	var args []any
	if expression := q.expression(words); expression != "" {
		query = selectWhole + `JOIN search ON seq = search.rowid WHERE search MATCH ? ORDER BY search.rowid DESC`
		args = []any{expression}
	}
	err = s.read(ctx, func(db *sql.DB) (err error) {
		entries, err = collect(ctx, db, q.Limit, func(e Entry) bool { return q.matches(e, words) }, query, args...)
		return err
	})
	return entries, err
}

// Get returns the command that has this id, or else the only one whose id starts with it.
func (s *Store) Get(ctx context.Context, id string) (Entry, error) {
	var found []Entry
	err := s.read(ctx, func(db *sql.DB) (err error) {
		const query = selectWhole + `WHERE id >= ?1 AND id < ?1 || char(0x10ffff) ORDER BY id`
		found, err = collect(ctx, db, 2, nil, query, id) // A second row shows that the id is ambiguous.
		return err
	})
	switch {
	case err != nil:
		return Entry{}, err
	case len(found) == 0 || id == "":
		return Entry{}, fmt.Errorf("%w: %q", ErrNotFound, id)
	case len(found) > 1 && found[0].ID != id:
		return Entry{}, fmt.Errorf("several ids start with %q, such as %q and %q; give more of it",
			id, found[0].ID, found[1].ID)
	}
	return found[0], nil
}

// Recent returns the last n commands, oldest first, of the terminal in which the user most
// recently ran one in dir. Some may have run elsewhere.
func (s *Store) Recent(ctx context.Context, dir string, n int) (entries []Entry, err error) {
	err = s.read(ctx, func(db *sql.DB) (err error) {
		const query = selectWhole + `WHERE terminal =
			(SELECT terminal FROM commands WHERE cwd = ? AND NOT by_agent ORDER BY seq DESC LIMIT 1) ORDER BY seq DESC`
		entries, err = collect(ctx, db, n, nil, query, dir)
		return err
	})
	slices.Reverse(entries)
	return entries, err
}
