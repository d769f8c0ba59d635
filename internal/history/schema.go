package history

import (
	"context"
	"database/sql"
	"fmt"
)

// applicationID marks a file as ours: "TLSP".
const applicationID = 0x544c5350

// migrations lists the steps from each version to the next. Add a step; never change one. A
// change to the terms of the index or to the signature of a failure needs a step too.
func migrations() []string {
	return []string{`
CREATE TABLE commands (
	seq           INTEGER PRIMARY KEY,
	id            TEXT NOT NULL UNIQUE,
	terminal      TEXT NOT NULL,
	line          TEXT NOT NULL,
	shell         TEXT NOT NULL,
	cwd           TEXT NOT NULL,
	end_cwd       TEXT NOT NULL,
	exit_code     INTEGER,
	started_ms    INTEGER NOT NULL,
	ended_ms      INTEGER NOT NULL,
	trusted       INTEGER NOT NULL,
	by_agent      INTEGER NOT NULL,
	parent        TEXT NOT NULL,
	host          TEXT NOT NULL,
	branch        TEXT NOT NULL,
	failure       INTEGER,
	omitted_bytes INTEGER NOT NULL,
	output        TEXT NOT NULL
);
CREATE INDEX commands_by_cwd ON commands (cwd);
CREATE INDEX commands_by_terminal ON commands (terminal);
CREATE INDEX commands_by_failure ON commands (failure, cwd) WHERE failure IS NOT NULL;
CREATE INDEX commands_by_failure_anywhere ON commands (failure) WHERE failure IS NOT NULL;
CREATE VIRTUAL TABLE search USING fts5 (terms, content='', contentless_delete=1, detail=none, tokenize=ascii);`,
	}
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// version returns the schema's version, which is 0 for an empty file. It fails for a file that is
// not ours to change.
func version(ctx context.Context, q querier, newest int) (int, error) {
	var found, owner, tables int
	err := q.QueryRowContext(ctx, `SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_user_version, pragma_application_id`).Scan(&found, &owner, &tables)
	switch {
	case err != nil:
		return 0, err
	case found < 0, owner != applicationID && (owner != 0 || found != 0 || tables != 0):
		return 0, errForeign
	case found > newest:
		return 0, fmt.Errorf("%w (format %d; this one knows %d)", errNewer, found, newest)
	}
	return found, nil
}

// migrate brings the schema up to date, wholly or not at all.
func migrate(ctx context.Context, db *sql.DB, mode access, steps []string) (ready bool, err error) {
	found, err := version(ctx, db, len(steps))
	switch {
	case err != nil, found == 0 && mode == ifExists:
		return false, err
	case found == len(steps):
		return true, nil
	case found == 0:
		if _, err := db.ExecContext(ctx, `PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal`); err != nil {
			return false, err
		}
	}
	err = transact(ctx, db, func(tx *sql.Tx) error {
		found, err := version(ctx, tx, len(steps)) // Another process may have come first.
		if err != nil {
			return err
		}
		for _, step := range steps[found:] {
			if _, err := tx.ExecContext(ctx, step); err != nil {
				return err
			}
		}
		stamp := fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d`, applicationID, len(steps))
		_, err = tx.ExecContext(ctx, stamp)
		return err
	})
	return err == nil, err
}
