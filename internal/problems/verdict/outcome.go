package verdict

import (
	"slices"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file tells whether one program of a line has passed, which the line's exit code alone does not.

// firstAbnormalExit is the lowest exit code of a program that timed out, could not start, or got a signal.
const firstAbnormalExit = 124

// Interrupted reports whether a command is still running, or was cut off.
func Interrupted(command record.Command) bool {
	return command.ExitCode == nil || *command.ExitCode >= firstAbnormalExit && *command.ExitCode < 200
}

var (
	trouble = lazy.Regexp(`(?i)\b(?:errors?|fail(?:ed|ures?|ing|s)?|fatal|panic|traceback|not found|no such|usage|` +
		`denied|cannot|can't|unknown|unrecognized|invalid|interrupt\w*|killed|terminated)\b|\w(?-i:Error)\b`)
	noTrouble   = lazy.Regexp(`(?i)\b(?:0|no) (?:errors?|fail\w*)|(?:fail\w*|errors):? 0\b`)
	scriptDone  = lazy.Regexp(`^Done(?: in [\d.]+m?s)?$`)
	nothingToDo = lazy.Regexp(`Nothing to be done|is up to date|no work to do`)
)

// passed reports whether a part's tool has ended with success.
func (r *Reading) passed(p *part) bool {
	switch {
	case p.green:
		return true
	case p.call == nil || p.stopped || p.counts.failed > 0 || slices.ContainsFunc(p.problems, isError):
		return false
	case p.origin == typed:
		index := slices.IndexFunc(r.run.Steps, func(step cmdline.Step) bool { return &step.Args[0] == &p.call.step.Args[0] })
		return r.stepOutcome(index) == proven
	case p.call.step.Then != "" && p.call.step.Then != "&&":
		return false // The script may have gone on after its failure.
	case slices.ContainsFunc(r.parts, p.hasLedTo):
		return true
	case p.origin == scripted:
		isShellScript := slices.ContainsFunc(r.run.Steps, func(step cmdline.Step) bool {
			_, words := plainWords(step)
			return !IsNoise(step) && words[0] != "make" && words[0] != "npm"
		})
		// A shell script may have taken another branch.
		return !isShellScript && r.linePassed() && !r.didNothing()
	}
	if stream := r.streamOf(p.first); stream != "" { // One that fails may have cut the others short.
		return r.linePassed() || r.isDone(stream)
	}
	// make stops at a failure, and waits for the jobs that it has begun.
	isFollowed := slices.ContainsFunc(r.parts, func(next *part) bool {
		return next.first > p.last && next.origin == echoed
	})
	isExplained := p.checker.name == cCompiler && slices.ContainsFunc(r.problems, isError)
	// Its own errors may come after the start of the next job, so all that follows its line must be seen.
	isRestSeen := !Interrupted(r.run.Command) && r.areAllShown("tail")
	return r.linePassed() || isRestSeen && (isFollowed || isExplained)
}

// hasLedTo reports whether a part has printed that could run only after this one had passed.
func (p *part) hasLedTo(next *part) bool {
	return next.call != nil && slices.Contains(next.call.follows, p.call) && (next.signed || len(next.problems) > 0)
}

// isDone reports whether pnpm has said that one of several scripts has passed.
func (r *Reading) isDone(stream string) bool {
	for i, line := range r.run.Lines {
		if r.streamOf(i) == stream && scriptDone().MatchString(line) {
			return true
		}
	}
	return false
}

func isError(p Problem) bool { return p.Severity == record.Error }

// ExitedWell reports whether the exit code is 0, and is that of all programs on the line.
func (r *Reading) ExitedWell() bool {
	return r.run.Command.Succeeded() && !slices.ContainsFunc(r.run.Steps, func(step cmdline.Step) bool {
		return !IsNoise(step) && step.Then != "" && step.Then != "&&"
	})
}

// MayHaveFailed reports whether the command has failed, or may have behind a pipe.
func (r *Reading) MayHaveFailed() bool {
	command := r.run.Command
	if command.ExitCode == nil || Interrupted(command) && !r.hasCrashed() {
		return false
	}
	isPiped := slices.ContainsFunc(r.run.Steps, func(step cmdline.Step) bool { return step.Then == "|" })
	return command.Failed() || isPiped && r.lineOutcome() == unknown && !slices.ContainsFunc(r.parts, (*part).isGreen)
}

// isGreen reports whether a part's tool has said that it has passed.
func (p *part) isGreen() bool { return p.green || p.ended && p.counts.given && p.counts.failed == 0 }

// outcome is how much speaks for a step's success. A later one is stronger.
type outcome int

const (
	unknown  outcome = iota // It has failed, or may well have.
	harmless                // Nothing that is shown tells of a failure, but the part that was cut off might.
	proven
)

// linePassed reports whether every step that matters has passed.
func (r *Reading) linePassed() bool { return r.lineOutcome() == proven }

// lineOutcome is the weakest of the steps that matter.
func (r *Reading) lineOutcome() outcome {
	weakest := proven
	for i, step := range r.run.Steps {
		if !IsNoise(step) {
			weakest = min(weakest, r.stepOutcome(i))
		}
	}
	return weakest
}

func (r *Reading) stepOutcome(index int) outcome {
	steps := r.run.Steps
	if Interrupted(r.run.Command) || index > 0 && steps[index-1].Then == "||" || steps[index].Then == "&" {
		return unknown
	}
	last := index // of the steps that run only if this one passes
	for last < len(steps)-1 && steps[last].Then == "&&" {
		last++
		if r.hasPrinted(steps[last]) {
			return proven
		}
	}
	if steps[last].Then == "" || last == len(steps)-1 && steps[last].Then == "&&" {
		if r.run.Command.Succeeded() {
			return proven
		}
		return unknown
	}
	// Its exit code is lost, so it has passed only if it ran, and its output shows as much.
	if index > 0 && steps[index-1].Then == "&&" && !IsNoise(steps[index-1]) {
		return min(r.stepOutcome(index-1), r.shownOutcome(index))
	}
	return r.shownOutcome(index)
}

// shownOutcome judges a step by its output alone.
func (r *Reading) shownOutcome(index int) outcome {
	switch {
	case !r.isShown(index, "head", "tail", "less") || slices.ContainsFunc(r.problems, isError) || !r.looksHarmless():
		return unknown
	case r.isShown(index) || r.endsWell(index):
		return proven
	}
	return harmless
}

// isHarmless reports whether an output has no word that tells of a failure.
func isHarmless(command record.Command) bool {
	// The patterns are slow, so they get only the end, where a failure is told.
	const maxBytes = 16 << 10
	end := command.Output[max(0, len(command.Output)-maxBytes):]
	return !trouble().MatchString(noTrouble().ReplaceAllString(end, ""))
}

// hasPrinted reports whether the output shows that a step has run.
func (r *Reading) hasPrinted(step cmdline.Step) bool {
	return slices.ContainsFunc(r.parts, func(p *part) bool {
		return p.call != nil && &p.call.step.Args[0] == &step.Args[0] && (p.signed || len(p.problems) > 0)
	})
}
