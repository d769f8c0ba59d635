package rundir

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	// settleTime lets a cleaner finish first. Else it could remove a restored file again, or fail because of it.
	settleTime = 200 * time.Millisecond
	// refreshInterval is well within the day that the most eager cleaners allow a file.
	refreshInterval = 4 * time.Hour
	// checkInterval is how often the files are checked on a system that cannot report a removal.
	checkInterval = time.Minute
)

// keeper watches the runtime directory while any file in it is to be kept.
var keeper struct {
	mu       sync.Mutex // It is also held while the restorers run.
	restores map[*func()]bool
	quit     chan struct{}
	done     chan struct{}
}

// Keep guards a file against the cleaners of /tmp until stop is called. Those that honour locks or go by
// age then spare the runtime directory. After any other has removed something from it, restore is called
// to make the file again. It is also called when nothing is lost, so it must look first. It never runs
// twice at once, nor after stop has returned, and must not call Keep or stop.
func Keep(restore func()) (stop func()) {
	keeper.mu.Lock()
	defer keeper.mu.Unlock()
	if len(keeper.restores) == 0 {
		keeper.restores = map[*func()]bool{}
		keeper.quit = make(chan struct{})
		keeper.done = make(chan struct{})
		go keep(keeper.quit, keeper.done)
	}
	keeper.restores[&restore] = true
	return sync.OnceFunc(func() { unregister(&restore) })
}

func unregister(restore *func()) {
	keeper.mu.Lock()
	delete(keeper.restores, restore)
	last := len(keeper.restores) == 0
	quit := keeper.quit
	done := keeper.done
	keeper.mu.Unlock()
	if last {
		close(quit)
		<-done
	}
}

func restoreAll() {
	keeper.mu.Lock()
	defer keeper.mu.Unlock()
	for restore := range keeper.restores {
		(*restore)()
	}
}

// keep is the keeper's goroutine. It calls the restore functions after each removal, until quit is closed.
func keep(quit <-chan struct{}, done chan<- struct{}) {
	defer close(done)
	refresh := time.NewTicker(refreshInterval)
	defer refresh.Stop()
	var current watch
	defer func() { current.stop() }()
	for {
		next := startWatch() // The new watch starts before the old one stops, so the lock is always held.
		current.stop()
		current = next
		restoreAll()
		select {
		case <-quit:
			return
		case <-current.removals:
		case <-current.poll:
		case <-refresh.C:
			markUsed()
		}
		select {
		case <-quit:
			return
		case <-time.After(settleTime):
		}
	}
}

// watch holds the runtime directory's lock, and waits for the next removal from it.
type watch struct {
	dir      *os.File
	removals <-chan struct{}
	cancel   func()
	poll     <-chan time.Time // It takes the place of removals where the system cannot report them.
}

func startWatch() (w watch) {
	path, err := Ensure()
	if err == nil {
		w.dir, err = os.Open(path)
	}
	if err == nil {
		tryLock(w.dir)
		w.removals, w.cancel, err = notifyRemoval(w.dir)
	}
	if err != nil {
		w.poll = time.After(checkInterval)
	}
	return w
}

func (w watch) stop() {
	if w.cancel != nil {
		w.cancel()
	}
	w.dir.Close()
}

// markUsed makes all our files that are in use look new. It changes only the time of access, which no editor takes
// for a change to a page.
func markUsed() {
	Sweep()
	dir, err := Ensure()
	if err != nil {
		return
	}
	touch(dir)
	entries, _ := os.ReadDir(dir) // What was read is still of use.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if isOwned(path) {
			touch(socketOf(path))
		} else if !isScripts(entry.Name()) {
			continue
		}
		_ = filepath.WalkDir(path, func(path string, _ fs.DirEntry, _ error) error {
			touch(path)
			return nil
		})
	}
}

func touch(path string) {
	_ = os.Chtimes(path, time.Now(), time.Time{}) // Its owner may have just removed it.
}

// isScripts recognises the directories that shellint installs, which are named after a hash of what they hold.
func isScripts(name string) bool {
	const hashDigits = 12
	hash, found := strings.CutPrefix(name, "scripts-")
	return found && len(hash) == hashDigits && strings.Trim(hash, "0123456789abcdef") == ""
}
