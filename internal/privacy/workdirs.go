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
	// maxPlaces is how many directories are remembered, the latest first to stay.
	maxPlaces = 32
	// maxParents is how far above a directory a project without a repository is taken to start.
	maxParents = 3
	// maxDepth and maxFolders bound the search below a project's top: enough for apps/web/.env.
	maxDepth   = 3
	maxFolders = 200
	// maxNames bounds the listing of one directory.
	maxNames = 2000
	// searchInterval is how long the .env files that were found below a project's top are taken for all.
	searchInterval = 30 * time.Second
	// maxFiles is how many files are remembered as read.
	maxFiles = 1024
)

// places are the directories in which work has been done. They lead to the .env files, and they tell
// a password from a file of the same name.
type places struct {
	mu      sync.Mutex
	recent  []string
	pending map[string][]source // visited since the last read, each with the files that a line named

	// reading is held through the I/O, so that nobody masks while another still learns.
	reading  sync.Mutex
	projects map[string]project
	versions map[source]fs.FileInfo // of the files, as they were read
}

// project is the result of a search below a directory.
type project struct {
	files    []string
	searched time.Time
}

func (p *places) visit(dir string, named []source) {
	if !filepath.IsAbs(dir) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recent = slices.DeleteFunc(p.recent, func(other string) bool { return other == dir })
	p.recent = append(p.recent, dir)
	if p.pending == nil {
		p.pending = map[string][]source{}
	}
	if len(p.recent) > maxPlaces {
		delete(p.pending, p.recent[0])
		p.recent = slices.Delete(p.recent, 0, 1)
	}
	files := slices.Clone(p.pending[dir])
	for _, file := range named {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	p.pending[dir] = files[max(0, len(files)-maxFiles):]
}

// existence returns a test of whether a path is on the disk, from any of the recent directories, or
// is the name of one of them or of a directory above.
func (p *places) existence() func(path string) bool {
	p.mu.Lock()
	dirs := slices.Clone(p.recent)
	p.mu.Unlock()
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
	dir, _ := os.UserHomeDir() // Without one, no path is taken for it.
	return dir
}

// read learns the variables in the files of the directories that have been visited since the last call.
func (p *places) read(secrets *Secrets) {
	p.reading.Lock()
	defer p.reading.Unlock()
	p.mu.Lock()
	pending := p.pending
	p.pending = nil
	p.mu.Unlock()
	for dir, named := range pending {
		var files []source
		for _, path := range p.envFilesOf(dir) {
			files = append(files, source{path: path})
		}
		for _, file := range append(files, named...) {
			file.path = resolve(dir, file.path)
			if p.isNew(file) {
				secrets.AddVariables(file.variables())
			}
		}
	}
}

// envFilesOf lists the .env files in a directory, above it in its project, and elsewhere in that project.
func (p *places) envFilesOf(dir string) (files []string) {
	top := gitdir.Find(dir).Top
	for level, at := 0, dir; ; level++ {
		here, _ := list(at)
		files = append(files, here...)
		parent := filepath.Dir(at)
		if at == top || at == home() || at == parent || top == "" && level == maxParents {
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
	return append(files, p.below(top)...)
}

// isProject recognises the top of a project that has no repository.
func isProject(dir string) bool {
	markers := []string{"package.json", "pyproject.toml", "go.mod", "Cargo.toml", "Makefile", "compose.yaml", "docker-compose.yml"}
	return slices.ContainsFunc(markers, func(name string) bool { return exists(filepath.Join(dir, name)) })
}

func (p *places) below(top string) []string {
	if found, known := p.projects[top]; known && time.Since(found.searched) < searchInterval {
		return found.files
	}
	if p.projects == nil || len(p.projects) >= maxPlaces {
		p.projects = map[string]project{}
	}
	var files []string
	level, budget := []string{top}, maxFolders
	for range maxDepth + 1 {
		var next []string
		for _, dir := range level[:min(len(level), budget)] {
			here, folders := list(dir)
			files = append(files, here...)
			next = append(next, folders...)
			budget--
		}
		level = next
	}
	p.projects[top] = project{files, time.Now()}
	return files
}

// list returns a directory's .env files, and the folders in it that are the project's own.
func list(dir string) (files, folders []string) {
	files = []string{filepath.Join(dir, ".env")} // A long listing may be cut before it.
	opened, err := os.Open(dir + string(filepath.Separator))
	if err != nil {
		return files, nil
	}
	defer opened.Close()
	entries, _ := opened.ReadDir(maxNames)                                // What was read is still of use.
	inEnvFolder := strings.Contains(filepath.ToSlash(dir)+"/", "/.envs/") // As in .envs/.local/.django.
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
	return files, folders
}

var generatedFolders = []string{"node_modules", "vendor", "target", "build", "dist", "venv", "__pycache__", "testdata"}

// isNew reports whether a file can be read, and has changed since it last was. A FIFO, as a password
// manager mounts for .env, is left alone: reading it would ask the user, or take it from their program.
func (p *places) isNew(file source) bool {
	info, err := os.Stat(file.path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFileBytes {
		return false
	}
	// A file's time is coarse, so one that has only just been written can change again unnoticed.
	const settling = 50 * time.Millisecond
	if time.Since(info.ModTime()).Abs() < settling {
		return true
	}
	last, known := p.versions[file]
	if p.versions == nil || len(p.versions) >= maxFiles {
		p.versions = map[source]fs.FileInfo{}
	}
	p.versions[file] = info
	return !known || !last.ModTime().Equal(info.ModTime()) || last.Size() != info.Size()
}
