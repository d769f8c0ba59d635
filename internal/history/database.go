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

// file is the connection to whichever database is at path now.
type file struct {
	path    string
	waiting atomic.Int32 // how many callers are held up by a lock

	mu       sync.Mutex
	db       *sql.DB
	identity fs.FileInfo // of the file that db has open
	ready    bool        // its schema is the current one
	damaged  bool        // writing could make it worse
	closed   bool
}

type access bool

const (
	existing access = false // with no database, there is nothing to do
	creating access = true
)

// use calls work, and again for as long as patience lasts if the database is locked. SQLite's
// own wait is kept short because a context cannot end it.
func (f *file) use(ctx context.Context, mode access, patience time.Duration, work func(*sql.DB) error) error {
	deadline := time.Now().Add(patience)
	err := f.attempt(ctx, mode, work)
	if isLocked(err) {
		f.waiting.Add(1)
		defer f.waiting.Add(-1)
	}
	for isLocked(err) && time.Now().Before(deadline) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(2 * time.Millisecond):
		}
		err = f.attempt(ctx, mode, work)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (f *file) attempt(ctx context.Context, mode access, work func(*sql.DB) error) error {
	db, ready, err := f.connect(mode)
	if db == nil {
		return err
	}
	if !ready {
		ready, err = migrate(ctx, db, mode, migrations())
	}
	if ready {
		err = work(db)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.db == db {
		f.ready, f.damaged = f.ready || ready, f.damaged || isDamaged(err)
	}
	return err
}

func (f *file) connect(mode access) (db *sql.DB, ready bool, err error) {
	info, err := f.stat(mode)
	if info == nil {
		return nil, false, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, false, errClosed
	}
	if f.db != nil && !os.SameFile(info, f.identity) { // the user moved it away, as the warning asks
		f.db.Close()
		f.db = nil
	}
	if f.db == nil {
		if f.db, err = sql.Open("sqlite", address(f.path)); err != nil {
			return nil, false, err
		}
		f.identity, f.ready, f.damaged = info, false, false
	}
	if f.damaged && mode == creating {
		return nil, false, errDamaged
	}
	return f.db, f.ready, nil
}

// stat creates the file itself, since SQLite would let others read it. The -wal and -shm files
// take its mode.
func (f *file) stat(mode access) (fs.FileInfo, error) {
	info, err := os.Stat(f.path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case !errors.Is(err, fs.ErrNotExist):
		return info, err
	case mode == existing:
		return nil, nil
	case f.path == "":
		return nil, errNoHome
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return nil, err
	}
	// Never open a file that exists: closing it would drop this process's locks on it.
	created, err := os.OpenFile(f.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		created.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.Stat(f.path)
}

// address holds only settings of the connection, so that opening a file never changes it.
func address(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	options := url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": {
		"busy_timeout(5)", "synchronous(normal)", "cache_size(-512)", "wal_autocheckpoint(256)", "journal_size_limit(1048576)",
	}}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}).String()
}

func (f *file) close() {
	f.mu.Lock()
	db := f.db
	f.db, f.closed = nil, true
	f.mu.Unlock()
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
