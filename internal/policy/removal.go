package policy

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// removal is a path that an agent's command would delete. It is judged at the end of the line, since
// `rm -rf /tmp/a && mkdir /tmp/a` shows only then whose the path is.
type removal struct {
	finding finding  // It is lifted if all of its removals are harmless.
	paths   []string // with their links resolved, or nil if they cannot be told
	moves   int      // how many of the line's moves come before it
}

// maxPaths bounds the paths that one word may stand for.
const maxPaths = 50_000

// deletion notes that a command deletes some paths.
func (j *judge) deletion(r rule, subject string, words []string) {
	f := j.note(r, subject)
	if len(words) == 0 {
		words = []string{unknown}
	}
	for _, word := range words {
		j.removals = append(j.removals, removal{finding: f, paths: j.pathsOf(word), moves: j.traces.moved})
	}
}

// liftHarmlessRemovals lowers the findings of the commands that delete only what is the agent's own, or can be
// made again.
func (j *judge) liftHarmlessRemovals() {
	paths := map[finding][]string{}
	stands := map[finding]bool{}
	for _, r := range j.removals {
		paths[r.finding] = append(paths[r.finding], r.paths...)
		holdsMoved := func(name string) bool { return j.holdsMoved(name, j.traces.moves[:r.moves]) }
		if r.paths == nil || r.finding.subject == "" || slices.ContainsFunc(r.paths, holdsMoved) {
			stands[r.finding] = true
		}
	}
	for f, all := range paths {
		if !stands[f] && j.areDisposable(all) {
			lifted := f
			lifted.rule = cleans
			j.findings[lifted] = j.findings[f]
			delete(j.findings, f)
		}
	}
}

// areDisposable reports whether nothing of the user's would be lost with some paths.
func (j *judge) areDisposable(paths []string) bool {
	return j.areRegenerable(slices.DeleteFunc(slices.Clone(paths), j.isOwnFile))
}

// absolute lists the paths that a word may be, one for each directory that the shell may be in.
func (j *judge) absolute(word string) (names []string) {
	if isAbs(word) {
		return []string{word}
	}
	for _, dir := range j.dirs {
		names = append(names, dir+"/"+word)
	}
	return names
}

// pathsOf lists all that a word may name for a command of the agent's, or returns nil if that is not sure.
func (j *judge) pathsOf(word string) (paths []string) {
	// Shells differ in what these mean, and filepath.Glob knows none of them.
	const special = `[](){}\^#<>~,`
	isPlain := !strings.ContainsAny(strings.TrimPrefix(word, j.home), special) && !strings.Contains(word, "**")
	if !j.isByAgent() || word == "" || !isPlain || j.traces.linked || j.steps > maxSteps {
		return nil
	}
	if isPattern(word) && j.traces.moved > 0 { // By then it may match more than it does now.
		return nil
	}
	if strings.Contains(word, foundBelow) {
		return j.found(word)
	}
	if below, ok := strings.CutPrefix(word, ownTemp); ok {
		// If mktemp has failed, or its variable is not set in this shell, only the rest of the word is left.
		top, _, _ := strings.Cut(strings.TrimPrefix(below, "/"), "/")
		isSafe := below == "" || below[0] == '/' && !isPattern(top) && !j.lstat("/"+top).exists
		if !isSafe || !known(below) || strings.Contains(below, "..") {
			return nil
		}
		return []string{ownTemp}
	}
	for _, name := range j.absolute(word) {
		matches := expandPattern(name, isPattern(word))
		isStandIn := strings.Contains(name, someNumber) || strings.Contains(name, ownTemp)
		if !known(name) || isStandIn || len(matches) > maxPaths || isPattern(word) && strings.ContainsAny(name, `[\`) {
			return nil
		}
		for _, match := range matches {
			paths = append(paths, j.resolveEntry(match))
		}
	}
	j.steps += len(paths)
	return paths
}

// expandPattern lists the files that a pattern matches. Like a shell, it gives the pattern itself if there is none.
func expandPattern(name string, mayMatch bool) (matches []string) {
	if mayMatch {
		bare := strings.TrimRight(name, "/")
		found, _ := filepath.Glob(bare) // Only a bracket or a backslash makes a bad pattern.
		for _, match := range found {
			matches = append(matches, filepath.ToSlash(match)+name[len(bare):])
		}
	}
	if len(matches) == 0 {
		return []string{name}
	}
	return matches
}

// resolveEntry follows the links in a path as rm does: the last only if a slash follows it.
func (d *disk) resolveEntry(name string) string {
	dir, last := path.Split(name)
	if last == "" || last == "." || last == ".." {
		return d.resolve(name)
	}
	return path.Join(d.resolve(dir), last)
}

// found lists what the search in hand yields for one of its patterns, or returns nil if that is not sure.
func (j *judge) found(pattern string) (paths []string) {
	root, _, _ := strings.Cut(pattern, foundBelow)
	if j.finder == nil || !slices.Contains(j.finder.patterns, pattern) || strings.ContainsAny(root, splitByXargs) {
		return nil
	}
	dirs := j.pathsOf(root + "/")
	for _, dir := range dirs {
		before := len(paths)
		complete := j.walk(dir, func(name string, _ fs.DirEntry) error {
			if !j.finder.matches(path.Base(name)) {
				return nil
			}
			if strings.ContainsAny(name[len(dir):], splitByXargs) || len(paths) > maxPaths {
				return fs.ErrInvalid
			}
			paths = append(paths, name)
			return nil
		})
		if !complete {
			return nil
		}
		if len(paths) == before { // What the line may yet make there is judged by its name.
			for _, name := range j.finder.names {
				paths = append(paths, dir+"/"+name)
			}
		}
	}
	return paths
}

// splitByXargs are the characters with which a name would reach xargs's command as another.
const splitByXargs = " \t\n'\"\\"
