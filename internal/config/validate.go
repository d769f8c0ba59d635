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

// checkLocationPattern requires the groups file and line. It refuses unknown names too, since a group
// named `col` would silently lose the column.
func checkLocationPattern(pattern, _ string) (string, error) {
	if _, err := checkPattern(pattern, ""); err != nil {
		return "", err
	}
	known := []string{"file", "line", "column", "severity", "message", "code"}
	groups := groupsOf(pattern)
	for i, name := range groups {
		if name != "" && !slices.Contains(known, name) {
			return "", fmt.Errorf("the name of group %d must be one of %s", i+1, strings.Join(known, ", "))
		}
	}
	for _, name := range []string{"file", "line"} {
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
	templates := map[string]string{"command": r.Command, "url": r.URL, "description": r.Description}
	for _, name := range []string{"command", "url", "description"} {
		if err := checkTemplate(templates[name], groups); err != nil {
			return name, err
		}
	}
	return "", nil
}

// checkTemplate names a bad reference by its place, since no problem quotes a value.
func checkTemplate(template string, groups []string) error {
	var names []string
	_, closed := ExpandTemplate(template, func(name string) string {
		names = append(names, name)
		return ""
	})
	if !closed {
		return errors.New("has a ${ with no }; write $${ for a literal ${")
	}
	for i, name := range names {
		switch count := countMeanings(name, groups); {
		case count == 0:
			return fmt.Errorf("its ${…} number %d names no group (the matchers have %d); write $${ for a literal ${",
				i+1, len(groups))
		case count > 1:
			return fmt.Errorf("its ${…} number %d could mean two things; rename the group", i+1)
		}
	}
	return nil
}

// countMeanings counts what a template's ${name} could stand for: the command line, or a group by number or name.
func countMeanings(name string, groups []string) (count int) {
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
