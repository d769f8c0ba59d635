// Package workspace decides whether a path lies inside an editor's folders. Start at [Of].
package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folders are a workspace's absolute directories.
type Folders []string

// Of returns the roots that can be a workspace. It leaves out the home directory and those above it,
// since they would show the editor every terminal.
func Of(roots []string) Folders {
	home, _ := os.UserHomeDir() // Without a home, only the file system's root is left out.
	return slices.DeleteFunc(slices.Clone(roots), func(root string) bool {
		_, holdsHome := Folders{root}.Respell(home)
		return holdsHome || !filepath.IsAbs(root) || filepath.Dir(resolved(root)) == resolved(root)
	})
}

// Holds reports whether a path is inside a folder, after following symbolic links.
func (f Folders) Holds(path string) bool {
	_, inside := f.Respell(path)
	return inside
}

// Respell returns a path as the editor knows it. For example, if the folder /work is a link to /mnt/work,
// then /mnt/work/a.go gives /work/a.go.
func (f Folders) Respell(path string) (spelled string, inside bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	path = resolved(path)
	for _, folder := range f {
		if relative, err := filepath.Rel(resolved(folder), path); err == nil && filepath.IsLocal(relative) {
			return filepath.Join(folder, relative), true
		}
	}
	return "", false
}

// Spellings lists the folders both as named and with their links followed.
func (f Folders) Spellings() (all []string) {
	for _, folder := range f {
		all = append(all, folder, resolved(folder))
	}
	return slices.Compact(all)
}

// disk is all that this package asks of the file system, so that a test can imitate another system's.
var disk = struct {
	followLinks func(path string) (string, error)
	storedPath  func(path string) string
}{filepath.EvalSymlinks, storedPath}

// resolved follows the links in as much of a path as exists, and gives that part its letter case on the disk. Where
// case is ignored, as on macOS, a shell keeps the one that was typed.
func resolved(path string) string {
	if target, err := disk.followLinks(path); err == nil {
		if stored := disk.storedPath(target); strings.EqualFold(stored, target) { // A hard link has other names too.
			return stored
		}
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}
