package history

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// database is the connection to whichever database is at path now.
type database struct {
	path    string
	waiting atomic.Int32 // how many callers are held up by a lock

	mu       sync.Mutex
	db       *sql.DB
	prepared *prepared
	identity fs.FileInfo // the file that db has open
	ready    bool        // Its schema is the current one.
	damaged  bool        // It is corrupt, and writing could make that worse.
	closed   bool
}

// access says what to do if there is no database yet.
type access bool

const (
	ifExists access = false // The work is skipped, with no error.
	orCreate access = true
)

// retryInterval is the pause between two attempts on a locked database.
const retryInterval = 2 * time.Millisecond

// use calls work, and calls it again until the timeout while the database is locked. SQLite's own
// wait is kept short because a context cannot end it.
func (d *database) use(ctx context.Context, mode access, timeout time.Duration, work func(*sql.DB) error) error {
	deadline := time.Now().Add(timeout)
	err := d.attempt(ctx, mode, work)
	if isLocked(err) {
		d.waiting.Add(1)
		defer d.waiting.Add(-1)
	}
	for isLocked(err) && time.Now().Before(deadline) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retryInterval):
		}
		err = d.attempt(ctx, mode, work)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (d *database) attempt(ctx context.Context, mode access, work func(*sql.DB) error) error {
	db, ready, err := d.connect(mode)
	if db == nil {
		return err
	}
	if !ready {
		ready, err = migrate(ctx, db, mode, migrations())
	}
	if ready {
		err = work(db)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.db == db {
		d.ready = d.ready || ready
		d.damaged = d.damaged || isDamaged(err)
	}
	return err
}

func (d *database) connect(mode access) (db *sql.DB, ready bool, err error) {
	info, err := d.stat(mode)
	if info == nil {
		return nil, false, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, false, errClosed
	}
	if d.db != nil && !os.SameFile(info, d.identity) { // The user has moved it away, as the warning asks.
		d.db.Close()
		d.db = nil
	}
	if d.db == nil {
		d.db, err = sql.Open("sqlite", dataSourceName(d.path))
		if err != nil {
			return nil, false, err
		}
		d.identity = info
		d.ready = false
		d.damaged = false
	}
	if d.damaged && mode == orCreate {
		return nil, false, errDamaged
	}
	return d.db, d.ready, nil
}

// stat creates the file itself, since SQLite would let others read it. The -wal and -shm files
// take its mode.
func (d *database) stat(mode access) (fs.FileInfo, error) {
	info, err := os.Stat(d.path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case !errors.Is(err, fs.ErrNotExist):
		return info, err
	case mode == ifExists:
		return nil, nil
	case d.path == "":
		return nil, errNoHome
	}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o700); err != nil {
		return nil, err
	}
	// Never open a file that exists: closing it would drop this process's locks on it.
	created, err := os.OpenFile(d.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		created.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.Stat(d.path)
}

// dataSourceName returns the URL that opens the file. It holds only settings of the connection, so that
// opening a file never changes it.
func dataSourceName(path string) string {
	pragmas := []string{
		"busy_timeout(5)", "synchronous(normal)", "cache_size(-512)", "wal_autocheckpoint(256)",
		"journal_size_limit(1048576)",
	}
	return fileURL(path, url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": pragmas})
}

func fileURL(path string, options url.Values) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // On Windows it starts with a drive.
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

func (d *database) close() {
	d.mu.Lock()
	db := d.db
	d.db = nil
	d.closed = true
	d.mu.Unlock()
	if db != nil {
		db.Close()
	}
}

// transact commits what work does, unless a newer termlsp has migrated the file since it was opened.
func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := version(ctx, tx, len(migrations())); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}
