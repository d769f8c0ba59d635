package runner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy/redact"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/internal/sys/rundir"
)

// Withheld reports whether a variable is kept from agents. passed is run.passEnv.
func Withheld(name string, passed []string) bool {
	if strings.HasPrefix(name, "TERMLSP_") {
		return name != markerVariable && name != rundir.Variable
	}
	return redact.SecretName(name) && !slices.Contains(passed, name)
}

// secretTracker tells the secret-named variables that an agent has set in its shell from those that a hook
// has brought in, as direnv's does after a cd. Both lists hold NAME=value.
type secretTracker struct {
	before     []string // The last line started with these.
	setByAgent []string
}

// loadsVariables matches a line that takes variables from a file or a program on purpose.
var loadsVariables = lazy.Regexp(`(?:^|[\s;&|(])(?:source|\.|eval|export)\s`)

// findLeaked names the withheld variables that the shell has now, and that the agent did not set. It is
// called before each line, and the caller unsets them.
func (s *secretTracker) findLeaked(t *core.Terminal, passed []string) (names []string) {
	variables := t.Status().Variables
	if commands := t.Commands(); len(commands) > 0 {
		last := commands[len(commands)-1]
		// A cd can run hooks before the line has ended, so what is new after one may not be the agent's.
		deliberate := last.Cwd == last.EndCwd || loadsVariables().MatchString(last.Line)
		s.setByAgent = slices.DeleteFunc(slices.Clone(variables.AfterCommand), func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			setByLine := !slices.Contains(s.before, entry) && (deliberate || strings.Contains(last.Line, name))
			return !setByLine && !slices.Contains(s.setByAgent, entry)
		})
	}
	s.before = nil
	for _, entry := range variables.Now {
		name, value, _ := strings.Cut(entry, "=")
		isSecret := value != "" && syntax.ValidName(name) && redact.SecretName(name) && Withheld(name, passed)
		if isSecret && !slices.Contains(s.setByAgent, entry) {
			names = append(names, name)
		} else {
			s.before = append(s.before, entry)
		}
	}
	return names
}

// replacesShell reports whether a line only starts another interactive shell in its own shell's place.
func replacesShell(line string) bool {
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return strings.HasPrefix(word, "-") })
	return len(words) == 2 && words[0] == "exec" && (strings.Contains(words[1], "SHELL") || isTrustedShell(words[1]))
}
