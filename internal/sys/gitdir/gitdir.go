// Package gitdir reads a repository's files directly. Running git could run the commands that
// a repository's own configuration names. Start at [Find].
package gitdir

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/files"
)

// maxFileBytes limits what is read of any one file, so that a huge repository cannot slow a fix.
const maxFileBytes = 1 << 20

// Repo is a repository on disk. The zero value is no repository.
type Repo struct {
	Top string // the work tree's root
	dir string // the work tree's own git directory
}

// Find returns the repository that holds dir.
func Find(dir string) Repo {
	for filepath.IsAbs(dir) {
		path := filepath.Join(dir, ".git")
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return Repo{Top: dir, dir: path}
		}
		// In a linked work tree or a submodule, .git is a file that names the directory.
		if linked, found := strings.CutPrefix(read(path), "gitdir: "); found {
			return Repo{Top: dir, dir: resolve(dir, linked)}
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return Repo{}
}

// Branch is the branch that is checked out, or "" when there is none.
func (r Repo) Branch() string {
	if r.dir == "" {
		return ""
	}
	branch, found := strings.CutPrefix(read(filepath.Join(r.dir, "HEAD")), "ref: refs/heads/")
	if !found || branch == ".invalid" { // A repository that keeps its refs in a reftable has this placeholder.
		return ""
	}
	return branch
}

// Has reports whether the git directory holds a file, such as MERGE_HEAD.
func (r Repo) Has(name string) bool { return r.dir != "" && read(filepath.Join(r.dir, name)) != "" }

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// read returns the start of a text file without the space around it, or "" if it cannot be read.
func read(path string) string { return strings.TrimSpace(files.Head(path, maxFileBytes)) }
