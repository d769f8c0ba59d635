// Package gitdir reads a repository's files directly. Running git could run the commands that
// a repository's own configuration names.
package gitdir

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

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
			return Repo{dir, path}
		}
		if linked, found := strings.CutPrefix(read(path), "gitdir: "); found { // a worktree or a submodule
			return Repo{dir, from(dir, linked)}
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
	if branch, found := strings.CutPrefix(read(filepath.Join(r.dir, "HEAD")), "ref: refs/heads/"); found && branch != ".invalid" {
		return branch
	}
	return ""
}

// Has reports whether the git directory holds a file, such as MERGE_HEAD.
func (r Repo) Has(name string) bool { return r.dir != "" && read(filepath.Join(r.dir, name)) != "" }

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// read returns the start of a text file, without the space round it.
func read(path string) string { return strings.TrimSpace(contents(path)) }

// contents returns the start of a regular file, or "".
func contents(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 1<<20)) // what was read is still of use
	return string(text)
}
