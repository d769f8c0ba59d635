package privacy

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/shellint"
)

// A line can start any shell, and not every terminal says which one it runs. So the patterns in this
// file are those of all shells together.

// ofAnyShell returns a regular expression that matches what the chosen pattern of any shell matches.
func ofAnyShell(choose func(*shellint.Shell) string) string {
	var patterns []string
	for _, shell := range shellint.All() {
		if pattern := choose(shell); pattern != "" {
			patterns = append(patterns, pattern)
		}
	}
	return "(?:" + strings.Join(patterns, "|") + ")"
}

// shellError matches the first line of an error that a shell itself prints.
var shellError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(ofAnyShell(func(s *shellint.Shell) string { return s.ErrorPattern }))
})

// listsCommands matches a line that prints earlier lines, or what a model has said about one.
var listsCommands = sync.OnceValue(func() *regexp.Regexp {
	const termlsp = `\btermlsp(?:\.exe)?['"]?\s+(?:fix|history|explain|errors)\b`
	const atuin = `atuin\s+(?:history|search)`
	builtins := ofAnyShell(func(s *shellint.Shell) string { return s.History.ListPattern })
	commands := `(?:^|[;&|(]\s*)(?:builtin\s+)?(?:` + builtins + "|" + atuin + `)(?:$|[\s;|)])`
	files := ofAnyShell(func(s *shellint.Shell) string { return s.History.FilePattern })
	return regexp.MustCompile(termlsp + "|" + commands + "|" + files)
})

// opensShell matches a line that only opens another shell. All that is typed in one that sends no marks is
// this line's output, in which a private line cannot be told from any other.
var opensShell = sync.OnceValue(func() *regexp.Regexp {
	names := ofAnyShell(func(s *shellint.Shell) string { return strings.Join(s.Names(), "|") })
	return regexp.MustCompile(`^(?:\S*/)?(?:` + names + `|\$SHELL)(?:\s+(?:-[il]+|--login|--norc))*\s*$`)
})

// opensPrivateShell matches a line that starts a shell which keeps no history.
var opensPrivateShell = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(ofAnyShell(func(s *shellint.Shell) string { return s.History.PrivateLaunchPattern }))
})

// mode is a way to stop a shell's history, with the statements that begin and end it.
type mode struct{ begin, end *regexp.Regexp }

var allModes = sync.OnceValue(func() []mode {
	statement := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[;&|\n])\s*(?:export\s+)?(?:` + pattern + `)\s*(?:$|[;&|\n#])`)
	}
	var modes []mode
	for _, shell := range shellint.All() {
		for _, m := range shell.History.PrivateModes {
			modes = append(modes, mode{begin: statement(m.Begin), end: statement(m.End)})
		}
	}
	return modes
})

// Modes is the set of private modes that a shell's lines have begun and not ended, with one bit for each.
type Modes uint64

// After returns the modes once a line has run.
func (m Modes) After(line string) Modes {
	if !mentionsHistory(line) {
		return m
	}
	for i, mode := range allModes() {
		switch {
		case mode.begin.MatchString(line):
			m |= 1 << i
		case mode.end.MatchString(line):
			m &^= 1 << i
		}
	}
	return m
}

// BeginsPrivateMode reports whether a line is private by its words, before any shell has said so. It
// may go on to print and to exit, or start a private shell, all of whose text is this line's output.
func BeginsPrivateMode(line string) bool {
	return Modes(0).After(line) != 0 || mentionsHistory(line) && opensPrivateShell().MatchString(line)
}

// mentionsHistory is a cheap first test, which spares most lines the compiling of any pattern.
func mentionsHistory(line string) bool {
	line = strings.ToLower(line)
	isInLine := func(clue string) bool { return strings.Contains(line, clue) }
	return slices.ContainsFunc(shellint.All(), func(s *shellint.Shell) bool {
		return slices.ContainsFunc(s.History.Clues, isInLine)
	})
}
