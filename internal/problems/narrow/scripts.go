package narrow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/shellint"
)

// This file reaches a tool that npm, make or a shell script runs. It passes arguments through the script where
// that does the job, and else takes the tool's line out of it.

// maxDepth is how many scripts may run one another.
const maxDepth = 3

// throughScript returns what to put in the place of a call.
func (j job) throughScript(line *cmdline.Line, parsed *cmdline.Call, depth int) (string, bool) {
	step := stepOf(parsed)
	script := verdict.ScriptOf(step)
	if depth == maxDepth {
		return "", false
	}
	if text, ok := j.appended(line, parsed, script); ok {
		return j.withSetUp(line, parsed, text), true
	}
	j.assignments += line.Text[parsed.Start:parsed.Words[0].Start]
	j.wrappers += line.Text[parsed.Words[0].Start:parsed.Words[len(step.Words)-len(step.Args)].Start]
	if text, ok := j.takenOut(script, depth); ok {
		return InDir(j.shell, parsed.Dir, script.Dir, text)
	}
	// The line may have run a script in each package of a workspace.
	manager := step.Program()
	if manager == "turbo" || manager == "nx" || manager == "lerna" {
		manager = "npm"
	}
	for _, name := range step.Args[1:] {
		own := verdict.InPackage(filepath.Dir(j.problems[0].Subject.Path), name)
		if own.Text == "" || realPath(parsed.Dir) == own.Dir || !cmdline.OneOf(manager, "npm pnpm yarn bun") {
			continue
		}
		if text, ok := j.rewrite(manager+" run "+line.Quote(name), j.shell, own.Dir, depth+1); ok {
			return InDir(j.shell, parsed.Dir, own.Dir, text)
		}
	}
	return "", false
}

// appended narrows the run with the arguments that the script passes on to the tool.
func (j job) appended(line *cmdline.Line, parsed *cmdline.Call, script verdict.Script) (string, bool) {
	inner := cmdline.Parse(script.Text, "bash", script.Dir, "")
	isPassedOn := func(word cmdline.Word) bool { return cmdline.OneOf(word.Raw, `"$@" "${@}"`) }
	at := len(inner.Calls) - 1 // A package's script passes them to its last step.
	if script.Kind != verdict.PackageScript {
		at = slices.IndexFunc(inner.Calls, func(c *cmdline.Call) bool { return isPassedOn(c.Words[len(c.Words)-1]) })
	}
	if at < 0 || script.Kind != verdict.PackageScript && !script.PassesArguments() {
		return "", false
	}
	target := *inner.Calls[at]
	target.Words = slices.DeleteFunc(slices.Clone(target.Words), isPassedOn)
	if len(target.Words) == 0 {
		return "", false
	}
	c := j.toolIn(inner, &target)
	own := endOfScriptsName(parsed, script)
	if c == nil || own < 0 {
		return "", false
	}
	for i := range c.args {
		c.args[i].isFixed = true
	}
	if j.mayAppend {
		c.args = slices.DeleteFunc(c.args, func(a arg) bool { return a.role == operand })
	}
	head := line.Text[parsed.Words[0].Start:parsed.Words[own-1].End]
	if stepOf(parsed).Program() == "npm" && parsed.Words[own-1].Text != "--" {
		head += " --"
	}
	c.head = head
	c.redirections = between(line, parsed.Words[own-1:])
	c.read(parsed.Words[own:], false)
	isDone := j.edit(c)
	return c.text(), isDone && !c.isStuck
}

// endOfScriptsName returns the index of the first word that a script gets, or -1.
func endOfScriptsName(parsed *cmdline.Call, script verdict.Script) int {
	words := textsOf(parsed.Words)
	step := stepOf(parsed)
	switch {
	case script.Kind == verdict.ShellScript && cmdline.OneOf(step.Program(), "sh bash zsh dash"):
		return len(words) - len(cmdline.SplitLeading(step.Args[1:], "").Operands) + 1
	case script.Kind == verdict.ShellScript:
		return len(words) - len(step.Args) + 1
	case slices.Contains(words, "--"):
		return slices.Index(words, "--") + 1
	case step.Program() == "npm": // All before a "--" are npm's own.
		return len(words)
	}
	if at := slices.Index(words, script.Name); at >= 0 {
		return at + 1
	}
	return -1
}

// takenOut narrows the script's own line, after those that build what it needs. A shell script has no such lines, since
// each may rest on the variables of those before it.
func (j job) takenOut(script verdict.Script, depth int) (string, bool) {
	for _, variable := range script.Variables {
		name, value, _ := strings.Cut(variable, "=")
		j.assignments += name + "=" + shellint.Quote(j.shell, value) + " "
	}
	var steps []string
	for _, text := range script.Lines {
		if script.Kind == verdict.PackageScript {
			text = withPackageRunner(text, script.Dir)
		}
		narrowed, hasTool := j.rewrite(text, "bash", script.Dir, depth+1)
		isNeeded := func(parsed *cmdline.Call) bool {
			return len(parsed.Redirects) > 0 || !j.isNeedless(parsed) && !verdict.IsNoise(stepOf(parsed))
		}
		isBuild := j.needsBuild && slices.ContainsFunc(cmdline.Parse(text, "bash", script.Dir, "").Calls, isNeeded)
		switch {
		case !hasTool && !isBuild:
			continue
		case strings.ContainsAny(text, "$#"): // Only make or npm knows a variable, and a comment would take in the rest.
			return "", false
		case hasTool:
			text = narrowed
		case j.assignments+j.wrappers != "": // A build would need them too.
			return "", false
		}
		step, ok := j.standingAlone(text, script.Dir)
		steps = append(steps, step)
		if !ok || hasTool {
			return shellint.Find(j.shell).And(steps...), ok
		}
	}
	return "", false
}

// standingAlone makes a script's line fit to be one step of the user's, whose shell must stay where it is.
func (j job) standingAlone(text, dir string) (string, bool) {
	calls := cmdline.Parse(text, "bash", dir, "").Calls
	switch {
	case len(calls) == 0 || shellint.Find(j.shell).Misreadings(text) > 0:
		return "", false
	case len(calls) > 1 && calls[0].Moves():
		return InDir(j.shell, dir, calls[1].Dir, text[calls[1].Statement.Start:])
	}
	return text, !slices.ContainsFunc(calls, (*cmdline.Call).Moves)
}

// withPackageRunner puts npx before each of a line's programs that is a package's, since npm has those on its PATH.
func withPackageRunner(text, dir string) string {
	for _, parsed := range slices.Backward(cmdline.Parse(text, "bash", dir, "").Calls) {
		program := parsed.Words[0]
		if !strings.Contains(program.Text, "/") && findAbove(dir, filepath.Join("node_modules", ".bin", program.Text)) != "" {
			text = text[:program.Start] + "npx " + text[program.Start:]
		}
	}
	return text
}
