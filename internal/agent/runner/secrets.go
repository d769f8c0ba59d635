package runner

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy/redact"
	"github.com/termlsp/termlsp/internal/sys/rundir"
)

// Withheld reports whether a variable is kept from agents. passed is run.passEnv.
func Withheld(name string, passed []string) bool {
	if strings.HasPrefix(name, "TERMLSP_") {
		return name != markerVariable && name != rundir.Variable
	}
	return redact.SecretName(name) && !slices.Contains(passed, name)
}

// ledger tells the secret-named variables that an agent has set in its shell from those that a hook
// has brought in, as direnv's does after a cd. Both lists hold NAME=value.
type ledger struct {
	before []string // what the last line started with
	own    []string
}

// loadsVariables matches a line that takes variables from a file or a program on purpose.
var loadsVariables = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s;&|(])(?:source|\.|eval|export)\s`)
})

// intruders lists the withheld variables that the shell has now, and that the agent did not set.
func (l *ledger) intruders(t *core.Terminal, passed []string) (names []string) {
	variables := t.Status().Variables
	if commands := t.Commands(); len(commands) > 0 {
		last := commands[len(commands)-1]
		// A cd can run hooks before the line has ended.
		deliberate := last.Cwd == last.EndCwd || loadsVariables().MatchString(last.Line)
		l.own = slices.DeleteFunc(slices.Clone(variables.AfterCommand), func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			isNew := !slices.Contains(l.before, entry) && (deliberate || strings.Contains(last.Line, name))
			return !isNew && !slices.Contains(l.own, entry)
		})
	}
	l.before = nil
	for _, entry := range variables.Now {
		name, value, _ := strings.Cut(entry, "=")
		if value != "" && syntax.ValidName(name) && redact.SecretName(name) && Withheld(name, passed) && !slices.Contains(l.own, entry) {
			names = append(names, name)
		} else {
			l.before = append(l.before, entry)
		}
	}
	return names
}

// replacesShell reports whether a line only starts another interactive shell in its own shell's place.
func replacesShell(line string) bool {
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return strings.HasPrefix(word, "-") })
	return len(words) == 2 && words[0] == "exec" && (strings.Contains(words[1], "SHELL") || isShell(words[1]))
}
