// Package narrow rewrites the line that has found some problems, so that it runs just those tests, or has its linter
// fix just that file. All else stays as the user has typed it: directory, variables, wrapper and flags.
//
// Start at [Tests] and [Fix], whose tables are in tests.go and fixes.go. This file finds the tool on the line,
// scripts.go in a script that the line runs, and call.go edits its arguments.
package narrow

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// A job is one rewriting of a line.
type job struct {
	checker  string
	problems []record.Location // at least one
	// edit changes the tool's arguments, and reports whether it could.
	edit func(*call) bool
	// bare is the tool's usual line, for a command in which it cannot be found. It may be empty.
	bare string
	// mayAppend says that more arguments do the job even if the tool has operands that cannot be taken away.
	mayAppend bool
	// needsBuild keeps the steps before the tool, other than those that only check.
	needsBuild bool

	shell string // the user's, which the result is quoted for
	// These stood before the script from which the tool's line is taken, as typed.
	assignments, wrappers string
}

func (j job) run(command record.Command) (line string, ok bool) {
	j.shell = command.Shell
	if command.Host != "" {
		return "", false // Its files are not those here.
	}
	if !command.IsLog() {
		line, ok = j.rewrite(command.Line, command.Shell, command.Cwd, 0)
	}
	if !ok && j.bare != "" {
		line, ok = j.runBare(command)
	}
	if command.Private() {
		line = " " + strings.TrimLeft(line, " ")
	}
	return line, ok
}

// projectFiles mark the directory in which a tool's usual line works.
var projectFiles = map[string]string{"go": "go.mod", "cargo": "Cargo.toml", "mvn": "pom.xml", "npx": "package.json"}

func (j job) runBare(command record.Command) (string, bool) {
	program, _, _ := strings.Cut(j.bare, " ")
	dir := command.Cwd
	if marker := projectFiles[program]; marker != "" {
		dir = cmp.Or(findAbove(filepath.Dir(j.problems[0].Subject.Path), marker), dir)
	}
	bare := j.bare
	if program == "npx" { // It would download a tool that the project lacks.
		bare = withPackageRunner(strings.TrimPrefix(bare, "npx "), dir)
	}
	line, ok := j.rewrite(bare, command.Shell, dir, 0)
	if !ok {
		return "", false
	}
	return InDir(command.Shell, command.Cwd, dir, line)
}

// rewrite returns a line up to the end of the tool's call, since what follows may rest on the whole run: `&& git push`.
func (j job) rewrite(text, shell, dir string, depth int) (string, bool) {
	home, _ := os.UserHomeDir()      // Without one, a path under ~ is just not found.
	if strings.Contains(text, "`") { // Between backticks, no quote keeps a name from the shell.
		return "", false
	}
	line := cmdline.Parse(text, shell, dir, home)
	if slices.ContainsFunc(line.Calls, takesOverArguments) {
		return "", false
	}
	var best *call
	for _, parsed := range line.Calls {
		if c := j.toolIn(line, parsed); c != nil && (best == nil || c.nearness() > best.nearness()) {
			best = c
		}
	}
	if best != nil {
		if !j.edit(best) {
			return "", false
		}
		return j.replace(line, best.parsed, j.withSetUp(line, best.parsed, best.text()))
	}
	for _, parsed := range line.Calls {
		if text, ok := j.throughScript(line, parsed, depth); ok {
			return j.replace(line, parsed, text)
		}
	}
	return "", false
}

// takesOverArguments reports whether a call's wrapper adds arguments of its own, or gives them to another shell.
func takesOverArguments(parsed *cmdline.Call) bool {
	step := stepOf(parsed)
	return slices.ContainsFunc(step.Words[:len(step.Words)-len(step.Args)], func(word string) bool {
		return cmdline.OneOf(filepath.Base(word), "xargs parallel watch entr script su sg")
	})
}

// withSetUp puts before a call's new words all that is to stand there.
func (j job) withSetUp(line *cmdline.Line, parsed *cmdline.Call, words string) string {
	return j.assignments + line.Text[parsed.Start:parsed.Words[0].Start] + j.wrappers + words
}

// containerTools run the rest of their line in a container, which most likely has the project as its directory.
const containerTools = "docker podman docker-compose"

// toolIn returns nil if a call does not run the job's tool.
func (j job) toolIn(line *cmdline.Line, parsed *cmdline.Call) *call {
	words := textsOf(parsed.Words)
	first := len(words) - len(cmdline.Unwrap(words, cmdline.InPackage))
	last := first
	if cmdline.OneOf(filepath.Base(words[first]), containerTools) {
		last = len(words) - 1
	}
	for start := first; start <= last; start++ {
		for _, use := range j.usesOf(words[start:], parsed.Dir) {
			if use.Checker == j.checker {
				return newCall(j, line, parsed, use, start+use.Program)
			}
		}
	}
	return nil
}

// usesOf also knows a module that runs its own tests with unittest.
func (j job) usesOf(words []string, dir string) []verdict.Use {
	at := slices.IndexFunc(words, func(word string) bool { return strings.HasSuffix(word, ".py") })
	isModule := at >= 0 && realPath(cmdline.Resolve(dir, words[at])) == j.problems[0].Subject.Path
	if j.checker == "unittest" && isModule && !slices.Contains(words, "-m") {
		return []verdict.Use{{Checker: j.checker, Program: at, Selecting: "-k", Valued: "-k"}}
	}
	return verdict.UsesOf(words)
}

// replace puts a text in the place of a call, and leaves out the steps that the job does not need.
func (j job) replace(line *cmdline.Line, target *cmdline.Call, text string) (string, bool) {
	var kept strings.Builder
	from := 0
	end := target.End
	tail := target.Statement.End
	for i, other := range line.Calls {
		switch {
		case other.Statement.End <= target.Statement.Start && j.isNeedless(other) && other.Statement.Start >= from:
			next := slices.IndexFunc(line.Calls[i:], func(c *cmdline.Call) bool { return c.Statement != other.Statement })
			kept.WriteString(line.Text[from:other.Statement.Start])
			from = line.Calls[i+next].Statement.Start
		case other.Start < end || other.Statement != target.Statement:
		case isPipe(line.Text[end:other.Start]):
			end = other.End
		case line.Text[target.Statement.Start] == '(' && line.Text[tail-1] == ')':
			return kept.String() + line.Text[from:target.Start] + text + line.Text[endOfWords(target):end] + ")", true
		default:
			return "", false
		}
	}
	return kept.String() + line.Text[from:target.Start] + text + line.Text[endOfWords(target):tail], true
}

func isPipe(between string) bool { return cmdline.OneOf(strings.TrimSpace(between), "| |&") }

func endOfWords(parsed *cmdline.Call) int { return parsed.Words[len(parsed.Words)-1].End }

// isNeedless reports whether a step before the tool's can be left out.
func (j job) isNeedless(parsed *cmdline.Call) bool {
	step := stepOf(parsed)
	if parsed.Moves() || cmdline.OneOf(step.Program(), "export popd") || verdict.IsNoise(step) {
		return false
	}
	onlyChecks := func(use verdict.Use) bool { return use.Kind == record.TestProblem || use.Kind == record.LintProblem }
	return !j.needsBuild || ships(step) || slices.ContainsFunc(verdict.UsesOf(step.Args), onlyChecks)
}

func stepOf(parsed *cmdline.Call) cmdline.Step {
	words := textsOf(parsed.Words)
	return cmdline.Step{Words: words, Args: cmdline.Unwrap(words, cmdline.InPackage), Dir: parsed.Dir}
}

func textsOf(words []cmdline.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts
}

// InDir returns a line that runs another in a directory, and leaves the shell where it is.
func InDir(shell, current, dir, line string) (string, bool) {
	if realPath(current) == realPath(dir) {
		return line, true
	}
	if relative, err := filepath.Rel(realPath(current), realPath(dir)); err == nil && filepath.IsLocal(relative) {
		dir = notAnOption(relative)
	}
	indent := line[:len(line)-len(strings.TrimLeft(line, " "))] // It keeps the line private.
	syntax := shellint.Find(shell).Syntax
	moved := syntax.And("cd "+syntax.Quote(dir), line[len(indent):])
	switch {
	case strings.Contains(line, " #"): // A comment would take in the bracket.
		return "", false
	case syntax.Block != "":
		return indent + fmt.Sprintf(syntax.Block, moved), true
	case shell == "fish":
		return indent + "fish -c " + shellint.Quote(shell, moved), true
	case shell == "" || cmdline.OneOf(shell, "bash zsh sh"):
		return indent + "(" + moved + ")", true
	}
	return "", false
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func notAnOption(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") { // pytest reads @file as a list of arguments.
		return "./" + path
	}
	return path
}

// findAbove returns the nearest directory, from one upwards, that has an entry of this name, or "".
func findAbove(dir, name string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return dir
		}
	}
	return ""
}
