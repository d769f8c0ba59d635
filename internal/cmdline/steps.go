package cmdline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Step is one program that a command line runs.
type Step struct {
	Words []string // all of them, from the first wrapper on
	Args  []string // the end of Words, from the program on; at least one
	Dir   string   // the shell's directory at the time
}

// Program returns the name of the step's program, without its directory.
func (s Step) Program() string { return filepath.Base(s.Args[0]) }

// These bound the work on a pasted script.
const (
	maxScriptBytes = 16 << 10
	maxSteps       = 64
)

// Steps returns the programs whose output a command may have shown, in order. It looks through
// wrappers on this machine and into `sh -c`. It never reads the disk, since the command may have
// run on another host.
func Steps(command record.Command) []Step {
	return appendSteps(nil, command, nil)
}

// appendSteps adds the steps of a line that runs under the given words of wrappers.
func appendSteps(steps []Step, command record.Command, wrappers []string) []Step {
	for _, call := range callsOf(command) {
		if len(steps) == maxSteps {
			break
		}
		if call.substituted || OneOf(call.builtin()[0].Text, "cd pushd popd export") {
			continue
		}
		words := slices.Concat(wrappers, call.values())
		args := Unwrap(words[len(wrappers):], InPackage)
		step := Step{Words: words, Args: args, Dir: call.Dir}
		if step.runsScript() {
			script := record.Command{Line: args[2], Shell: shellint.Name(args[0]), Cwd: call.Dir}
			steps = appendSteps(steps, script, words[:len(words)-len(args)])
		} else {
			steps = append(steps, step)
		}
	}
	return steps
}

// runsScript reports whether the step is like `bash -ec SCRIPT`.
func (s Step) runsScript() bool {
	if len(s.Args) < 3 || !shellint.IsShell(s.Program()) {
		return false
	}
	return IsOption(s.Args[1]) && strings.HasSuffix(s.Args[1], "c")
}

// callsOf reads a line that has already run, so that even one in another shell's syntax has calls.
func callsOf(command record.Command) []*Call {
	home, _ := os.UserHomeDir() // Without one, a path under ~ is just not found.
	text := command.Line[:min(len(command.Line), maxScriptBytes)]
	line := &Line{Text: text, shell: shellint.Find(command.Shell), home: home}
	if line.parse(command.Cwd) {
		return line.Calls
	}
	w := walker{line: line, dir: command.Cwd}
	isSeparator := func(r rune) bool { return strings.ContainsRune(";&|\n", r) }
	for part := range strings.FieldsFuncSeq(text, isSeparator) {
		call := &Call{}
		for field := range strings.FieldsSeq(part) {
			call.Words = append(call.Words, Word{Raw: field, Text: field, value: field})
		}
		if len(call.Words) > 0 {
			w.add(call)
		}
	}
	return line.Calls
}

// Programs returns the name of every program on a command's line, in order and with the wrappers:
// sudo, python3 and mypy for `sudo python3 -m mypy`.
func Programs(command record.Command) []string {
	var names []string
	for _, call := range Parse(command.Line, command.Shell, "", "").Calls {
		words := make([]string, len(call.Words))
		for i, word := range call.Words {
			words[i] = word.Text
		}
		for words != nil {
			names = append(names, filepath.Base(words[0]))
			if inner := unwrapOnce(words, InPackage); inner != nil {
				words = inner
			} else {
				words = commandInOption(words)
			}
		}
	}
	return names
}

// commandInOption returns the command that `python -m` or `find -exec` runs, or nil. These two are
// not wrappers, because they mostly do work of their own.
func commandInOption(words []string) []string {
	program := strings.TrimRight(strings.TrimSuffix(filepath.Base(words[0]), ".exe"), "0123456789.")
	for i := 1; i+1 < len(words); i++ {
		switch {
		case program == "find" && OneOf(words[i], "-exec -execdir"):
			return words[i+1:]
		case OneOf(program, "python py pypy") && words[i] == "-m":
			if len(SplitLeading(words[1:i], "-W -X").Operands) > 0 {
				return nil // The option is a script's own.
			}
			return words[i+1:]
		}
	}
	return nil
}

// MayHideFailure reports whether a command's status could be that of a later part of its line.
func MayHideFailure(command record.Command) bool {
	return command.Output != "" && strings.ContainsAny(command.Line, "|;")
}
