package locate

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A search lists minDirectories however slow the machine is, and then stops at the first limit.
const (
	minDirectories = 64
	maxEntries     = 30_000
	maxSearchTime  = 20 * time.Millisecond
	maxMatches     = 32
)

// libraries are the directories that hold other people's code.
var libraries = []string{"node_modules", "site-packages", "dist-packages", "vendor", "venv", ".venv", ".tox", ".cargo", ".yarn", "bower_components"}

// generated are the directories that hold copies of sources.
var generated = []string{"target", "dist", "__pycache__"}

func (w *workspace) isLibrary(f *file) bool {
	parts := strings.Split(f.relative, "/")
	if slices.ContainsFunc(parts[:len(parts)-1], func(part string) bool { return slices.Contains(libraries, part) }) {
		return true
	}
	directory := filepath.Dir(f.path)
	return strings.Contains(f.relative, "pkg/mod/") && strings.Contains(f.relative, "@v") ||
		filepath.Base(directory) == "bin" && w.file(filepath.Join(directory, "..", "pyvenv.cfg")) != nil
}

// index maps the name of a file or directory to the directories that hold one, nearest first.
type index map[string][]string

// newIndex lists the trees breadth first, each before the next, until the budget is spent.
func newIndex(trees []string) index {
	names, listed := index{}, map[string]bool{}
	entries, deadline := 0, time.Now().Add(maxSearchTime)
	for _, tree := range trees {
		for queue := []string{tree}; len(queue) > 0; queue = queue[1:] {
			directory := queue[0]
			if entries >= maxEntries || len(listed) >= minDirectories && time.Now().After(deadline) {
				return names
			}
			if listed[directory] {
				continue
			}
			listed[directory] = true
			for _, entry := range list(directory, min(maxEntries-entries, maxEntries/4)) {
				entries++
				name := entry.Name()
				names[name] = append(names[name], directory)
				if entry.IsDir() && name[0] != '.' && !slices.Contains(libraries, name) && !slices.Contains(generated, name) {
					queue = append(queue, directory+string(filepath.Separator)+name)
				}
			}
		}
	}
	return names
}

func list(directory string, limit int) []fs.DirEntry {
	// The trailing dot makes opening anything but a directory fail, rather than block.
	f, err := os.Open(directory + string(filepath.Separator) + ".")
	if err != nil {
		return nil
	}
	defer f.Close()
	entries, _ := f.ReadDir(limit) // a part of the listing is still of use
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

func (names index) byLastName(path string) []string {
	var paths []string
	name, suffix := filepath.Base(path), string(filepath.Separator)+path
	for _, directory := range names[name] {
		if whole := directory + string(filepath.Separator) + name; strings.HasSuffix(whole, suffix) {
			if paths = append(paths, whole); len(paths) == maxMatches {
				break
			}
		}
	}
	return paths
}
