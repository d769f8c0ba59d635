// Package rule holds the fixes that are not built in. A [Matcher] chooses the commands that a plugin's
// provider or a user's rule is for, and a [Rule] fills in the user's template. Start reading at Matcher.
package rule

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// MaxLength is how many lines of output a matcher may search. It bounds the work that each rule adds to a command.
const MaxLength = 40

// Matcher chooses commands. A nil pattern matches all.
type Matcher struct {
	CommandLine *regexp.Regexp
	Exit        string // "error", "success" or "any"
	Output      *regexp.Regexp
	FromTop     bool // Offset and Length count from the first line, not from the last.
	Offset      int
	Length      int
}

// Match is what a Matcher found: for each pattern, the whole match and then its groups.
type Match struct {
	CommandLine []string
	Output      []string
	OutputLines []string // the lines that were searched

	matcher Matcher
}

// Match tests a finished command. The output's pattern may span the lines that it is given.
func (m Matcher) Match(command record.Command) (match Match, found bool) {
	if !m.matchesExit(command) {
		return match, false
	}
	match = Match{CommandLine: []string{command.Line}, matcher: m}
	if m.CommandLine != nil {
		match.CommandLine = m.CommandLine.FindStringSubmatch(command.Line)
		if match.CommandLine == nil {
			return match, false
		}
	}
	if m.Output == nil {
		return match, true
	}
	lines := strings.Split(command.Output, "\n")
	skip := min(m.Offset, len(lines))
	count := min(m.Length, len(lines)-skip)
	if !m.FromTop {
		skip = len(lines) - skip - count
	}
	match.OutputLines = lines[skip : skip+count]
	for _, text := range append(slices.Clone(match.OutputLines), strings.Join(match.OutputLines, "\n")) {
		match.Output = m.Output.FindStringSubmatch(text)
		if match.Output != nil {
			return match, count > 0
		}
	}
	return match, false
}

func (m Matcher) matchesExit(command record.Command) bool {
	switch {
	case m.Exit == "any":
		return true
	case command.ExitCode == nil:
		return false
	case m.Exit == "success":
		return !command.Failed()
	}
	return command.Failed()
}

// Group returns what a group matched, and whether that was in the output. Numbers count the
// command line's groups and then the output's.
func (m Match) Group(name string) (text string, printed bool) {
	groups := m.CommandLine[1:]
	var names []string
	for _, pattern := range []*regexp.Regexp{m.matcher.CommandLine, m.matcher.Output} {
		if pattern != nil {
			names = append(names, pattern.SubexpNames()[1:]...)
		}
	}
	typed := len(groups)
	groups = slices.Concat(groups, m.Output[min(1, len(m.Output)):])
	for i, group := range groups {
		if name == names[i] || name == strconv.Itoa(i+1) {
			return group, i >= typed
		}
	}
	return "", false
}
