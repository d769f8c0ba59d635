package privacy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/sys/gitdir"
)

const (
	// maxWorkDirs is how many directories are remembered. The one visited longest ago makes room.
	maxWorkDirs = 32
	// maxParents is how far above a directory a project without a repository is taken to start.
	maxParents = 3
	// maxDepth and maxFolders bound the search below a project's top. They are enough for apps/web/.env.
	maxDepth   = 3
	maxFolders = 200
	// maxNames bounds the listing of one directory.
	maxNames = 2000
	// searchInterval is how long the result of a search below a project's top is used again.
	searchInterval = 30 * time.Second
	// maxFiles is how many files are remembered as read.
	maxFiles = 1024
)

// workDirs are the directories in which work has been done. They lead to the .env files, and they tell
// a password from a file of the same name.
type workDirs struct {
	mu      sync.Mutex
	recent  []string
	pending map[string][]source // visited since the last read, each with the files that a line named

	// reading is held through the I/O, so that no caller masks a text while another is still reading secrets.
	reading  sync.Mutex
	projects map[string]project
	listings map[string]listing
	versions map[source]fs.FileInfo // of the files, as they were read
}

// project is the result of a search below a directory.
type project struct {
	files    []string
	searched time.Time
}

// listing is the .env files of one directory, as it was.
type listing struct {
	files   []string
	version fs.FileInfo
}

// visit notes a directory, and the files that a line there has named, for the next read.
func (w *workDirs) visit(dir string, named []source) {
	if !filepath.IsAbs(dir) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent = slices.DeleteFunc(w.recent, func(other string) bool { return other == dir })
	w.recent = append(w.recent, dir)
	if w.pending == nil {
		w.pending = map[string][]source{}
	}
	if len(w.recent) > maxWorkDirs {
		delete(w.pending, w.recent[0])
		w.recent = slices.Delete(w.recent, 0, 1)
	}
	files := slices.Clone(w.pending[dir])
	for _, file := range named {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	w.pending[dir] = files[max(0, len(files)-maxFiles):]
}

// pathExists returns a test of whether a path is on the disk, from any of the recent directories, or
// is the name of one of them or of a directory above.
func (w *workDirs) pathExists() func(path string) bool {
	w.mu.Lock()
	dirs := slices.Clone(w.recent)
	w.mu.Unlock()
	return func(path string) bool {
		if filepath.IsAbs(path) {
			return exists(path)
		}
		return slices.ContainsFunc(dirs, func(dir string) bool {
			return strings.Contains(filepath.ToSlash(dir)+"/", "/"+path+"/") || exists(resolve(dir, path))
		})
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolve returns the file that a shell in dir means by a path.
func resolve(dir, path string) string {
	for _, prefix := range []string{"~/", "$HOME/", "${HOME}/"} {
		if rest, found := strings.CutPrefix(path, prefix); found {
			return filepath.Join(home(), rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func home() string {
	dir, _ := os.UserHomeDir() // If there is none, the empty string matches no directory.
	return dir
}

// read learns the variables in the files of the directories that have been visited since the last call.
func (w *workDirs) read(secrets *Secrets) {
	w.reading.Lock()
	defer w.reading.Unlock()
	w.mu.Lock()
	pending := w.pending
	w.pending = nil
	w.mu.Unlock()
	for dir, named := range pending {
		var files []source
		for _, path := range w.envFilesOf(dir) {
			files = append(files, source{path: path})
		}
		for _, file := range append(files, named...) {
			file.path = resolve(dir, file.path)
			if w.isNew(file) {
				secrets.AddVariables(file.variables())
			}
		}
	}
}

// envFilesOf lists the .env files in a directory, above it in its project, and elsewhere in that project.
func (w *workDirs) envFilesOf(dir string) (files []string) {
	top := gitdir.Find(dir).Top
	at := dir
	for level := 0; ; level++ {
		files = append(files, w.envFilesIn(at)...)
		parent := filepath.Dir(at)
		isTop := at == top || top == "" && level == maxParents
		if isTop || at == home() || at == parent {
			break
		}
		at = parent
	}
	if top == "" && isProject(dir) {
		top = dir
	}
	if top == "" || top == home() { // Looking into a home's folders makes macOS ask the user.
		return files
	}
	return append(files, w.envFilesBelow(top)...)
}

// envFilesIn lists a directory's .env files. Every hint waits for this, so a directory is read only if it has changed.
func (w *workDirs) envFilesIn(dir string) []string {
	const settling = 2 * time.Second // Some file systems count time in steps of this size.
	version, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	last := w.listings[dir]
	if os.SameFile(last.version, version) && last.version.ModTime().Equal(version.ModTime()) {
		return last.files
	}
	files, _, err := listDir(dir)
	if w.listings == nil || len(w.listings) >= maxFolders {
		w.listings = map[string]listing{}
	}
	if err == nil && time.Since(version.ModTime()) > settling {
		w.listings[dir] = listing{files: files, version: version}
	}
	return files
}

// isProject recognises the top of a project that has no repository.
func isProject(dir string) bool {
	markers := []string{
		"package.json", "pyproject.toml", "go.mod", "Cargo.toml", "Makefile", "compose.yaml", "docker-compose.yml",
	}
	return slices.ContainsFunc(markers, func(name string) bool { return exists(filepath.Join(dir, name)) })
}

// envFilesBelow lists the .env files of a project, searching breadth first from its top.
func (w *workDirs) envFilesBelow(top string) []string {
	if found, known := w.projects[top]; known && time.Since(found.searched) < searchInterval {
		return found.files
	}
	if w.projects == nil || len(w.projects) >= maxWorkDirs {
		w.projects = map[string]project{}
	}
	var files []string
	level := []string{top}
	budget := maxFolders
	for range maxDepth + 1 {
		var next []string
		for _, dir := range level[:min(len(level), budget)] {
			here, folders, _ := listDir(dir) // What was read is still of use.
			files = append(files, here...)
			next = append(next, folders...)
			budget--
		}
		level = next
	}
	w.projects[top] = project{files: files, searched: time.Now()}
	return files
}

// listDir returns a directory's .env files, and the folders in it that are the project's own.
func listDir(dir string) (files, folders []string, err error) {
	files = []string{filepath.Join(dir, ".env")} // A long listing may be cut before it.
	// With the separator, opening anything but a directory fails, where a FIFO would block.
	opened, err := os.Open(dir + string(filepath.Separator))
	if err != nil {
		return files, nil, err
	}
	defer opened.Close()
	entries, err := opened.ReadDir(maxNames)

	// Every file below .envs holds variables, as .envs/.local/.django does.
	inEnvFolder := strings.Contains(filepath.ToSlash(dir)+"/", "/.envs/")
	for _, entry := range entries {
		name := entry.Name()
		isHidden := name[0] == '.' && name != ".envs" && !inEnvFolder
		switch {
		case !entry.IsDir() && (isEnvFile(name) || inEnvFolder):
			files = append(files, filepath.Join(dir, name))
		case entry.IsDir() && !isHidden && !slices.Contains(generatedFolders, name):
			folders = append(folders, filepath.Join(dir, name))
		}
	}
	return files, folders, err
}

// generatedFolders hold other people's files, or built ones, and are not searched.
var generatedFolders = []string{"node_modules", "vendor", "target", "build", "dist", "venv", "__pycache__", "testdata"}

// isNew reports whether a file can be read, and has changed since it last was. A FIFO, as a password
// manager mounts for .env, is left alone: reading it would ask the user, or take it from their program.
func (w *workDirs) isNew(file source) bool {
	info, err := os.Stat(file.path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFileBytes {
		return false
	}
	// A file's time is coarse, so one that has only just been written can change again unnoticed.
	const settling = 50 * time.Millisecond
	if time.Since(info.ModTime()).Abs() < settling {
		return true
	}
	last, known := w.versions[file]
	if w.versions == nil || len(w.versions) >= maxFiles {
		w.versions = map[source]fs.FileInfo{}
	}
	w.versions[file] = info
	return !known || !last.ModTime().Equal(info.ModTime()) || last.Size() != info.Size()
}
