package policy

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/sys/safegit"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// evidenceTimeout bounds all that one line may ask of git and read of directories. Past it, the line needs its yes.
const evidenceTimeout = 3 * time.Second

// product is a line of tables/regenerable.txt.
type product struct {
	section      string
	names, signs []string
}

// productKind returns the section of the table that has a file or a directory, or "".
func (j *judge) productKind(name string) string {
	matchesName := func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(name))
		return matched
	}
	exists := func(sign string) bool {
		dir, pattern := path.Split(path.Join(name, sign))
		found, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(found) > 0
	}
	for _, p := range tables().products {
		if !slices.ContainsFunc(p.names, matchesName) {
			continue
		}
		switch info := j.lstat(name); {
		case !info.exists:
			return p.section
		case info.target != "", info.isDir == (p.section == "file"):
		case len(p.signs) == 0, slices.ContainsFunc(p.signs, exists):
			return p.section
		}
	}
	return ""
}

// productOf finds the directory or file of the table that a path is part of, below a work tree's top.
func (j *judge) productOf(name, top string) (root, kind string) {
	here := top
	for part := range strings.SplitSeq(name[len(top)+1:], "/") {
		here = path.Join(here, part)
		switch found := j.productKind(here); {
		case strings.EqualFold(part, ".git"):
			return "", ""
		case found != "" && kind != "installed" && (found != "file" || root == ""):
			root, kind = here, found
		}
	}
	return root, kind
}

// projectTop returns the top of the work tree that holds a path, if that is the agent's project or lies in it.
func (j *judge) projectTop(name string) string {
	top := repositoryTop(path.Dir(name))
	isProject := within(top, j.workspace) || within(j.workspace, top)
	// A repository of dotfiles may ignore all else in the home directory.
	if top == "" || !isProject || within(j.realHome, top) {
		return ""
	}
	return top
}

// areRegenerable reports whether each of some paths is a build's output or a cache that git ignores, with nothing
// precious in it.
func (j *judge) areRegenerable(paths []string) bool {
	roots := map[string]map[string]bool{} // by the top of their work tree
	for _, name := range paths {
		top := j.projectTop(name)
		if top == "" || j.evidence().Err() != nil {
			return false
		}
		root, kind := j.productOf(name, top)
		if root == "" || j.holdsPrecious(name, root, kind) {
			return false
		}
		if roots[top] == nil {
			roots[top] = map[string]bool{}
		}
		roots[top][root[len(top)+1:]] = true
	}
	for top, names := range roots {
		if !j.areIgnored(top, slices.Collect(maps.Keys(names))) {
			return false
		}
	}
	return true
}

// holdsPrecious reports whether a path, which is part of the product at root, may have a secret, a database or a
// repository in it.
func (j *judge) holdsPrecious(name, root, kind string) bool {
	const repositoryDepth = 3 // This reaches node_modules/@scope/package/.git and .venv/src/package/.git.
	installed := ""           // the directory of that kind that the walk is in
	if kind == "installed" {
		installed = root
	}
	return !j.walk(name, func(name string, entry fs.DirEntry) error {
		if installed != "" && !within(name, installed) {
			installed = ""
		}
		depth := 0
		if installed != "" {
			depth = strings.Count(name[len(installed):], "/")
		}
		base := strings.ToLower(entry.Name())
		switch {
		case oneOf(base, ".git .hg .svn .jj"), depth <= 1 && tables().lists["precious"].has(base):
			return fs.ErrExist
		case depth <= 1 && !entry.IsDir() && isSecretName(base):
			return fs.ErrExist
		case entry.IsDir() && depth >= repositoryDepth:
			return fs.SkipDir
		case entry.IsDir() && installed == "" && j.productKind(name) == "installed":
			installed = name
		}
		return nil
	})
}

// isSecretName reports whether a file's name alone, in lower case, shows that it holds a secret.
func isSecretName(name string) (isSecret bool) {
	for _, p := range tables().places {
		if p.kind == secretFile && !p.anchored && p.covers([]string{name}, false) {
			isSecret = !p.except
		}
	}
	return isSecret
}

// walk visits a path and all below it, without following links. It reports false if the visitor has failed, a
// directory could not be read, or the time is up.
func (j *judge) walk(root string, visit func(name string, entry fs.DirEntry) error) bool {
	ctx := j.evidence()
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		}
		return visit(filepath.ToSlash(name), entry)
	}) == nil
}

// areIgnored reports whether git tracks nothing below some paths of a work tree, and ignores all that is there.
func (j *judge) areIgnored(top string, names []string) bool {
	const perCall = 200 // Windows limits the length of a command line.
	magic := ":(literal)"
	if runtime.GOOS != "linux" { // There, build may name the directory Build.
		magic = ":(literal,icase)"
	}
	for some := range slices.Chunk(names, perCall) {
		args := []string{"--work-tree=.", "ls-files", "--cached", "--others", "--exclude-standard", "--"}
		for _, name := range some {
			args = append(args, magic+name)
		}
		if !j.gitListsNothing(top, args...) {
			return false
		}
	}
	return true
}

// gitListsNothing reports whether git succeeds in a work tree, in time, and prints nothing.
func (j *judge) gitListsNothing(top string, args ...string) bool {
	out, err := safegit.Tree{Top: top}.Output(j.evidence(), "", args...)
	return err == nil && out == ""
}

// evidence returns the context that ends when the line has had its time, which counts from the first call.
func (j *judge) evidence() context.Context {
	if j.timeLeft == nil {
		j.timeLeft, j.stopClock = context.WithTimeout(context.Background(), timeouts.Limit(evidenceTimeout))
	}
	return j.timeLeft
}
