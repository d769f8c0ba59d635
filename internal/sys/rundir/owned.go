package rundir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	// ownedPrefix starts the name of every Owned directory.
	ownedPrefix = "own-"
	// marker is a file in every Owned directory. It tells one from a user's directory with a similar name.
	marker = ".termlsp-owned"
)

// Owned is this process's own directory in the runtime directory. The process holds a lock on it, which the
// system releases however the process ends. The lock makes systemd-tmpfiles spare the directory, and lets [Sweep]
// tell it from one that a killed process has left. The zero value is ready, and is safe for concurrent use.
type Owned struct {
	// Name may be set before the first use, and must be unique across processes. By default it is random.
	Name string

	mu      sync.Mutex
	held    *os.File // the locked directory; nil until it is made
	removed bool
}

// Path returns the directory's path, which never changes. It makes the directory on first use, and
// again, empty, if a cleaner has removed it. While the directory is there, it costs three system calls.
func (o *Owned) Path() (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.removed {
		return "", errors.New("termlsp is closing")
	}
	if o.held != nil && isInPlace(o.held) && isOwned(o.held.Name()) {
		return o.held.Name(), nil
	}
	parent, err := Ensure()
	if err != nil {
		return "", err
	}
	if o.Name == "" {
		o.Name = strings.ToLower(rand.Text()[:10])
	}
	held, err := claim(filepath.Join(parent, ownedPrefix+o.Name))
	if err != nil {
		return "", err
	}
	o.held.Close()
	o.held = held
	return held.Name(), nil
}

// Remove deletes the directory with all that it holds, for good.
func (o *Owned) Remove() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.removed = true
	if o.held != nil {
		o.held.Close() // Windows cannot remove it while it is open.
		// Under another name, it takes no more files from shells that are still ending.
		path := o.held.Name()
		if renamed := path + "-ended"; os.Rename(path, renamed) == nil {
			path = renamed
		}
		removeOwned(path)
		o.held = nil
	}
}

func isOwned(path string) bool {
	if !strings.HasPrefix(filepath.Base(path), ownedPrefix) {
		return false
	}
	_, err := os.Lstat(filepath.Join(path, marker))
	return err == nil
}

// removeOwned deletes an Owned directory. That can fail if a shell that is still ending has just written there.
// The directory is then marked again, so that a later sweep finishes the job.
func removeOwned(path string) {
	if os.RemoveAll(path) != nil {
		_ = mark(path) // Nothing more can be done.
	}
}

func mark(path string) error { return os.WriteFile(filepath.Join(path, marker), nil, 0o600) }

// claim makes a directory, locks it and marks it. A cleaner can remove it between any two of those steps.
func claim(path string) (*os.File, error) {
	const tries = 5
	for range tries {
		if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		dir, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		lock(dir)
		err = mark(path)
		if err == nil && isInPlace(dir) {
			return dir, nil
		}
		dir.Close()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s is removed as soon as it is made", path)
}

// isInPlace reports whether an open file still has its name.
func isInPlace(file *os.File) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(file.Name())
	return err == nil && os.SameFile(opened, named)
}
