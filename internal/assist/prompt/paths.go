package prompt

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

const (
	// maxPaths keeps the lists short enough for a small model's window.
	maxPaths = 20
	// maxChecks limits the calls of stat, since every word of the output is a candidate.
	maxChecks = 200
	// maxPathBytes rules out long runs of characters that are no path, such as base64.
	maxPathBytes = 300
)

var (
	// pathCandidate matches a URL, which is skipped, a quoted name, or a run of the characters that paths hold.
	pathCandidate = lazy.Regexp(`\w+://\S+` +
		`|(?:^|[\s(])['"‘]([\pL\pN_./~@+-][\pL\pN_./~@+ ()-]{0,200})['"’]` +
		`|([\pL\pN_./~@+-]+)`)
	// fileName matches a word that looks like a path even if it is not on disk, such as src/a, .env or main.go.
	fileName = lazy.Regexp(`\pL.*/|/.*\pL|^\.\pL[\w.-]+$|\w\w\.[a-z][a-z0-9]{0,5}$|\.[ch]$`)
)

// PathFacts takes the paths out of a command and its output, and says which are on disk, so
// that a model need not guess.
func PathFacts(command record.Command) string {
	if command.Host != "" || !filepath.IsAbs(command.Cwd) {
		return ""
	}
	inOutput := candidates(command.Output)
	slices.Reverse(inOutput) // The error is usually at the end.
	var present, absent []string
	seen := map[string]bool{}
	for _, path := range append(candidates(command.Line), inOutput...) {
		if len(present)+len(absent) == maxPaths || len(seen) == maxChecks {
			break
		}
		if seen[path] {
			continue
		}
		seen[path] = true
		full := resolve(command.Cwd, path)
		switch info, err := os.Stat(full); {
		case err == nil && info.IsDir():
			present = append(present, path+" (a directory)")
		case err == nil:
			present = append(present, path)
		case errors.Is(err, fs.ErrNotExist) && fileName().MatchString(path):
			if _, err := os.Stat(filepath.Dir(full)); err != nil {
				path += " (nor does its directory)"
			}
			absent = append(absent, path)
		}
	}
	return list("Paths that exist", present) + list("Paths that do not exist", absent)
}

func candidates(text string) (paths []string) {
	for _, match := range pathCandidate().FindAllStringSubmatch(text, -1) {
		path := strings.TrimRight(match[1]+match[2], ".")
		if strings.Trim(path, "./") != "" && path[0] != '-' && len(path) < maxPathBytes {
			paths = append(paths, path)
		}
	}
	return paths
}

func resolve(cwd, path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(cwd, path)
}

func list(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "\n## " + title + "\n- " + strings.Join(items, "\n- ") + "\n"
}

// FileNames names enough of a directory's files to show a model what kind of project it holds.
func FileNames(dir string) string {
	const maxFiles = 60
	entries, _ := os.ReadDir(dir) // What was read before an error is still of use.
	var names []string
	for _, entry := range entries[:min(len(entries), maxFiles)] {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}
