package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var (
	errLocked    = errors.New("it is locked by another program")
	errDamaged   = errors.New("it is corrupt")
	errOutOfStep = errors.New("its search index does not match its commands")
	errForeign   = errors.New("it is another program's database")
	errNewer     = errors.New("it was written by a newer termlsp")
	errDirectory = errors.New("you cannot write its directory")
	errNoHome    = errors.New("there is no home directory")
	errQueueFull = errors.New("commands came faster than they could be written, and some were left out")
	errClosed    = errors.New("it is closed")
)

// resultCode returns SQLite's primary result code, or 0.
func resultCode(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff
	}
	return 0
}

func isLocked(err error) bool {
	return errors.Is(err, errLocked) || resultCode(err) == sqlite3.SQLITE_BUSY
}

func isDamaged(err error) bool {
	code := resultCode(err)
	return errors.Is(err, errDamaged) || code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// explain names the file, the cause and what to do.
func (s *Store) explain(doing string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	const moveAway = "move it away, with its -wal and -shm files, to start a new history"
	advice := "check that it is a file that you can write"
	switch {
	case isLocked(err):
		err = errLocked
		advice = "close the program that holds it"
	case isDamaged(err):
		err = errDamaged
		advice = moveAway
	case errors.Is(err, errForeign), errors.Is(err, errOutOfStep):
		advice = moveAway
	case errors.Is(err, errNewer):
		advice = "upgrade termlsp, or " + moveAway
	case errors.Is(err, errDirectory):
		advice = "change the directory's owner or mode"
	case errors.Is(err, errNoHome):
		advice = "set HOME or XDG_STATE_HOME"
	case errors.Is(err, errQueueFull):
		advice = "check that its disk is responding"
	case resultCode(err) == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		err = errors.New("the disk is full")
		advice = "free some space"
	case resultCode(err) == sqlite3.SQLITE_IOERR:
		advice = "if the disk or your quota is full, free some space"
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok && path.Path == s.database.path {
		err = path.Err
	}
	return fmt.Errorf("%s %s: %w; %s", doing, cmp.Or(s.database.path, "the history"), err, advice)
}
