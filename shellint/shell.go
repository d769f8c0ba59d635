// Package shellint holds what termlsp knows about shells.
//
// Each shell is one [Shell] value in a file of its own, such as bash.go, and [Find] looks it up by name.
// Other packages ask that value, so that they need not test a shell's name. Start reading there.
//
// A shell's script, in the scripts directory, makes it mark its prompts and commands with escape
// sequences. [Injection] loads the script without touching the user's dotfiles, and [Scanner] finds
// each [Mark] in the shell's output.
package shellint

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// shells lists every shell that termlsp knows. Messages name them in this order.
var shells = []*Shell{&posix, &bash, &zsh, &fish, &nu, &pwsh, &cmd}

// Shell describes one shell. Its values are shared, and must not be modified.
type Shell struct {
	// Name is the name of the shell's program, and the one that records and messages use.
	Name string
	// otherNames are other programs that the same description fits.
	otherNames []string

	// CommandFlag makes the shell run its next argument as a line.
	CommandFlag string
	// NoRCArgs start the shell without the user's rc file.
	NoRCArgs []string
	// StartUpFiles are where users export variables and set up the history. A leading ~ is the home directory.
	StartUpFiles []string

	// Integration is nil for a shell that has no script. Its terminals give text but no commands.
	Integration *Integration

	Syntax
	History History
	dialect dialect

	// builtins are the shell's own commands beyond commonBuiltins, apart by white space.
	builtins string
	// Departures is set for a shell that does not read even simple POSIX lines. It has none of commonBuiltins.
	Departures *Departures
	// keywords are the words that start a block, apart by white space.
	keywords string
	// reserved are the other words of its grammar that may start a line, apart by white space.
	reserved string
	// HasCmdlets is set if the shell also runs commands that are neither on PATH nor reported by its
	// script, and finds them in any letter case. So a name that termlsp cannot find may still be good.
	HasCmdlets bool
	// EchoesExpansion is set if the script reports a line as it was typed, and the shell then prints the
	// line again when history expansion, such as !!, has changed it.
	EchoesExpansion bool

	// CursorTimeout, if set, is how long the shell waits at a prompt to hear where the cursor is. Then it asks again.
	CursorTimeout time.Duration

	// NotFound is what the shell says in English about an unknown command, in lower case.
	NotFound string
	// ErrorPattern is a regular expression for the first line of an error that the shell itself prints.
	ErrorPattern string

	// outliveInterrupt names those of the shell's programs that go on with a script after a command of it
	// has handled Ctrl-C, or has been suspended.
	outliveInterrupt []string
	// interruptHandler is a regular expression for the shell's way to handle Ctrl-C, if that is not `trap`.
	interruptHandler string
}

// History describes how a shell keeps its history, and how a user stops that. A line that the user keeps
// out of the history is private to termlsp too. Every pattern is a regular expression.
type History struct {
	// ListPattern matches a command that prints earlier lines.
	ListPattern string
	// FilePattern matches a mention of the history file.
	FilePattern string

	// IgnoreVariable holds the glob patterns of the lines to leave out.
	IgnoreVariable string
	// ToHistIgnore translates that variable's value for [Ignores]. It is nil if there is no need.
	ToHistIgnore func(value string) string

	// PrivateModes are the ways to stop the history in a running shell.
	PrivateModes []PrivateMode
	// PrivateLaunchPattern matches a line that starts the shell with no history.
	PrivateLaunchPattern string
	// Clues are lower-case texts, one of which is in every line that PrivateModes or PrivateLaunchPattern
	// match. Other lines are passed over, so that the patterns are seldom compiled.
	Clues []string
}

// PrivateMode has the patterns of the statement that stops a shell's history, and of the one that resumes it.
type PrivateMode struct{ Begin, End string }

// All returns every shell, those without a script included.
func All() []*Shell { return slices.Clone(shells) }

// Shells lists the names of the shells that have a script.
func Shells() []string {
	var names []string
	for _, s := range shells {
		if s.Integration != nil {
			names = append(names, s.Name)
		}
	}
	return names
}

// Find returns the shell with a name, as [Name] gives it. An unknown or empty name gets the plain POSIX shell.
func Find(name string) *Shell {
	for _, s := range shells {
		if s.isNamed(name) {
			return s
		}
	}
	return &posix
}

// ForProgram returns the shell that a program such as /bin/bash-5.2 is, or else the plain POSIX shell.
func ForProgram(program string) *Shell { return Find(Name(program)) }

// IsShell reports whether a program is a shell that termlsp knows, with or without a script.
func IsShell(program string) bool {
	name := Name(program)
	return Find(name).isNamed(name)
}

// DefaultProgram returns the user's own shell, or else the best that the system has.
func DefaultProgram() string {
	if runtime.GOOS == "windows" {
		if _, err := exec.LookPath(pwsh.Name); err == nil {
			return pwsh.Name
		}
		return os.Getenv("COMSPEC")
	}
	if program := os.Getenv("SHELL"); program != "" {
		return program
	}
	if _, err := exec.LookPath(bash.Name); err == nil {
		return bash.Name
	}
	return "/bin/sh"
}

// Name returns the name by which a shell's program is known here, such as "bash" for /bin/bash-5.2.
// A program that has no script keeps its own name, such as "dash".
func Name(program string) string {
	if program == "" {
		return ""
	}
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	for _, s := range shells {
		version, hasPrefix := strings.CutPrefix(name, s.Name)
		isVersioned := hasPrefix && strings.Trim(version, "-.0123456789") == ""
		if s.Integration != nil && (isVersioned || s.isNamed(name)) {
			return s.Name
		}
	}
	return name
}

// Names returns the names of all the programs that the shell stands for.
func (s *Shell) Names() []string { return append([]string{s.Name}, s.otherNames...) }

func (s *Shell) isNamed(name string) bool {
	return name == s.Name || slices.Contains(s.otherNames, name)
}

// Interrupts returns the programs whose scripts must be suspended while a command is stopped, lest they go
// on to their next step. It also returns the patterns of the scripts that handle Ctrl-C without `trap`.
func Interrupts() (programs, handlerPatterns []string) {
	for _, s := range shells {
		programs = append(programs, s.outliveInterrupt...)
		if s.interruptHandler != "" {
			handlerPatterns = append(handlerPatterns, s.interruptHandler)
		}
	}
	return programs, handlerPatterns
}

// commonBuiltins are taken to be commands of every shell.
const commonBuiltins = `. : [ alias bg break builtin cd command continue echo eval exec exit export false fg history
	jobs kill popd printf pushd pwd read return set source test time trap true type ulimit umask unalias unset wait`

// Builtins returns the commands that the shell runs without a program on PATH.
func (s *Shell) Builtins() []string {
	if s.Departures != nil {
		return strings.Fields(s.builtins)
	}
	return strings.Fields(commonBuiltins + " " + s.builtins)
}

// IsKeyword reports whether a word starts a block in any shell, as "if" and "foreach" do.
func IsKeyword(word string) bool {
	return slices.ContainsFunc(shells, func(s *Shell) bool {
		return slices.Contains(strings.Fields(s.keywords), word)
	})
}

// IsReserved reports whether any shell reads a word at the start of a line as grammar, and not as a command.
func IsReserved(word string) bool {
	return IsKeyword(word) || slices.ContainsFunc(shells, func(s *Shell) bool {
		return slices.Contains(strings.Fields(s.reserved), word)
	})
}
