package shellint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// dialect holds the lines with which an agent's commands are run in a shell. Most are formats for
// [fmt.Sprintf], and are given values that are already quoted.
type dialect struct {
	// foreign is set for a language that agents do not write.
	foreign bool
	// quotesAlways is set if a bare word would be run as a command, even as the value of an assignment.
	quotesAlways bool
	// extension ends the name of a file that load reads.
	extension string
	// typesAsIs, if set, reports whether a plain line may be typed, rather than loaded from a file.
	typesAsIs func(line string) bool

	// A shell that leaves one of these empty has the POSIX shell's.
	load          string // runs the file %s in the shell itself
	listVariables string // writes the names of the exported variables to the file %s
	export        string // exports the variable %s with the value %s
	unset         string // removes the variable %[1]s, and is silent if it cannot
	script        func(d Dialect, line, dir string, env map[string]string) string

	// A shell that leaves one of these empty goes without.
	setUp        string // sets options, and traps the signal %s
	subshell     string // runs the script %s in a copy of the shell
	unsetAfterCd string // removes the secrets that a hook of cd exports, except those in the list %s

	// A shell has all of these, which agent.go puts together, or none.
	printExports string // prints NAME=value and a NUL for each exported variable, in a function whose $1 is a free path
	listJobs     string // writes the process groups of its jobs to the file %s
	addHooks     string // has agent.go's functions called before each prompt, and at the exit
}

// Dialect writes the few lines that the agents' runner has to say in a shell's own language.
type Dialect struct {
	dialect
	syntax *Syntax
}

// Dialect returns the writer of the shell's lines for the agents' runner.
func (s *Shell) Dialect() Dialect {
	d := Dialect{dialect: s.dialect, syntax: &s.Syntax}
	d.load = cmp.Or(d.load, posix.dialect.load)
	d.listVariables = cmp.Or(d.listVariables, posix.dialect.listVariables)
	d.export = cmp.Or(d.export, posix.dialect.export)
	d.unset = cmp.Or(d.unset, posix.dialect.unset)
	if d.script == nil {
		d.script = posix.dialect.script
	}
	return d
}

// IsForeign reports whether agents do not write this shell's language, and are better served by bash.
func (d Dialect) IsForeign() bool { return d.foreign }

// TypesAsIs reports whether a line without special characters may be typed at the prompt, where whoever
// watches sees it. Any other goes through [Dialect.Load].
func (d Dialect) TypesAsIs(line string) bool { return d.typesAsIs != nil && d.typesAsIs(line) }

// Extension ends the name of a file for [Dialect.Load].
func (d Dialect) Extension() string { return d.extension }

// Load returns the line that runs a file in the shell itself. It starts with a space, to stay out of a
// person's history.
func (d Dialect) Load(file string) string { return " " + fmt.Sprintf(d.load, d.value(file)) }

// ListVariables returns the line that writes the names of the exported variables to a file.
func (d Dialect) ListVariables(file string) string {
	return fmt.Sprintf(d.listVariables, d.value(file))
}

// Prepare returns the lines that make a new shell fit for an agent, and export the variables in env.
//
// signal is named as `trap` takes it. It will make the shell give up its line, even one that traps or ignores
// Ctrl-C. So a run can be stopped without losing the shell, and with it the agent's variables.
func (d Dialect) Prepare(signal string, env map[string]string) string {
	var script strings.Builder
	if d.setUp != "" {
		fmt.Fprintf(&script, d.setUp, signal)
	}
	return script.String() + d.Export(env)
}

// Export returns the lines that export variables.
func (d Dialect) Export(env map[string]string) string {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintf(&script, d.export+"\n", name, d.value(env[name]))
	}
	return script.String()
}

// Script returns the lines that run a line in dir, if that is set, with variables that are for it alone.
func (d Dialect) Script(line, dir string, env map[string]string) string {
	return d.script(d, line, dir, env)
}

// Isolate makes a script leave the shell's directory and variables alone, if the shell has a way to.
func (d Dialect) Isolate(script string) string {
	if d.subshell == "" {
		return script
	}
	return fmt.Sprintf(d.subshell+"\n", d.value(" "+script))
}

// Unset returns the lines that remove variables. One that is read-only stays, and no error is printed.
func (d Dialect) Unset(names []string) string {
	var script strings.Builder
	for _, name := range names {
		fmt.Fprintf(&script, d.unset+"\n", name)
	}
	return script.String()
}

// UnsetAfterCd returns the lines that remove the secrets which a hook exports in the middle of a line, in a
// shell that runs hooks at the cd itself. The variables in passed are kept.
func (d Dialect) UnsetAfterCd(passed []string) string {
	if d.unsetAfterCd == "" {
		return ""
	}
	return fmt.Sprintf(d.unsetAfterCd, d.value(strings.Join(passed, ",")))
}

// value quotes a text for a place where the shell expects a value.
func (d Dialect) value(text string) string {
	if d.quotesAlways {
		return d.syntax.quote(text)
	}
	return d.syntax.Quote(text)
}
