package history

import (
	"context"
	"database/sql"
)

func usedBytes(ctx context.Context, q querier) (size int64, err error) {
	err = q.QueryRowContext(ctx, `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&size)
	return size, err
}

// prune removes the oldest commands once the database passes maxBytes. It goes a tenth further
// than it must, because rewriting the index is slow.
func prune(ctx context.Context, db *sql.DB, maxBytes int64) error {
	const fillAfterPrune = 0.9
	size, err := usedBytes(ctx, db)
	if err != nil || maxBytes <= 0 || size <= maxBytes {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) error {
		for {
			size, err := usedBytes(ctx, tx)
			if err != nil {
				return err
			}
			if size <= maxBytes {
				break
			}
			removed, err := removeOldest(ctx, tx, 1-fillAfterPrune*float64(maxBytes)/float64(size))
			if err != nil {
				return err
			}
			if !removed {
				break
			}
		}
		_, err := tx.ExecContext(ctx, `PRAGMA incremental_vacuum`)
		return err
	})
}

// removeOldest removes about that share of the bytes, and never the newest command.
func removeOldest(ctx context.Context, tx *sql.Tx, share float64) (removed bool, err error) {
	// A row's other columns and its indexes take about 300 bytes.
	const weight = `300 + octet_length(line) + octet_length(output)`
	var last sql.NullInt64
	err = tx.QueryRowContext(ctx, `SELECT min(
		(SELECT seq FROM (SELECT seq, sum(`+weight+`) OVER (ORDER BY seq) AS so_far FROM commands)
			WHERE so_far >= (SELECT ? * sum(`+weight+`) FROM commands) LIMIT 1),
		(SELECT seq FROM commands ORDER BY seq DESC LIMIT 1 OFFSET 1))`, share).Scan(&last)
	if err != nil || !last.Valid {
		return false, err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM search WHERE rowid IN (SELECT seq FROM commands WHERE seq <= ?1);
		DELETE FROM commands WHERE seq <= ?1;
		INSERT INTO search (search) VALUES ('optimize')`, last.Int64)
	return true, err
}

// Clear removes every command, and leaves none of their text in the files.
func (s *Store) Clear(ctx context.Context) error {
	s.Flush(ctx)
	s.mu.Lock()
	s.held = nil
	s.mu.Unlock()
	err := s.erase(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM commands; INSERT INTO search (search) VALUES ('delete-all')`)
		return err
	})
	return s.explain("cannot clear", err)
}

// Delete removes the commands that have these ids, or ids that start so, and leaves none of their
// text in the files. If one cannot be found, it removes none. It returns how many it has removed.
func (s *Store) Delete(ctx context.Context, ids []string) (int, error) {
	whole := map[string]bool{}
	for _, id := range ids {
		entry, err := s.Get(ctx, id)
		if err != nil {
			return 0, err
		}
		whole[entry.ID] = true
	}
	err := s.erase(ctx, func(tx *sql.Tx) error {
		for id := range whole {
			_, err := tx.ExecContext(ctx, `DELETE FROM search WHERE rowid IN (SELECT seq FROM commands WHERE id = ?1);
				DELETE FROM commands WHERE id = ?1`, id)
			if err != nil {
				return err
			}
		}
		// Until the index is written anew, it only marks a row as gone and keeps its terms.
		_, err := tx.ExecContext(ctx, `INSERT INTO search (search) VALUES ('optimize')`)
		return err
	})
	return len(whole), s.explain("cannot delete from", err)
}

// erase commits a removal, and then wipes the places where the removed text would stay.
func (s *Store) erase(ctx context.Context, remove func(*sql.Tx) error) error {
	steps := []func(*sql.DB) error{
		func(db *sql.DB) error { return transact(ctx, db, remove) },
		func(db *sql.DB) error { // The text stays in free pages.
			_, err := db.ExecContext(ctx, `VACUUM`)
			return err
		},
		func(db *sql.DB) error { // It also stays in the write-ahead log.
			var busy, frames, moved int
			err := db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(truncate)`).Scan(&busy, &frames, &moved)
			if busy != 0 {
				return errLocked
			}
			return err
		},
	}
	for _, step := range steps {
		if err := s.database.use(ctx, ifExists, s.lockTimeout, step); err != nil {
			return err
		}
	}
	return nil
}
