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

// quiet is how long after a change a file is read, since editors empty or move it as they save.
const quiet = 100 * time.Millisecond

// watcher reports changed files. It watches their directories, which outlast a save by renaming.
type watcher struct {
	changed func(paths []string)

	mu      sync.Mutex
	notify  *fsnotify.Watcher // nil until there is a file to watch
	closed  bool
	dirs    map[string]map[string]bool
	pending map[string]bool
}

func (w *watcher) watch(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var err error
	if w.closed {
		return
	} else if w.notify == nil {
		if w.notify, err = fsnotify.NewWatcher(); err != nil {
			slog.Warn("cannot watch files, so only the editor's changes drop diagnostics", "error", err)
			return
		}
		w.dirs, w.pending = map[string]map[string]bool{}, map[string]bool{}
		go w.listen(w.notify)
	}
	dir := filepath.Dir(path)
	if err := w.notify.Add(dir); err != nil { // again each time: the directory may be a new one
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
	if dir := filepath.Dir(path); w.dirs[dir][path] {
		if delete(w.dirs[dir], path); len(w.dirs[dir]) == 0 {
			delete(w.dirs, dir)
			_ = w.notify.Remove(dir) // it went with its directory
		}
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
			w.note("") // events were lost
		}
	}
}

// note takes the name of a file or a directory that has changed, or "" for all.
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
		time.AfterFunc(quiet, w.report)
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
