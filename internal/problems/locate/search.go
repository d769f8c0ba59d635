package locate

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A search of the workspace lists minDirectories however slow the machine is, and then stops at the first limit.
const (
	minDirectories = 64
	maxEntries     = 30_000
	maxSearchTime  = 20 * time.Millisecond

	// maxEntriesEach keeps one huge directory from using up the whole search.
	maxEntriesEach = maxEntries / 4
	// maxMatches bounds the files that are opened for one common name, such as index.js.
	maxMatches = 32
)

// libraryDirs are the directories that hold other people's code.
var libraryDirs = []string{
	"node_modules", "site-packages", "dist-packages", "vendor", "venv", ".venv", ".tox", ".cargo", ".yarn",
	"bower_components",
}

// generatedDirs are the directories that hold copies of sources.
var generatedDirs = []string{"target", "dist", "__pycache__"}

// isLibrary reports whether a file is other people's code, which the user would not mend.
func (w *workspace) isLibrary(f *file) bool {
	parts := strings.Split(f.relative, "/")
	if slices.ContainsFunc(parts[:len(parts)-1], isLibraryDir) {
		return true
	}
	if strings.Contains(f.relative, "pkg/mod/") && strings.Contains(f.relative, "@v") {
		return true // It is in Go's module cache.
	}
	// A virtual environment may have any name, but has this file beside its scripts' directory.
	directory := filepath.Dir(f.path)
	return filepath.Base(directory) == "bin" && w.file(filepath.Join(directory, "..", "pyvenv.cfg")) != nil
}

func isLibraryDir(name string) bool { return slices.Contains(libraryDirs, name) }

// index maps the name of a file or directory to the directories that hold one, nearest first.
type index map[string][]string

// newIndex lists the trees breadth first, each before the next, until the budget is spent.
func newIndex(trees []string) index {
	names := index{}
	listed := map[string]bool{}
	entries := 0
	deadline := time.Now().Add(maxSearchTime)
	for _, tree := range trees {
		for queue := []string{tree}; len(queue) > 0; queue = queue[1:] {
			directory := queue[0]
			outOfTime := len(listed) >= minDirectories && time.Now().After(deadline)
			if outOfTime || entries >= maxEntries {
				return names
			}
			if listed[directory] {
				continue
			}
			listed[directory] = true
			for _, entry := range readDir(directory, min(maxEntries-entries, maxEntriesEach)) {
				entries++
				name := entry.Name()
				names[name] = append(names[name], directory)
				if entry.IsDir() && name[0] != '.' && !isLibraryDir(name) && !slices.Contains(generatedDirs, name) {
					queue = append(queue, directory+string(filepath.Separator)+name)
				}
			}
		}
	}
	return names
}

func readDir(directory string, limit int) []fs.DirEntry {
	// The trailing dot makes opening anything but a directory fail, rather than block.
	f, err := os.Open(directory + string(filepath.Separator) + ".")
	if err != nil {
		return nil
	}
	defer f.Close()
	entries, _ := f.ReadDir(limit) // A part of the listing is still of use.
	return entries
}

// endingIn lists where a relative path may be. Only its first name has to have been indexed,
// so a deep path is found without walking down to it.
func (names index) endingIn(path string) []string {
	first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
	holders := names[first]
	if _, deep := names[filepath.Base(path)]; deep && len(holders) > maxMatches {
		return names.byLastName(path)
	}
	var paths []string
	for _, directory := range holders[:min(len(holders), maxMatches)] {
		paths = append(paths, filepath.Join(directory, path))
	}
	return paths
}

// byLastName is for a path whose first name, such as src, is too common to try every directory that has one.
func (names index) byLastName(path string) []string {
	var paths []string
	name := filepath.Base(path)
	suffix := string(filepath.Separator) + path
	for _, directory := range names[name] {
		if whole := directory + string(filepath.Separator) + name; strings.HasSuffix(whole, suffix) {
			paths = append(paths, whole)
			if len(paths) == maxMatches {
				break
			}
		}
	}
	return paths
}
