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
		if namesDirectory(entry) {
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
	first := firstPart(dir)
	relative := projectDir != "" && (dir == "." || strings.HasPrefix(dir, "./") || strings.HasPrefix(dir, "../"))
	switch {
	case first == "$HOME", first == "${HOME}", first == "%USERPROFILE%", isOthersHome(first):
		return "", errNotExpanded
	case len(dir) > 2 && dir[1] == ':' && dir[2] < ' ': // "C:\temp"
		return "", errEscaped
	case !relative && !namesDirectory(dir):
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

func namesDirectory(entry string) bool {
	return strings.HasPrefix(entry, "/") || strings.HasPrefix(entry, "~") || isWindowsPath(entry)
}

func isWindowsPath(name string) bool {
	hasDrive := len(name) >= 3 && name[0]|0x20 >= 'a' && name[0]|0x20 <= 'z' && name[1] == ':' && (name[2] == '\\' || name[2] == '/')
	return hasDrive || strings.HasPrefix(name, `\\`)
}

// isWithin reports whether dir is root or below it, as written or with links followed.
func isWithin(dir, root string) bool {
	if rest, ok := strings.CutPrefix(root, "~"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return true // it could be anywhere
		}
		root = filepath.Join(home, rest)
	}
	roots := pathForms(root)
	return slices.ContainsFunc(pathForms(dir), func(dir string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(dir, root) })
	})
}

// pathForms gives a directory's names in comparable form. Each ends in a
// slash, so that a prefix is always made of whole parts.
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
