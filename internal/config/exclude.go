package config

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// Excludes reports whether ai.exclude keeps a command from every model. An entry
// is a directory, with all below it, or else an RE2 pattern on the command line.
func (a AI) Excludes(dir, commandLine string) bool {
	return excludes(a.Exclude, dir, commandLine)
}

// Excludes reports whether history.exclude keeps a command off the disk. Its
// entries are like those of [AI.Excludes].
func (h History) Excludes(dir, commandLine string) bool {
	return excludes(h.Exclude, dir, commandLine)
}

func excludes(entries []string, dir, commandLine string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		if isDirectoryPath(entry) {
			return dir != "" && isWithin(dir, entry)
		}
		matched, err := regexp.MatchString(entry, commandLine)
		return matched || err != nil
	})
}

// checkExclusion refuses the entries that would silently match nothing, and
// makes a project's relative directories absolute.
func checkExclusion(entry, projectDir string) (string, error) {
	dir := strings.TrimSpace(entry)
	first := firstElement(dir)
	startsWithDot := dir == "." || strings.HasPrefix(dir, "./") || strings.HasPrefix(dir, "../")
	relative := projectDir != "" && startsWithDot
	switch {
	case first == "$HOME", first == "${HOME}", first == "%USERPROFILE%", isOtherUsersHome(first):
		return "", errNotExpanded
	case len(dir) > 2 && dir[1] == ':' && dir[2] < ' ': // The \t of "C:\temp" has been read as a tab.
		return "", errEscaped
	case !relative && !isDirectoryPath(dir):
		return checkPattern(entry, "")
	}
	for _, everything := range []string{"/**", "/*", `\**`, `\*`} {
		if parent, ok := strings.CutSuffix(dir, everything); ok {
			dir = parent + everything[:1]
		}
	}
	if strings.Contains(dir, "*") {
		return "", errors.New("is a directory, which takes no wildcards: all below it is excluded anyway")
	}
	if relative {
		dir = filepath.Join(projectDir, dir)
	}
	return dir, nil
}

func isDirectoryPath(entry string) bool {
	return strings.HasPrefix(entry, "/") || strings.HasPrefix(entry, "~") || isWindowsPath(entry)
}

// isWindowsPath reports whether a name starts like C:\, C:/ or \\server.
func isWindowsPath(name string) bool {
	if len(name) >= 3 && (name[1:3] == `:\` || name[1:3] == ":/") {
		drive := name[0]
		return 'a' <= drive && drive <= 'z' || 'A' <= drive && drive <= 'Z'
	}
	return strings.HasPrefix(name, `\\`)
}

// isWithin reports whether dir is root or below it, as written or with links followed.
func isWithin(dir, root string) bool {
	if rest, ok := strings.CutPrefix(root, "~"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return true // The home could be anywhere, and excluding too much is the safe mistake.
		}
		root = filepath.Join(home, rest)
	}
	roots := pathForms(root)
	return slices.ContainsFunc(pathForms(dir), func(dir string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(dir, root) })
	})
}

// pathForms returns a directory's path as written and with links followed, in a form that can be compared.
// Each ends in a slash, so that /a/b/ is no prefix of /a/bc/.
func pathForms(dir string) []string {
	forms := []string{dir}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		forms = append(forms, target)
	}
	for i, form := range forms {
		if isWindowsPath(form) || runtime.GOOS == "windows" {
			form = strings.ToLower(strings.ReplaceAll(form, `\`, "/"))
		} else if runtime.GOOS == "darwin" {
			form = strings.ToLower(form)
		}
		forms[i] = strings.TrimSuffix(path.Clean(form), "/") + "/"
	}
	return forms
}
