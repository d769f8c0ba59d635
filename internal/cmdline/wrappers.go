package cmdline

import (
	_ "embed"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Reach is how far from the shell a wrapper runs its command. Each includes those before it.
type Reach int

// The reaches, nearest first.
const (
	SameShell   Reach = iota // a builtin such as command
	SameMachine              // a program such as sudo, which finds its command on PATH
	InPackage                // a runner such as npx, which finds its command in a package
	Remote                   // another machine, container or root, as with ssh
)

// Wrapper is a program that runs the command in its arguments.
type Wrapper struct {
	Program  string
	Verbs    []string // the subcommand that wraps, as in `uv run`
	Effect   string   // what the wrapper itself does: "read", "change", "install" or "escalate"
	Reach    Reach
	Operands int  // how many come before the command, as the duration of timeout does
	Joins    bool // The command's words are joined and given to a shell.

	// These lists of options are separated by spaces.
	Valued  string // all that take a value
	Dirs    string // those that name the command's directory
	Outputs string // those that name a file to write
	Inputs  string // those that name a file to read
}

// Wrapped is a wrapper as one call uses it.
type Wrapped struct {
	*Wrapper
	Args    []string // all that follow its verbs
	Command []string // the end of Args, with any assignments, as in `A=1 make`; it may be empty
}

// FindWrapper reports whether a program, named without its directory, is a wrapper with these arguments.
func FindWrapper(program string, args []string) (Wrapped, bool) {
	for _, wrapper := range table().byProgram[program] {
		if own, ok := wrapper.afterVerbs(args); ok {
			return Wrapped{Wrapper: wrapper, Args: own, Command: wrapper.command(own)}, true
		}
	}
	return Wrapped{}, false
}

func (w *Wrapper) afterVerbs(args []string) ([]string, bool) {
	for _, verb := range w.Verbs {
		args = SplitLeading(args, GlobalOptions(w.Program)).Operands
		if len(args) == 0 || args[0] != verb {
			return nil, false
		}
		args = args[1:]
	}
	return args, true
}

func (w *Wrapper) command(args []string) []string {
	words := SplitLeading(args, w.Valued).Operands
	for i := 0; i < w.Operands && len(words) > 0; i++ {
		words = SplitLeading(words[1:], w.Valued).Operands
	}
	return words
}

// Unwrap returns the end of words that starts at the program which does the work: `make test` for
// `CC=gcc sudo -u ci timeout 5 make test`. It stops at a wrapper that reaches further than limit,
// or that has no command, so the result is empty only if words is.
func Unwrap(words []string, limit Reach) []string {
	words = skipAssignments(words)
	for {
		inner := unwrapOnce(words, limit)
		if inner == nil {
			return words
		}
		words = inner
	}
}

// unwrapOnce returns the command of the wrapper that words start with, or nil.
func unwrapOnce(words []string, limit Reach) []string {
	if len(words) < 2 {
		return nil
	}
	if words[0] == "command" && OneOf(words[1], "-v -V") {
		return nil // It only looks the name up.
	}
	wrapped, ok := FindWrapper(path.Base(words[0]), words[1:])
	if !ok || wrapped.Reach > limit || len(wrapped.Command) == 0 {
		return nil
	}
	inner := skipAssignments(wrapped.Command)
	if IsAssignment(inner[0]) {
		return nil
	}
	return inner
}

// skipAssignments drops the assignments that words start with, but never the last word.
func skipAssignments(words []string) []string {
	for len(words) > 1 && IsAssignment(words[0]) {
		words = words[1:]
	}
	return words
}

// IsAssignment reports whether a word has the form NAME=value.
func IsAssignment(word string) bool { return strings.Index(word, "=") > 0 && word[0] != '-' }

// Wrappers returns the whole table, which the caller must not change.
func Wrappers() []*Wrapper { return table().all }

// WrapperNames returns the programs of the table, sorted.
func WrapperNames() []string { return slices.Sorted(maps.Keys(table().byProgram)) }

// IsWrapper reports whether a program wraps a command with some arguments or other.
func IsWrapper(program string) bool { return table().byProgram[program] != nil }

// GlobalOptions lists the options with a value that may come before a program's subcommand.
func GlobalOptions(program string) string { return table().globalOptions[program] }

//go:embed wrappers.txt
var tableText string

// wrapperTable is wrappers.txt, parsed. That file explains its own form.
type wrapperTable struct {
	all           []*Wrapper
	byProgram     map[string][]*Wrapper
	globalOptions map[string]string
}

var table = sync.OnceValue(func() *wrapperTable {
	t := &wrapperTable{byProgram: map[string][]*Wrapper{}, globalOptions: map[string]string{}}
	section := ""
	for line := range strings.Lines(tableText) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			section = strings.Trim(line, "[]")
		default:
			t.add(section, line)
		}
	}
	return t
})

func (t *wrapperTable) add(section, line string) {
	command, details, _ := strings.Cut(line, ":")
	words := strings.Fields(command)
	shared := Wrapper{Verbs: words[1:], Effect: section, Reach: SameMachine}
	for detail := range strings.FieldsSeq(details) {
		shared.addDetail(detail)
	}
	for program := range strings.SplitSeq(words[0], ",") {
		if section == "global-options" {
			t.globalOptions[program] = shared.Valued
			continue
		}
		wrapper := shared
		wrapper.Program = program
		t.all = append(t.all, &wrapper)
		t.byProgram[program] = append(t.byProgram[program], &wrapper)
	}
}

// addDetail panics on a mistake in the table, which any test then shows.
func (w *Wrapper) addDetail(detail string) {
	name, kind, _ := strings.Cut(detail, "=")
	if IsOption(name) {
		w.Valued += " " + name
	}
	switch {
	case IsOption(detail) && kind == "":
	case kind == "dir":
		w.Dirs += " " + name
	case kind == "output":
		w.Outputs += " " + name
	case kind == "input":
		w.Inputs += " " + name
	case detail == "shell":
		w.Joins = true
	case detail == "builtin":
		w.Reach = SameShell
	case detail == "package":
		w.Reach = InPackage
	case detail == "remote":
		w.Reach = Remote
	default:
		count, err := strconv.Atoi(detail)
		if err != nil {
			panic("cmdline: no such detail of a wrapper: " + detail)
		}
		w.Operands = count
	}
}
