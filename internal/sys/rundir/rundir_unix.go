//go:build unix

package rundir

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// standard ignores XDG_RUNTIME_DIR and TMPDIR, which differ between an editor and a tmux pane.
func standard() string { return fmt.Sprintf("/tmp/termlsp-%d", os.Getuid()) }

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

// tryHold takes a shared lock, which lasts until the directory is closed. It reports false only if another
// holds the directory alone: where there are no locks, nobody can take it for abandoned either.
func tryHold(dir *os.File) bool {
	return !errors.Is(syscall.Flock(int(dir.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// hold waits for a sweep that is at the directory, but not for one that has been suspended there.
func hold(dir *os.File) {
	for began := time.Now(); !tryHold(dir) && time.Since(began) < time.Second; {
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
