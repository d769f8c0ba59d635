package shellint

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// Ignores reports whether bash's HISTIGNORE matches a command line, or any one line of it. A pattern
// that cannot be read here matches everything, since the user has asked for something to be left out.
func Ignores(patterns, commandLine string) bool {
	lines := append(strings.Split(commandLine, "\n"), commandLine)
	for _, glob := range splitPatterns(patterns) {
		source, err := pattern.Regexp(glob, pattern.EntireString|pattern.ExtendedOperators)
		if err != nil {
			return true
		}
		compiled, err := regexp.Compile(source)
		if err != nil {
			return true
		}
		if slices.ContainsFunc(lines, compiled.MatchString) {
			return true
		}
	}
	return false
}

// splitPatterns splits at the colons that are neither escaped, nor inside brackets or parentheses.
func splitPatterns(list string) (patterns []string) {
	start, depth := 0, 0
	for at := 0; at < len(list); at++ {
		switch c := list[at]; {
		case c == '\\':
			at++
		case c == '[', c == '(' && strings.Contains(list[at:], ")"):
			depth++
		case c == ']' || c == ')':
			depth = max(0, depth-1)
		case c == ':' && depth == 0:
			patterns = append(patterns, list[start:at])
			start = at + 1
		}
	}
	if start < len(list) {
		patterns = append(patterns, list[start:])
	}
	return patterns
}
