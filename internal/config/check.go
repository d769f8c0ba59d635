package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
)

// A check validates a string and returns it in the form to store.
// projectDir is the directory of a project's file, and empty for other layers.
type check func(text, projectDir string) (string, error)

// checks holds the rules that a `check` tag can name.
var checks = map[string]check{
	"command":     checkCommand,
	"credential":  checkCredential,
	"exclusion":   checkExclusion,
	"fixKey":      checkFixKey,
	"ignored":     checkIgnored,
	"line":        checkLine,
	"localPath":   checkLocalPath,
	"location":    checkLocationPattern,
	"loopback":    checkLoopback,
	"origin":      checkOrigin,
	"path":        checkPath,
	"pattern":     checkPattern,
	"program":     checkProgram,
	"url":         checkURL,
	"urlTemplate": checkURLTemplate,
}

func checkURL(text, _ string) (string, error) {
	text = strings.TrimSpace(text)
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || !isWebScheme(u.Scheme) {
		return "", errors.New("must be a URL that starts with http:// or https://")
	}
	return text, nil
}

func isWebScheme(scheme string) bool { return scheme == "http" || scheme == "https" }

func checkCredential(text, _ string) (string, error) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "$") {
		return "", errors.New("must be the key itself: variables are not expanded")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("must be one line of plain ASCII; copy the key again")
	}
	return text, nil
}

// errEscaped is for a string such as "\b" or "C:\temp". TOML and JSON read its backslash as the start of an
// escape, which is valid but never what was meant.
var errEscaped = errors.New("holds a control character: put it in 'single quotes', or double each backslash")

// checkPattern keeps the spaces around a pattern, which are part of it.
func checkPattern(pattern, _ string) (string, error) {
	if strings.Contains(pattern, "\b") {
		return "", errEscaped
	}
	_, err := regexp.Compile(pattern)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return "", fmt.Errorf("is not a valid RE2 pattern: %s", bad.Code)
	}
	return pattern, err
}

func checkLine(text, _ string) (string, error) {
	text = strings.TrimSpace(text)
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New("must be one line, with no control characters")
	}
	return text, nil
}

// checkCommand refuses the non-breaking spaces that come with a command copied from a web page.
// A shell would take one for part of a word.
func checkCommand(text, _ string) (string, error) {
	text, err := checkLine(text, "")
	if err == nil && strings.ContainsAny(text, oddSpaces) {
		return "", errors.New("holds a non-breaking or invisible space: type it again")
	}
	return text, err
}

func checkURLTemplate(text, _ string) (string, error) {
	text, err := checkLine(text, "")
	scheme, _, _ := strings.Cut(strings.ToLower(text), "://")
	if err == nil && !isWebScheme(scheme) && !strings.HasPrefix(text, "${") {
		return "", errors.New("must start with http://, https:// or a group such as ${1}")
	}
	return text, err
}

func checkPath(name, _ string) (string, error) {
	name = strings.TrimSpace(name)
	if strings.ContainsFunc(name, unicode.IsControl) {
		return "", errEscaped
	}
	return name, nil
}

func checkLocalPath(name, _ string) (string, error) {
	name, err := checkPath(name, "")
	if err != nil {
		return "", err
	}
	first := firstElement(name)
	if strings.HasPrefix(first, "$") || strings.HasPrefix(first, "%") || isOtherUsersHome(first) {
		return "", errNotExpanded
	}
	return expandHome(name)
}

var errNotExpanded = errors.New("is not expanded: start it with ~/ or write the whole path")

func firstElement(name string) string {
	first, _, _ := strings.Cut(strings.ReplaceAll(name, `\`, "/"), "/")
	return first
}

// isOtherUsersHome reports whether the first element of a path is like ~alice.
func isOtherUsersHome(part string) bool { return part != "~" && strings.HasPrefix(part, "~") }

func expandHome(name string) (string, error) {
	if firstElement(name) != "~" {
		return name, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("starts with ~, but the home directory is unknown")
	}
	return filepath.Join(home, name[1:]), nil
}

// checkProgram refuses a relative path, which would run a file of whatever directory the shell is in.
func checkProgram(name, _ string) (string, error) {
	name, err := checkLocalPath(name, "")
	if err != nil {
		return "", err
	}
	isRelative := strings.ContainsAny(name, `/\`) && !isDirectoryPath(name)
	if name == "" || isRelative {
		return "", errors.New("must start with a name on PATH, a whole path, or one that starts with ~/")
	}
	return name, nil
}
