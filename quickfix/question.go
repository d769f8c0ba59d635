package quickfix

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
	"github.com/termlsp/termlsp/quickfix/internal/prose"
	"github.com/termlsp/termlsp/shellint"
)

// IsQuestion reports whether a line is a sentence for a model. In doubt it is not: a line that
// runs and fails can still be helped, but one that was sent cannot be taken back.
func (e *Engine) IsQuestion(line, shell, cwd string, facts TerminalFacts) bool {
	line = strings.TrimSpace(line)
	grade := prose.Judge(line)
	if grade == prose.None || pastedPrompt().MatchString(line) || cmdline.HasShellSyntax(line) {
		return false
	}
	env := newEnvironment(&e.index, record.Command{Line: line, Shell: shell, Cwd: cwd}, facts)
	fields := append(strings.Fields(line), "")
	first := fields[0]
	second := fields[1]
	switch {
	case shellint.IsKeyword(first):
		return !env.startsCommand(second) && !blockStart().MatchString(line)
	case env.startsCommand(first), slices.Contains(words().TakeSentences, first):
		return false
	case hasSubcommand(first, second), !prose.IsWord(first) && slices.Contains(words().Subcommands, second):
		return false
	case isKnownProgram(first):
		return grade == prose.Certain
	}
	return !env.isMistypedCommand(first, second, grade)
}

var (
	// blockStart matches a line after which the shell would go on reading.
	blockStart = lazy.Regexp(`^(?:for|foreach|select) \w+ in\b|^case \S+ in\b|^(?:function|switch) \S+$|` +
		`^\w+ [($"\[!]|[;{]\s*(?:do|then)?$`)
	assignment = lazy.Regexp(`^[\w:]+(?:\[.*\])?\+?=`)
	cmdlet     = lazy.Regexp(`^[A-Z][a-z]+(?:To|From)?-[A-Z]\w+$`)
)

// startsCommand reports whether a line's first field is something that the shell knows what to do with.
func (e *environment) startsCommand(field string) bool {
	if end := strings.IndexAny(field, ";|&<>()"); end > 0 {
		field = field[:end]
	}
	if strings.ContainsAny(field, `/\~$`) || assignment().MatchString(field) || e.installed(field) {
		return true
	}
	if e.shell.HasCmdlets {
		inAnyCase := func(name string) bool { return strings.EqualFold(name, field) }
		return cmdlet().MatchString(field) || slices.ContainsFunc(e.shellCommands(), inAnyCase)
	}
	// Some shells enter a directory that is named alone.
	return field != "" && e.command.Cwd != "" && inventory.IsDir(e.command.Cwd+"/"+field)
}

func isKnownProgram(name string) bool {
	return slices.Contains(words().Common, name) || slices.Contains(words().OftenMissing, name) ||
		grammar.Find(name) != nil
}

func hasSubcommand(program, word string) bool {
	tool := grammar.Find(program)
	return tool != nil && slices.Contains(tool.Commands, word)
}

// isMistypedCommand reports whether a sentence's first word is better read as a typo for a familiar program.
func (e *environment) isMistypedCommand(first, second string, grade prose.Grade) bool {
	familiar := slices.Concat(words().Common, e.Names.Aliases, e.usedPrograms())
	matches := typoMatches(first, familiar, maxOneTypoCost)
	if slices.ContainsFunc(matches, func(m match) bool { return hasSubcommand(m.text, second) }) {
		return !prose.IsWord(second) || grade < prose.Certain
	}
	if len(matches) == 0 || prose.IsWord(first) {
		return false
	}
	meant := matches[0]
	switch {
	case slices.Contains(words().TakeSentences, meant.text):
		return true
	case strings.EqualFold(strings.TrimSuffix(first, "s"), meant.text):
		return false // These are sentences such as "Find the logs" and "tests are failing".
	case meant.cost <= maxSwapCost:
		return true
	}
	return grade < prose.Certain && len(first) >= minUnfamiliarLength
}

// Runnable reports whether a command's shell has a use for a name at the start of a line: a keyword,
// a builtin, an alias, a function, a program, or a file or directory beside it.
func Runnable(name string, command record.Command, names record.Names) bool {
	if shellint.IsReserved(name) {
		return true
	}
	env := newEnvironment(nil, command, TerminalFacts{Names: names})
	name = strings.TrimPrefix(name, env.shell.ProgramPrefix())
	if env.onOtherHost() {
		return slices.Contains(env.shellCommands(), name)
	}
	return env.installed(name) || inventory.Exists(filepath.Join(command.Cwd, name))
}
