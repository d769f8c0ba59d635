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

// checks returns the rule that a `check` tag names, or nil.
func checks(name string) check {
	switch name {
	case "url":
		return checkURL
	case "credential":
		return checkCredential
	case "exclusion":
		return checkExclusion
	case "pattern":
		return checkPattern
	case "location":
		return checkLocationPattern
	case "line":
		return checkLine
	case "command":
		return checkCommand
	case "urlTemplate":
		return checkURLTemplate
	case "path":
		return checkPath
	case "localPath":
		return checkLocalPath
	case "fixKey":
		return checkFixKey
	case "program":
		return func(text, _ string) (string, error) { return checkProgram(text) }
	case "loopback":
		return checkLoopback
	case "origin":
		return checkOrigin
	}
	return nil
}

func checkURL(text, _ string) (string, error) {
	text = strings.TrimSpace(text)
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("must be a URL that starts with http:// or https://")
	}
	return text, nil
}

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

// errEscaped is for what TOML and JSON make of "\b" or "C:\temp": valid, but never what was meant.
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

// checkCommand catches what a web page puts between words, and a shell would take as part of one.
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
	if err == nil && scheme != "http" && scheme != "https" && !strings.HasPrefix(text, "${") {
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
	if first := firstPart(name); strings.HasPrefix(first, "$") || strings.HasPrefix(first, "%") || isOthersHome(first) {
		return "", errNotExpanded
	}
	return expandHome(name)
}

var errNotExpanded = errors.New("is not expanded: start it with ~/ or write the whole path")

func firstPart(name string) string {
	first, _, _ := strings.Cut(strings.ReplaceAll(name, `\`, "/"), "/")
	return first
}

func isOthersHome(part string) bool { return part != "~" && strings.HasPrefix(part, "~") }

func expandHome(name string) (string, error) {
	if firstPart(name) != "~" {
		return name, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("starts with ~, but the home directory is unknown")
	}
	return filepath.Join(home, name[1:]), nil
}

// checkProgram refuses a relative path, which would run a file of whatever directory the shell is in.
func checkProgram(name string) (string, error) {
	name, err := checkLocalPath(name, "")
	if err == nil && (name == "" || strings.ContainsAny(name, `/\`) && !namesDirectory(name)) {
		return "", errors.New("must start with a name on PATH, a whole path, or one that starts with ~/")
	}
	return name, err
}
