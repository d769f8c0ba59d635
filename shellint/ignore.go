package shellint

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// Ignores reports whether bash's HISTIGNORE matches a command line, or one of the lines that were pasted
// as it. A pattern that cannot be read here matches everything, since the user wants something left out.
func Ignores(patterns, commandLine string) bool {
	lines := []string{commandLine}
	for line := range strings.SplitSeq(commandLine, "\n") {
		lines = append(lines, line)
		if strings.Contains(line, "<<") { // The other lines are a here-document's text.
			break
		}
	}
	return slices.ContainsFunc(splitPatterns(patterns), func(glob string) bool {
		return slices.ContainsFunc(lines, matcher(glob))
	})
}

// matcher returns the test for one pattern.
func matcher(glob string) func(line string) bool {
	// A regular expression cannot negate, so a pattern that is all one !(...) is turned round here.
	if inner, negated := strings.CutPrefix(glob, "!("); negated && strings.Index(inner, ")") == len(inner)-1 {
		matches := matcher("@(" + inner)
		return func(line string) bool { return !matches(line) }
	}
	source, err := pattern.Regexp(glob, pattern.EntireString|pattern.ExtendedOperators)
	if err != nil {
		return func(string) bool { return true }
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		return func(string) bool { return true }
	}
	return compiled.MatchString
}

// splitPatterns splits at the colons that are neither escaped, nor inside brackets or parentheses.
func splitPatterns(list string) (patterns []string) {
	var start, depth int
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
