package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var errRequired = errors.New("is required")

func (p DiagnosticPattern) validate() (string, error) {
	if p.Pattern == "" {
		return "pattern", errRequired
	}
	return "", nil
}

// checkLocationPattern refuses unknown group names too: `col` would silently lose the column.
func checkLocationPattern(pattern, _ string) (string, error) {
	if _, err := checkPattern(pattern, ""); err != nil {
		return "", err
	}
	known, groups := []string{"file", "line", "column", "severity", "message", "code"}, groupsOf(pattern)
	for i, name := range groups {
		if name != "" && !slices.Contains(known, name) {
			return "", fmt.Errorf("the name of group %d must be one of %s", i+1, strings.Join(known, ", "))
		}
	}
	for _, name := range known[:2] {
		if !slices.Contains(groups, name) {
			return "", fmt.Errorf("needs a group named %s, written (?P<%[1]s>…)", name)
		}
	}
	return pattern, nil
}

// groupsOf names a valid pattern's groups in order, with "" for those that have no name.
func groupsOf(pattern string) []string {
	return slices.Clone(regexp.MustCompile(pattern).SubexpNames()[1:])
}

func (m PathMap) validate() (string, error) {
	switch {
	case m.From == "":
		return "from", errRequired
	case m.To == "":
		return "to", errRequired
	}
	return "", nil
}

func (w Webhook) validate() (string, error) {
	switch {
	case w.Name == "":
		return "name", errRequired
	case w.URL == "":
		return "url", errRequired
	}
	return "", nil
}

func (c Classifier) validate() (string, error) {
	switch hasProgram := len(c.Program) > 0; {
	case hasProgram == (c.Pattern != ""), hasProgram && c.Kind != "":
		return "", errors.New("needs either a pattern and a kind, or a program")
	case !hasProgram && c.Kind == "":
		return "kind", errors.New("is required with a pattern: command or prompt")
	}
	return "", nil
}

func (r FixRule) validate() (string, error) {
	switch {
	case r.CommandLineMatcher == "" && r.LineMatcher == "":
		return "", errors.New("needs commandLineMatcher, lineMatcher or both")
	case (r.Command == "") == (r.URL == ""):
		return "", errors.New("needs exactly one of command and url")
	}
	groups := append(groupsOf(r.CommandLineMatcher), groupsOf(r.LineMatcher)...)
	for _, field := range [][2]string{{"command", r.Command}, {"url", r.URL}, {"description", r.Description}} {
		if err := checkTemplate(field[1], groups); err != nil {
			return field[0], err
		}
	}
	return "", nil
}

// checkTemplate names a bad reference by its place, since no problem quotes a value.
func checkTemplate(template string, groups []string) error {
	var names []string
	if _, closed := ExpandTemplate(template, func(name string) string {
		names = append(names, name)
		return ""
	}); !closed {
		return errors.New("has a ${ with no }; write $${ for a literal ${")
	}
	for i, name := range names {
		switch count := meanings(name, groups); {
		case count == 0:
			return fmt.Errorf("its ${…} number %d names no group (the matchers have %d); write $${ for a literal ${", i+1, len(groups))
		case count > 1:
			return fmt.Errorf("its ${…} number %d could mean two things; rename the group", i+1)
		}
	}
	return nil
}

// meanings counts what a template's ${name} could stand for.
func meanings(name string, groups []string) (count int) {
	if name == "command" {
		count++
	}
	for i, group := range groups {
		if name == strconv.Itoa(i+1) || name == group && name != "" {
			count++
		}
	}
	return count
}
