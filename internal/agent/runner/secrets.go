package runner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy/redact"
	"github.com/termlsp/termlsp/internal/record"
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
	beforeLine []string // The shell had these variables when the agent's latest line began.
	setByAgent []string
}

// loadsVariables matches a line that takes variables from a file or a program on purpose.
var loadsVariables = lazy.Regexp(`(?:^|[\s;&|(])(?:source|\.|eval|export)\s`)

// findLeaked names the withheld variables that the shell has now, and that the agent did not set. It is
// called before each line, and the caller unsets them.
func (s *secretTracker) findLeaked(t *core.Terminal, passed []string, shared *exports) (names []string) {
	s.noteLastCommand(t)
	s.beforeLine = nil
	for _, entry := range t.Status().Variables.Now {
		name, value, _ := strings.Cut(entry, "=")
		isSecret := value != "" && syntax.ValidName(name) && redact.SecretName(name) && Withheld(name, passed)
		if isSecret && !slices.Contains(s.setByAgent, entry) && !shared.has(name, value) {
			names = append(names, name)
		} else {
			s.beforeLine = append(s.beforeLine, entry)
		}
	}
	return names
}

func (s *secretTracker) noteLastCommand(t *core.Terminal) {
	if commands := t.Commands(); len(commands) > 0 {
		s.noteSetByAgent(commands[len(commands)-1], t.Status().Variables.AfterCommand)
	}
}

// noteSetByAgent updates setByAgent after a command. Of the variables that the shell had at its end, the agent's
// are those that this command has set, and those that were the agent's already.
func (s *secretTracker) noteSetByAgent(command record.Command, afterCommand []string) {
	// A cd can run hooks before the line has ended, so what is new after one may not be the agent's.
	deliberate := command.Cwd == command.EndCwd || loadsVariables().MatchString(command.Line)
	var setByAgent []string
	for _, entry := range afterCommand {
		name, _, _ := strings.Cut(entry, "=")
		isNew := !slices.Contains(s.beforeLine, entry)
		setByLine := isNew && (deliberate || strings.Contains(command.Line, name))
		if setByLine || slices.Contains(s.setByAgent, entry) {
			setByAgent = append(setByAgent, entry)
		}
	}
	s.setByAgent = setByAgent
}

// replacesShell reports whether a line only starts another interactive shell in its own shell's place.
func replacesShell(line string) bool {
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return strings.HasPrefix(word, "-") })
	return len(words) == 2 && words[0] == "exec" && (strings.Contains(words[1], "SHELL") || isSystemShell(words[1]))
}
