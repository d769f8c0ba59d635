package problems

import (
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// debounceDelay is how long after a change a file is read, since editors empty or move it as they save.
const debounceDelay = 100 * time.Millisecond

// watcher reports changed files. It watches their directories, which outlast a save by renaming.
type watcher struct {
	changed func(paths []string)

	mu      sync.Mutex
	notify  *fsnotify.Watcher // nil until there is a file to watch
	closed  bool
	dirs    map[string]map[string]bool // the watched files, by directory
	pending map[string]bool            // the changed files that are yet to be reported
}

func (w *watcher) watch(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	if w.notify == nil {
		notify, err := fsnotify.NewWatcher()
		if err != nil {
			slog.Warn("cannot watch files, so only the editor's changes drop diagnostics", "error", err)
			return
		}
		w.notify = notify
		w.dirs = map[string]map[string]bool{}
		w.pending = map[string]bool{}
		go w.listen(notify)
	}
	// The directory is added every time, because it may have been deleted and made again.
	dir := filepath.Dir(path)
	if err := w.notify.Add(dir); err != nil {
		slog.Warn("cannot watch a directory", "error", err)
	}
	if w.dirs[dir] == nil {
		w.dirs[dir] = map[string]bool{}
	}
	w.dirs[dir][path] = true
}

func (w *watcher) forget(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	dir := filepath.Dir(path)
	if !w.dirs[dir][path] {
		return
	}
	delete(w.dirs[dir], path)
	if len(w.dirs[dir]) == 0 {
		delete(w.dirs, dir)
		_ = w.notify.Remove(dir) // This fails if the directory was deleted, which also ends the watch.
	}
}

func (w *watcher) listen(notify *fsnotify.Watcher) {
	for {
		select {
		case event, open := <-notify.Events:
			if !open {
				return
			}
			w.note(event.Name)
		case _, open := <-notify.Errors:
			if !open {
				return
			}
			w.note("") // Events were lost, so any file may have changed.
		}
	}
}

// note schedules a report for a file or a directory that has changed. The empty name stands for every file.
func (w *watcher) note(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	waiting := len(w.pending) > 0
	if w.dirs[filepath.Dir(name)][name] {
		w.pending[name] = true
	}
	for dir, paths := range w.dirs {
		if name == "" || name == dir {
			maps.Copy(w.pending, paths)
		}
	}
	if !waiting && len(w.pending) > 0 {
		time.AfterFunc(debounceDelay, w.report)
	}
}

func (w *watcher) report() {
	w.mu.Lock()
	paths := slices.Collect(maps.Keys(w.pending))
	clear(w.pending)
	w.mu.Unlock()
	w.changed(paths)
}

func (w *watcher) close() {
	w.mu.Lock()
	notify := w.notify
	w.closed = true
	w.mu.Unlock()
	if notify != nil {
		notify.Close()
	}
}

func (w *watcher) isClosed() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.closed
}
