package history

import (
	"context"
	"database/sql"
	"time"
	"unicode/utf8"
)

const (
	columns = `id, terminal, line, shell, cwd, end_cwd, exit_code, started_ms, ended_ms, trusted, by_agent,
		parent, host, branch, omitted_bytes`
	selectWhole = `SELECT ` + columns + `, output FROM commands `
	selectBrief = `SELECT ` + columns + `, '' FROM commands `
)

// row is an entry ready to be written. All the work is done before the lock is taken.
type row struct {
	Entry
	failure  *int64 // its signature, if it failed
	terms    string // for the full-text index
	maxBytes int
}

func newRow(entry Entry, keepOutput bool, maxBytes int) row {
	r := row{Entry: entry, maxBytes: maxBytes}
	if entry.Failed() {
		r.failure = new(signature(entry.Command))
	}
	if !keepOutput {
		r.Output = ""
		r.OmittedBytes = 0
	}
	// An output may take a sixteenth of the file, so that one flood cannot push out all the others.
	if cut := len(r.Output) - maxBytes/16; maxBytes > 0 && cut > 0 {
		for cut < len(r.Output) && !utf8.RuneStart(r.Output[cut]) {
			cut++
		}
		r.Output = "[… start omitted …]\n" + r.Output[cut:]
		r.OmittedBytes += int64(cut)
	}
	r.terms = termsOf(r.Entry)
	return r
}

func (r row) insert(ctx context.Context, tx *sql.Tx) error {
	result, err := tx.ExecContext(ctx, `INSERT INTO commands (`+columns+`, output, failure)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
		r.ID, r.TerminalID, r.Line, r.Shell, r.Cwd, r.EndCwd, r.ExitCode, toMillis(r.StartedAt), toMillis(r.EndedAt),
		r.Trusted, r.ByAgent, r.ParentID, r.Host, r.Branch, r.OmittedBytes, r.Output, r.failure)
	if err != nil {
		return err
	}
	if added, err := result.RowsAffected(); added == 0 {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO search (rowid, terms) VALUES (last_insert_rowid(), ?)`, r.terms)
	return err
}

// collect runs a query that starts with selectWhole or selectBrief, and returns the first
// entries, up to limit, that keep accepts. A nil keep accepts all.
func collect(
	ctx context.Context, db rowsQuerier, limit int, keep func(Entry) bool, query string, args ...any,
) ([]Entry, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var entries []Entry
	for len(entries) < limit && rows.Next() {
		var e Entry
		var started, ended int64
		err := rows.Scan(&e.ID, &e.TerminalID, &e.Line, &e.Shell, &e.Cwd, &e.EndCwd, &e.ExitCode, &started, &ended,
			&e.Trusted, &e.ByAgent, &e.ParentID, &e.Host, &e.Branch, &e.OmittedBytes, &e.Output)
		if err != nil {
			return nil, err
		}
		e.StartedAt = fromMillis(started)
		e.EndedAt = fromMillis(ended)
		if keep == nil || keep(e) {
			entries = append(entries, e)
		}
	}
	return entries, rows.Err()
}

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}
