package history

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	sqlite3 "modernc.org/sqlite/lib"
)

// Check reads the whole of a database, changes nothing, and returns how many commands it holds. One that has yet to
// be made holds none. An error names the file, the fault and what to do.
//
// No Store of this process may have the file open, since closing it here would drop that Store's locks.
func Check(ctx context.Context, path string) (commands int, err error) {
	s := Open(path, nil)
	if path == "" {
		return 0, s.explain("cannot use", errNoHome)
	}
	before, err := s.database.stat(ifExists)
	if err == nil {
		err = checkAccess(path)
	}
	if err != nil || before == nil {
		return 0, s.explain("cannot use", err)
	}
	// Even a reader would create the write-ahead log. If there is none then nobody has the file open, and it can be
	// read without locks. A fault that is found that way counts only if nobody has come to write meanwhile.
	isIdle := !hasLog(path)
	commands, err = inspect(ctx, path, isIdle)
	if err != nil && isIdle && (hasLog(path) || wasModified(path, before)) {
		commands, err = inspect(ctx, path, false)
	}
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	return commands, s.explain("cannot use", err)
}

// checkAccess finds a file that the user cannot read or write, as after a termlsp that ran under sudo.
func checkAccess(path string) error {
	if err := mayCreateIn(filepath.Dir(path)); errors.Is(err, fs.ErrPermission) { // The write-ahead log is made there.
		return errDirectory
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		file, err := os.OpenFile(path+suffix, os.O_RDWR, 0)
		if err == nil {
			file.Close()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func hasLog(path string) bool {
	_, err := os.Lstat(path + "-wal")
	return err == nil
}

func wasModified(path string, before fs.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && !now.ModTime().Equal(before.ModTime())
}

// inspect checks one snapshot of the database, so that others may go on writing.
func inspect(ctx context.Context, path string, withoutLocks bool) (commands int, err error) {
	options := url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(2000)"}}
	if withoutLocks {
		options.Set("immutable", "1")
	}
	db, err := sql.Open("sqlite", fileURL(path, options))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	snapshot, err := db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = snapshot.Rollback() }()
	found, err := version(ctx, snapshot, len(migrations()))
	if err != nil || found == 0 {
		return 0, err
	}
	commands, err = checkContents(ctx, snapshot)
	if resultCode(err) == sqlite3.SQLITE_ERROR { // The queries are sound, so a table is missing or cannot be opened.
		return 0, errDamaged
	}
	return commands, err
}

// checkContents asks only for what every version has, since an older file is not migrated here.
func checkContents(ctx context.Context, q querier) (commands int, err error) {
	var verdict string // It covers the pages, the indexes and the inside of the search index.
	if err := q.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil {
		return 0, err
	}
	if verdict != "ok" {
		return 0, errDamaged
	}
	var indexed, matched int
	err = q.QueryRowContext(ctx, `SELECT (SELECT count(*) FROM commands), (SELECT count(*) FROM search),
		(SELECT count(*) FROM commands WHERE seq IN (SELECT rowid FROM search))`).Scan(&commands, &indexed, &matched)
	if err == nil && (matched != commands || matched != indexed) {
		return 0, errOutOfStep
	}
	return commands, err
}
