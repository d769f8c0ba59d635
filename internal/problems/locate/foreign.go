package locate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// This file finds here the file that a container or another machine has named, by the end of its path and by the
// line that was quoted from it.

// usesContainers reports whether the line runs a program that shows a container's output.
func (v invocation) usesContainers() bool {
	return slices.ContainsFunc(v, func(step cmdline.Step) bool {
		return cmdline.OneOf(step.Program(), "docker docker-compose podman podman-compose nerdctl kubectl devcontainer act")
	})
}

// installed matches the paths of a system's or a language's own files, which only happen to end like a project's.
var installed = &expression{source: `^/(?:usr/(?:local/)?(?:lib|include|share|go|bin|bundle)|lib|rustc|nix|` +
	`Library|Applications|opt/(?:homebrew|\w*conda)|opt/[^/]+/include)\w{0,2}/|` +
	`/(?:hostedtoolcache|toolchains|gems|pkg/mod|registry/src|git/checkouts|lib/python[\d.]+|_deps|_actions|_temp|` +
	`\.(?:conan2?|m2|gradle|cache|npm|rustup))/`}

// checkout matches the directory into which GitHub or Jenkins has put the repository.
var checkout = &expression{source: `^(?:/\w+/runner/work|/__w|[A-Z]:/a)/[^/]+/[^/]+/|` +
	`^.*(?i:jenkins).*?/workspace/[^/]+/`}

// minTellingQuote is the length from which a quoted line is hardly another file's by chance.
const minTellingQuote = 10

// maxTopParts is how deep a project usually is, as in /usr/src/app or /builds/group/project.
const maxTopParts = 3

// findForeign tries the readings of a path that only another machine has.
func (r *resolver) findForeign(f *finding, s site, path string) *file {
	if isRooted(path) || r.isLog && hasDrive(path) {
		return r.byEnd(s, path)
	}
	directories := f.directories
	if r.remote {
		directories = append(slices.Clone(directories), r.invocation.workingDirectory())
	}
	for _, directory := range directories {
		if isRooted(directory) && (r.remote || r.isElsewhere && !r.contains(directory)) {
			if found := r.byEnd(s, within(directory, path)); found != nil {
				return found
			}
		}
	}
	return nil
}

func hasDrive(path string) bool {
	return len(path) > len("C:/") && isLetter(path[0]) && path[1:3] == ":/"
}

// likeness is how well a file here fits another machine's path.
type likeness struct {
	file    *file
	shared  int  // how many parts at their ends are the same
	isWhole bool // Those include all that the file has within the workspace.
}

// byEnd returns the one file that fits best, if enough speaks for it.
func (r *resolver) byEnd(s site, path string) *file {
	path = filepath.ToSlash(filepath.Clean(path))
	least := 1
	// A project's tests may run on its installed copy.
	if _, inPackages, found := strings.Cut(path, "/site-packages/"); found && r.isElsewhere && s.quote.text != "" {
		path = "/" + inPackages
		least = max(2, strings.Count(path, "/"))
	}
	parts := strings.Split(strings.TrimPrefix(path, "/"), "/")
	if installed.matches(path) || slices.ContainsFunc(parts, isLibraryDir) || len(r.files) >= probesForGuesses {
		return nil
	}
	var best []likeness
	for _, candidate := range r.fitting(r.endingLike(parts), s) {
		next := r.likenessOf(candidate, parts)
		if len(best) == 0 || next.shared > best[0].shared || next.shared == best[0].shared && next.isWhole {
			best = []likeness{next}
		} else if next.shared == best[0].shared && !best[0].isWhole {
			best = append(best, next)
		}
	}
	isQuoted := len(s.quote.text) >= minTellingQuote
	if top := checkout.regexp().FindString(path); top != "" && !isQuoted { // All below it has to be the same here.
		least = strings.Count(path[len(top):], "/") + 1
	}
	if len(best) != 1 || best[0].shared < least {
		return nil
	}
	hasDirectory := best[0].shared > 1
	isAtTop := len(parts) <= 2 // It is like /app/main.py, where /app may be any directory here.
	mayBeAtTop := best[0].isWhole && (len(parts) <= maxTopParts+1 || checkout.matches(path))
	isBelieved := isQuoted && (r.isElsewhere || r.remote || hasDirectory) ||
		hasDirectory && best[0].isWhole || r.isElsewhere && (hasDirectory || mayBeAtTop || isAtTop)
	if !isBelieved {
		return nil
	}
	return best[0].file
}

// endingLike lists the workspace's files that have a path's name.
func (r *resolver) endingLike(parts []string) []*file {
	var paths []string
	for _, root := range r.roots { // These need no search, which might run out of time.
		for i := range parts {
			paths = append(paths, filepath.Join(root.spelled, filepath.Join(parts[i:]...)))
		}
	}
	for i := max(0, len(parts)-2); i < len(parts); i++ {
		paths = append(paths, r.names().endingIn(filepath.Join(parts[i:]...))...)
	}
	return slices.DeleteFunc(r.existing(paths), func(f *file) bool { return f.path == "" })
}

func (r *resolver) likenessOf(f *file, parts []string) likeness {
	own := strings.Split(f.relative, "/")
	if r.isElsewhere { // This is the project's own output, and the workspace may be a directory within it.
		own = strings.Split(filepath.ToSlash(f.real), "/")
	}
	l := likeness{file: f}
	for l.shared < min(len(own), len(parts)) && own[len(own)-1-l.shared] == parts[len(parts)-1-l.shared] {
		l.shared++
	}
	l.isWhole = l.shared > strings.Count(f.relative, "/")
	return l
}

// lineOf returns the number of a site's line. A log may be of another commit, so there the quote may have moved.
func (r *resolver) lineOf(f *file, s site) int {
	if text, ok := r.line(f, s.line); !r.isLog || len(s.quote.text) < minTellingQuote || ok && s.quote.fits(text) {
		return s.line
	}
	isQuoted := func(line string) bool { return withoutSpace(line) == s.quote.text }
	if r.text(f) == "" {
		return s.line
	}
	lines := r.source(f).Lines
	if at := slices.IndexFunc(lines, isQuoted); at >= 0 && !slices.ContainsFunc(lines[at+1:], isQuoted) {
		return at + 1
	}
	return s.line
}
