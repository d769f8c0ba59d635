package workspace

import (
	"os"
	"path/filepath"
	"sync"
)

// Workspace holds the roots that an editor or an agent has named. The zero value has none, and it is
// safe for concurrent use.
type Workspace struct {
	mu    sync.Mutex
	roots []string
}

// SetRoots replaces the roots. The caller must not change the slice afterwards.
func (w *Workspace) SetRoots(roots []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.roots = roots
}

// Roots returns the roots as they were named. The caller must not change the slice.
func (w *Workspace) Roots() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.roots
}

// Folders returns the roots whose terminals the workspace may see.
func (w *Workspace) Folders() Folders { return Of(w.Roots()) }

// Root is the first root, or else the working directory. It is where terminals start.
func (w *Workspace) Root() string {
	if roots := w.Roots(); len(roots) > 0 {
		return roots[0]
	}
	dir, _ := os.Getwd() // An empty name is refused wherever a directory is needed.
	return dir
}

// Absolute takes a relative directory from the root.
func (w *Workspace) Absolute(dir string) string {
	if filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(w.Root(), dir)
}
