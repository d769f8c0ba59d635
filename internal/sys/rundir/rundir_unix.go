//go:build unix

package rundir

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// errRefused is the error of a call to a socket that nobody listens on.
const errRefused = syscall.ECONNREFUSED

// defaultDir ignores XDG_RUNTIME_DIR and TMPDIR, which differ between an editor and a tmux pane.
func defaultDir() string { return fmt.Sprintf("/tmp/termlsp-%d", os.Getuid()) }

// check refuses a directory that another user could have put files in, and makes any other private.
func check(dir string) error {
	info, err := os.Lstat(dir)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a symbolic link", dir)
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		return fmt.Errorf("%s belongs to another user", dir)
	case info.Mode().Perm()&0o022 != 0:
		return fmt.Errorf("others can write to %s", dir)
	case info.Mode().Perm()&0o077 != 0:
		return os.Chmod(dir, 0o700)
	}
	return nil
}

// tryLock takes a shared lock, which lasts until the directory is closed. It reports false only if another process
// has the exclusive lock. On a file system without locks it reports true, since no sweep can lock the directory either.
func tryLock(dir *os.File) bool {
	return !errors.Is(syscall.Flock(int(dir.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// lock waits for a sweep that has the directory's lock. It gives up after a second, as the sweep may be suspended.
func lock(dir *os.File) {
	for began := time.Now(); !tryLock(dir) && time.Since(began) < time.Second; {
		time.Sleep(time.Millisecond)
	}
}

// ifAbandoned calls remove if no process holds the directory, and keeps any from taking it meanwhile.
func ifAbandoned(path string, remove func()) {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer dir.Close()
	if syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil && isInPlace(dir) {
		remove()
	}
}
