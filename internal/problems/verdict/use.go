package verdict

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
)

// Use is a known tool as some words run it. It is for a caller that rewrites those words.
type Use struct {
	Checker string
	Kind    record.ProblemKind
	Program int // the index of the tool's own name, which is not 0 in `python -m pytest`
	Verbs   int // how many of its operands are a subcommand
	// These lists of options are separated by spaces. Those that select by name take a value too.
	Valued, Selecting string
}

// UsesOf returns a use for each checker that a program with its arguments runs.
func UsesOf(args []string) (uses []Use) {
	words := toolWords(args)
	for _, t := range tools {
		at := slices.IndexFunc(t.commands, func(command string) bool {
			_, isIt := afterCommand(words, command)
			return isIt
		})
		if at < 0 {
			continue
		}
		use := Use{Checker: t.checker, Kind: checkerNamed(t.checker).kind, Program: len(args) - len(words)}
		use.Verbs = len(cmdline.SplitArgs(strings.Fields(t.commands[at])[1:], "").Operands)
		for _, option := range t.filters {
			use.Selecting += " " + option.names
		}
		use.Valued = t.valued + use.Selecting + " " + cmdline.GlobalOptions(words[0])
		uses = append(uses, use)
	}
	return uses
}

// IsCheck reports whether a line runs a compiler, a test runner or a linter, and not the program that it builds.
func IsCheck(command record.Command) bool {
	isCheck := func(step cmdline.Step) bool {
		isOfCheck := func(use Use) bool { return use.Kind.IsOfCheck() }
		startsProgram := cmdline.OneOf(step.Program(), "go cargo dotnet") && len(step.Args) > 1 &&
			cmdline.OneOf(step.Args[1], "run r")
		asksOnly := slices.ContainsFunc(step.Args, func(arg string) bool { return cmdline.OneOf(arg, "--help --version") })
		return !startsProgram && !asksOnly && slices.ContainsFunc(UsesOf(step.Args), isOfCheck)
	}
	return slices.ContainsFunc(cmdline.Steps(command), func(step cmdline.Step) bool {
		if isCheck(step) || command.Host != "" {
			return isCheck(step)
		}
		script := ScriptOf(step)
		return slices.ContainsFunc(cmdline.Steps(record.Command{Line: script.Text, Shell: "bash", Cwd: script.Dir}), isCheck)
	})
}
