package cmdline

import (
	"cmp"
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

	// Quoted are those of its words that would be computed, were they not in quotes.
	Quoted []string
	// Assignments are those that stand before Words, as typed.
	Assignments []string
	// Exports are those in force when it starts.
	Exports Exports
	// Then is the operator after it: "&&", "||", "|", "&" or ";". It is empty at the end of the line.
	Then string
	// Redirected says that some of its output goes to a file.
	Redirected bool
	// Input is the file that it reads in place of the keyboard, as typed.
	Input string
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
func Steps(command record.Command) []Step { return Exports(nil).Steps(command) }

// Steps is like the function, for a shell that has these exports.
func (e Exports) Steps(command record.Command) []Step { return appendSteps(nil, command, nil, e) }

// appendSteps adds the steps of a line that runs under the given words of wrappers.
func appendSteps(steps []Step, command record.Command, wrappers []string, exports Exports) []Step {
	calls := slices.DeleteFunc(callsOf(command), func(call *Call) bool { return call.substituted })
	for i, call := range calls {
		if len(steps) == maxSteps {
			break
		}
		before := exports
		exports = exports.afterCall(call)
		if OneOf(call.builtin()[0].Text, "cd pushd popd export") {
			continue
		}
		words := slices.Concat(wrappers, call.values())
		args := Unwrap(words[len(wrappers):], InPackage)
		step := Step{Words: words, Args: args, Dir: call.Dir, Then: operatorAfter(command.Line, calls[i:])}
		step.Assignments = call.assignments
		step.Exports = before
		for _, word := range call.Words {
			if word.Literal && strings.ContainsAny(word.Text, "$`") {
				step.Quoted = append(step.Quoted, word.Text)
			}
		}
		step.Redirected = slices.ContainsFunc(call.Redirects, func(r Redirect) bool { return r.Op != "<" })
		for _, redirect := range call.Redirects {
			if redirect.Op == "<" {
				step.Input = redirect.Target.value
			}
		}
		if !step.runsScript() {
			steps = append(steps, step)
			continue
		}
		first := len(steps)
		script := record.Command{Line: args[2], Shell: shellint.Name(args[0]), Cwd: call.Dir}
		steps = appendSteps(steps, script, words[:len(words)-len(args)], before)
		for inner := first; inner < len(steps); inner++ {
			steps[inner].Then = cmp.Or(steps[inner].Then, step.Then)
			steps[inner].Assignments = slices.Concat(step.Assignments, steps[inner].Assignments)
			steps[inner].Redirected = steps[inner].Redirected || step.Redirected
		}
	}
	return steps
}

// operatorAfter returns what joins the first of the calls to the next.
func operatorAfter(line string, calls []*Call) string {
	if calls[0].End == 0 && len(calls) > 1 {
		return ";" // The line could not be parsed, so nothing is known of its operators.
	}
	end := len(line)
	if len(calls) > 1 {
		end = max(calls[1].Start, calls[0].End)
	}
	between := strings.ReplaceAll(line[calls[0].End:end], ">&", "")
	for _, operator := range []string{"&&", "||", "|", "&"} {
		if calls[0].End > 0 && strings.Contains(between, operator) {
			return operator
		}
	}
	if len(calls) > 1 {
		return ";"
	}
	return ""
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
