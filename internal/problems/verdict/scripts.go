package verdict

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file finds the lines that make, npm and scripts run on the user's behalf.

// echoMarks are what npm, yarn and `set -x` put before a line that they run. make puts nothing.
var echoMarks = []string{"> ", "$ ", "+ "}

// echoStarts lists how an echoed line of a known tool may start.
var echoStarts = sync.OnceValue(func() []string {
	starts := slices.Concat(echoMarks, []string{
		"python", "npx ", "uv run ", "poetry run ", "bundle exec ", "/usr/bin/", ".venv/bin/", "./node_modules/.bin/",
	})
	for _, t := range tools {
		for _, command := range t.commands {
			programs, _, _ := strings.Cut(command, " ")
			for program := range strings.SplitSeq(programs, ",") {
				if program != "git" { // Its advice quotes such lines.
					starts = append(starts, program+" ")
				}
			}
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
})

// echoedCalls reads a line of the output as a command. A line that only looks like one does no harm, unless it
// also names files that exist, or its tool prints next.
func (r *Reading) echoedCalls(index int, line string) (calls []*call) {
	hasStart := func(start string) bool { return strings.HasPrefix(line, start) }
	isBareProgram := slices.Contains(echoStarts(), line+" ")
	isEcho := isBareProgram || hasStart("cd ") || slices.ContainsFunc(echoStarts(), hasStart)
	if !isEcho || !r.mayEcho() {
		return nil
	}
	if at := slices.IndexFunc(echoMarks, hasStart); at >= 0 {
		line = line[len(echoMarks[at]):]
	}
	if strings.HasPrefix(line, " ") { // pytest marks a line of source with ">".
		return nil
	}
	return r.callsIn(r.requoted(line), r.run.Disk.Dir(index))
}

// requoted gives back their quotes to the arguments that npm has passed on. It echoes them without.
func (r *Reading) requoted(line string) string {
	for _, step := range r.run.Steps {
		passedOn := step.Args[slices.Index(step.Args, "--")+1:]
		if script, found := strings.CutSuffix(line, " "+strings.Join(passedOn, " ")); found {
			return withArguments(script, passedOn)
		}
	}
	return line
}

func withArguments(script string, args []string) string {
	for _, arg := range args {
		script += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return script
}

// mayEcho reports whether a step may run other tools. A known tool does not, but its messages may advise to.
func mayEcho(step cmdline.Step) bool {
	words := toolWords(step.Args)
	isIt := func(command string) bool {
		_, ok := afterCommand(words, command)
		return ok
	}
	isKnown := slices.ContainsFunc(tools, func(t tool) bool { return slices.ContainsFunc(t.commands, isIt) })
	return !isKnown && !IsNoise(step) && words[0] != "git"
}

func (r *Reading) callsIn(script, dir string) (calls []*call) {
	var passed []*call // those that have, if the next step runs
	isAlternative := false
	for _, step := range r.mainStep().Exports.Steps(record.Command{Line: script, Shell: "bash", Cwd: dir}) {
		step.Quoted = nil // make fills in its variables within quotes too, and the user's arguments have all been quoted.
		for _, outer := range r.run.Steps {
			step.Quoted = append(step.Quoted, outer.Quoted...)
			step.Assignments = slices.Concat(assignments(outer), makeAssignments(outer), step.Assignments)
		}
		own := callsOf(step, r.run.Disk)
		for _, c := range own {
			c.follows = passed
		}
		calls = append(calls, own...)
		passed = slices.Concat(passed, own)
		if step.Then != "&&" || isAlternative {
			passed = nil
		}
		isAlternative = step.Then == "||"
	}
	return calls
}

// isDryRun reports whether the lines in an output were only shown.
func isDryRun(steps []cmdline.Step) bool {
	return slices.ContainsFunc(steps, func(step cmdline.Step) bool {
		isFlag := func(word string) bool { return cmdline.OneOf(word, "-n --dry-run --just-print --dry -Bn -nB") }
		return cmdline.OneOf(step.Program(), "make gmake just ninja task") && slices.ContainsFunc(step.Args, isFlag)
	})
}

// scriptedCalls reads the recipe, the package's script or the shell script that the line runs.
func (r *Reading) scriptedCalls() (calls []*call) {
	if r.run.Command.Host != "" || isDryRun(r.run.Steps) {
		return nil
	}
	for _, step := range r.run.Steps {
		if script := ScriptOf(step); script.Text != "" {
			calls = append(calls, r.callsIn(script.withArguments(), script.Dir)...)
		}
	}
	return calls
}

// ScriptKind says what runs a script.
type ScriptKind uint8

// The kinds of script.
const (
	Recipe ScriptKind = iota + 1
	PackageScript
	ShellScript
)

// Script is the lines that a step runs on the user's behalf.
type Script struct {
	Kind      ScriptKind
	Text, Dir string   // Text is empty if it cannot be read.
	Lines     []string // the parts of Text that can be run by themselves, given Variables
	Variables []string // as NAME=value
	Name      string   // of a package's script
	args      []string
}

// ScriptOf reads the recipe, the package's script or the shell script that a step runs.
func ScriptOf(step cmdline.Step) Script {
	dir, words := plainWords(step)
	switch {
	case IsNoise(step):
	case words[0] == "make":
		lines := recipe(dir, words[1:], variablesOf(step))
		script := Script{Kind: Recipe, Text: inSubshells(lines), Dir: dir}
		if variables, areKnown := exported(dir, words[1:]); areKnown {
			script.Lines = lines
			script.Variables = variables
		}
		return script
	case words[0] == "npm" && len(words) > 1:
		script := InPackage(dir, words[1])
		script.args = words[2:]
		return script
	case filepath.IsAbs(words[0]):
		return Script{Kind: ShellScript, Text: shellScript(words[0]), Dir: dir, args: words[1:]}
	}
	return Script{}
}

// InPackage reads a script of the package that holds a directory.
func InPackage(dir, name string) Script {
	dir = projectOf(dir, "package.json")
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(readText(filepath.Join(dir, "package.json"))), &manifest) // A broken one has no scripts.
	text := manifest.Scripts[name]
	return Script{Kind: PackageScript, Text: text, Lines: []string{text}, Dir: dir, Name: name}
}

// PassesArguments reports whether "$@" in a shell script is what the script was given.
func (s Script) PassesArguments() bool {
	return s.Kind == ShellScript && !strings.Contains(s.Text, "shift") && !strings.Contains(s.Text, "set --")
}

func (s Script) withArguments() string {
	switch {
	case s.Kind == PackageScript:
		return withArguments(s.Text, s.args)
	case s.PassesArguments():
		return allArguments().ReplaceAllLiteralString(s.Text, withArguments("", s.args))
	}
	return s.Text
}

var (
	shellHeader     = lazy.Regexp(`^#!.*\b(?:ba|da|z)?sh\b`)
	allArguments    = lazy.Regexp(`"\$\{?@\}?"|\$[@*]`)
	scriptDirectory = lazy.Regexp(`\$\(dirname (?:-- )?"?\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})"?\)`)
)

// shellScript returns the text of a script with its directory filled in, or "" for another file.
func shellScript(path string) string {
	script := readText(path)
	if !strings.HasSuffix(path, ".sh") && !shellHeader().MatchString(script) {
		return ""
	}
	return scriptDirectory().ReplaceAllLiteralString(script, filepath.Dir(path))
}

// maxFileBytes bounds what is read of a script, a manifest or a test.
const maxFileBytes = 1 << 20

// readText returns the start of a regular file, or "".
func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	opened, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer opened.Close()
	data, _ := io.ReadAll(io.LimitReader(opened, maxFileBytes)) // What was read is still of use.
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
}
