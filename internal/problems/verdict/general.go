package verdict

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file has the rule for any tool: a line checks what it checked before, however it is spelled.

// These are what does not matter in a line. The lists are separated by spaces.
const (
	noisePrograms = "clear reset true false : sleep date echo printf source . activate deactivate set unset nvm " +
		"tail head tee cat less more bat ls pwd inotifywait read"
	noiseOptions = "-v -vv -vvv --verbose -q -qq --quiet --silent --no-color --color --colour --no-progress -- " +
		"--no-print-directory"
	noiseVariables = "NO_COLOR FORCE_COLOR CLICOLOR_FORCE TERM LANG LC_ALL PATH V VERBOSE RUST_BACKTRACE " +
		"PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE"
	// makeNoise includes -k. That makes a failing run report more, so only a run that passes may ignore it.
	makeNoise        = "-s -B -k --keep-going all"
	directoryOptions = "-C --directory --prefix --cwd --dir"
	interpreters     = "sh bash dash zsh python node ruby perl php lua"
)

// IsNoise reports whether a step only prepares for the others, or shows their output.
func IsNoise(step cmdline.Step) bool {
	isActivation := len(step.Args) > 1 && step.Args[1] == "activate"
	return cmdline.OneOf(step.Program(), noisePrograms) && !strings.HasPrefix(step.Args[0], "./") || isActivation
}

// assignments returns the variables that a step sets for its program, less those that do not matter.
func assignments(step cmdline.Step) (set []string) {
	for _, word := range slices.Concat(step.Assignments, step.Words[:len(step.Words)-len(step.Args)]) {
		if name, _, _ := strings.Cut(word, "="); cmdline.IsAssignment(word) && !cmdline.OneOf(name, noiseVariables) {
			set = append(set, word)
		}
	}
	return set
}

var jobCount = lazy.Regexp(`^(?:-j|--jobs=?)\S*$`)

// plainWords spells a step in one way. Paths become absolute, a script loses its interpreter, and a package's
// script is run by `npm NAME`. dir is where it works.
func plainWords(step cmdline.Step) (dir string, words []string) {
	step = throughCMake(step)
	dir = step.Dir
	program := plainName(step.Args[0])
	isMake := strings.HasSuffix(program, "make") && program != "cmake" || program == "ninja"
	isPackageManager := cmdline.OneOf(program, "npm yarn pnpm bun")
	args := step.Args[1:]
	for i := 0; i < len(args); i++ {
		name, value, isJoined := strings.Cut(args[i], "=")
		switch {
		case program == "ninja" && name == "-k":
			i++
		case cmdline.OneOf(name, noiseOptions), isMake && cmdline.OneOf(name, makeNoise):
		case isPackageManager && len(words) == 0 && cmdline.OneOf(name, "run run-script -s"):
		case isPackageManager && len(words) == 0 && name == "t":
			words = append(words, "test")
		case jobCount().MatchString(args[i]):
			if i+1 < len(args) && number(args[i+1]) > 0 {
				i++
			}
		case cmdline.OneOf(name, directoryOptions) && (isMake || isPackageManager) && (isJoined || i+1 < len(args)):
			if !isJoined {
				i++
				value = args[i]
			}
			dir = cmdline.Resolve(dir, value)
		default:
			words = append(words, args[i])
		}
	}
	switch {
	case program == "ninja":
		return dir, append([]string{program}, words...)
	case isMake:
		return dir, append([]string{"make"}, words...)
	case isPackageManager:
		return dir, append([]string{"npm"}, words...)
	}
	for i, word := range words {
		if path := cmdline.Resolve(dir, word); strings.ContainsAny(word, "./") && exists(path) {
			words[i] = path
		}
		if program == "go" && strings.HasSuffix(word, ".go") { // A program is its package.
			words[i] = filepath.Dir(words[i])
		}
	}
	if cmdline.OneOf(program, interpreters) && len(words) > 0 && filepath.IsAbs(words[0]) {
		return dir, words
	}
	isInstalled := strings.Contains(step.Args[0], "bin/") && !strings.HasPrefix(filepath.Clean(step.Args[0]), "bin/")
	if strings.Contains(step.Args[0], "/") && !isInstalled {
		program = cmdline.Resolve(dir, step.Args[0])
	}
	return dir, append([]string{program}, words...)
}

// throughCMake turns `cmake --build DIR` into the step that it runs there.
func throughCMake(step cmdline.Step) cmdline.Step {
	if step.Program() != "cmake" || len(step.Args) < 3 || step.Args[1] != "--build" {
		return step
	}
	step.Dir = cmdline.Resolve(step.Dir, step.Args[2])
	builder := "make"
	if exists(filepath.Join(step.Dir, "build.ninja")) {
		builder = "ninja"
	}
	isNoise := func(word string) bool { return cmdline.OneOf(word, "--target -t --parallel") || number(word) > 0 }
	step.Args = append([]string{builder}, slices.DeleteFunc(slices.Clone(step.Args[3:]), isNoise)...)
	return step
}

// lineConditions hashes the steps that matter, and the line that they make.
func lineConditions(run Run) (conditions record.Conditions) {
	var keepsGoing []string
	for _, step := range run.Steps {
		feedsNext := step.Then == "|" && cmdline.OneOf(step.Program(), "echo printf cat") && len(step.Args) > 1
		if IsNoise(step) && !feedsNext {
			continue
		}
		dir, words := plainWords(step)
		if step.Input != "" {
			words = append(words, "<"+cmdline.Resolve(dir, step.Input))
		}
		if slices.ContainsFunc(words, filepath.IsAbs) {
			dir = "" // A line that names its files means the same from anywhere.
		} else if words[0] == "npm" {
			dir = projectOf(dir, "package.json")
		}
		all := slices.Concat([]string{run.Command.Host, dir}, assignments(step), words)
		conditions.Steps = append(conditions.Steps, hash(all))
		if slices.Contains(step.Args, "-k") || slices.Contains(step.Args, "--keep-going") {
			keepsGoing = []string{"-k"}
		}
	}
	conditions.Line = hash(slices.Concat(conditions.Steps, keepsGoing))
	return conditions
}

// hash keeps the words of a line, which may be secrets, out of what is stored. No words give "".
func hash(words []string) string {
	if len(words) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(sum[:8])
}

var serving = lazy.Regexp(`(?i)\b(?:listening|serving)\b|\bready in\b|https?://(?:localhost|127\.0\.0\.1|` +
	`0\.0\.0\.0|\[::)`)

// generalCheck says which of the line's own earlier problems this run has checked. The known tools in it have
// spoken for themselves.
func (r *Reading) generalCheck() (record.Check, bool) {
	if len(r.line.Steps) == 0 || isDryRun(r.run.Steps) {
		return record.Check{}, false
	}
	command := r.run.Command
	hasErrors := slices.ContainsFunc(r.problems, isError)
	check := record.Check{Conditions: record.Conditions{Steps: r.line.Steps}}
	switch {
	case !hasErrors && r.linePassed():
		check.Filters = r.exceptCheckers(func(p *part) bool {
			return p.checker.kind == record.TestProblem || r.passesBlindly(p)
		})
		if !r.isWhole() {
			check.Filters = append(check.Filters, onlyErrors)
		}
		if r.mayHaveSkippedFiles() {
			check.Filters = append(check.Filters, except("warning", cCompiler))
		}
	case Interrupted(command) && !hasErrors && (r.run.Rebuilt || serving().MatchString(command.Output)):
		// A server or a watcher never passes, but this one has come through its start.
		check.Filters = r.exceptCheckers(func(p *part) bool { return p.signed })
		check.Filters = append(check.Filters, except("source", "test"))
	case hasErrors && r.isWhole() && (!Interrupted(command) || r.hasCrashed()):
		check.Line = r.line.Line
		check.Filters = r.exceptCheckers(func(p *part) bool {
			return p.signed || p.origin == echoed || len(p.problems) > 0
		})
		check.Filters = append(check.Filters, only("source", r.stagesReached()...))
	default:
		return record.Check{}, false
	}
	return check, true
}

// hasCrashed tells a program that died of its own error, as by abort, from one that was interrupted.
func (r *Reading) hasCrashed() bool {
	const aborted, segmentationFault = 134, 139
	code := r.run.Command.ExitCode
	return code != nil && slices.Contains([]int{commandNotFound, aborted, segmentationFault}, *code)
}

// commandNotFound is the exit code of a script whose last line names no program.
const commandNotFound = 127

func (r *Reading) exceptCheckers(hasSpoken func(*part) bool) []record.Filter {
	spoken := except("checker")
	for _, p := range r.parts {
		if hasSpoken(p) && !slices.Contains(spoken.Values, p.checker.name) {
			spoken.Values = append(spoken.Values, p.checker.name)
		}
	}
	if len(spoken.Values) == 0 {
		return nil
	}
	return []record.Filter{spoken}
}

// mayHaveSkippedFiles reports whether a build has left alone the files that are up to date, warnings and all.
func (r *Reading) mayHaveSkippedFiles() bool {
	isCompiled := func(p *part) bool { return p.checker.name == cCompiler && p.first != wholeRun }
	return slices.ContainsFunc(r.parts, isCompiled) || r.didNothing()
}

// stagesReached lists the tools that have reported errors, and the kinds of check that must have passed before them.
func (r *Reading) stagesReached() []string {
	reached := []string{"tool make"} // A failed recipe is marked only for want of anything better.
	for _, problem := range r.problems {
		if !isError(problem) {
			continue
		}
		reached = append(reached, "tool "+problem.Location.Tool)
		if problem.Kind == record.TestProblem || problem.Kind == record.RuntimeProblem {
			reached = append(reached, string(record.CompileProblem), string(record.LintProblem))
		}
	}
	slices.Sort(reached)
	return slices.Compact(reached)
}
