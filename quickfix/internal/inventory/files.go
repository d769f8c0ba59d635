// Package inventory lists what exists: programs, files, scripts, targets and flags. It only reads,
// runs nothing, and bounds its work however large a directory is.
package inventory

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxListed   = 20000 // entries of one directory
	maxSearched = 4000  // entries in one search
	maxOpened   = 300   // directories in one search
)

// Exists reports whether a path names anything.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir reports whether a path leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether a path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func list(dir string, limit int) []fs.DirEntry {
	if !IsDir(dir) { // opening a FIFO would block
		return nil
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(limit) // what was read is still of use
	return entries
}

// Names lists a directory, in no order.
func Names(dir string) []string {
	entries := list(dir, maxListed)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// foreign are the directories that hold what tools made or fetched.
var foreign = []string{"node_modules", "vendor", "target", "venv", "__pycache__", "site-packages", "Library"}

// Below returns the paths under dir, relative and with slashes, of the shallowest entries with a name.
func Below(dir, name string) (found []string) {
	entriesLeft, opened := maxSearched, 0
	for level := []string{""}; len(level) > 0 && len(found) == 0; {
		var next []string
		for _, parent := range level {
			if opened++; entriesLeft <= 0 || opened > maxOpened {
				return found
			}
			if Exists(filepath.Join(dir, parent, name)) && parent != "" {
				found = append(found, path.Join(parent, name))
			}
			entries := list(filepath.Join(dir, parent), min(entriesLeft, maxSearched/4))
			entriesLeft -= len(entries)
			for _, entry := range entries {
				if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && !slices.Contains(foreign, entry.Name()) {
					next = append(next, path.Join(parent, entry.Name()))
				}
			}
		}
		slices.Sort(next)
		level = next
	}
	return found
}

// Above returns the nearest of dir and its parents that holds one of the names, or "".
func Above(dir string, names ...string) string {
	for filepath.IsAbs(dir) {
		if slices.ContainsFunc(names, func(name string) bool { return Exists(filepath.Join(dir, name)) }) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return ""
}
