package shellint

import (
	"regexp"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// Departures tells how a shell differs that does not read even simple POSIX lines. Its builtins have the names of
// programs such as ls and find, but other arguments. CallOperator before such a name runs the program.
type Departures struct {
	// misread matches the POSIX operators and expansions that the shell refuses, or takes for something else.
	misread func() *regexp.Regexp

	// SharedFlags has the builtins that do what the program of their name does, each with the flags that mean the same
	// to both, apart by white space.
	SharedFlags map[string]string
	// NeedlessFlags has, for a builtin, the program's flag that it refuses because it always acts so.
	NeedlessFlags map[string]string

	// ParseError is in the message, in lower case, for a line of which nothing has run.
	ParseError string
	// RefusalPattern is a regular expression for such a message about a builtin's arguments. A group has its name.
	RefusalPattern string
}

// ProgramPrefix returns what stands before a name to run the program in place of the builtin, or "".
func (s *Shell) ProgramPrefix() string {
	if s.Departures == nil {
		return ""
	}
	return s.CallOperator
}

// quotedText matches what stands in quotes, and which no shell expands.
var quotedText = lazy.Regexp(`'[^']*'|"[^"$\\\x60]*"`)

// Misreadings counts the signs in a POSIX line that the shell would refuse, or take for something else.
func (s *Shell) Misreadings(line string) int {
	if s.Departures == nil {
		return 0
	}
	return len(s.Departures.misread().FindAllString(quotedText().ReplaceAllString(line, ""), -1))
}
