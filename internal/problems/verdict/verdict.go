// Package verdict works out what a run has checked, and whether that makes an earlier problem go.
//
// A verdict rests on evidence. The first is the output: the lines in signs.go, such as "ok  shop/cart" or a
// summary. They are there also when make or a script ran the tool. The second is the tool's own line, typed or
// echoed, whose selectors are in tools.go. A tool that is in neither table gets the rule in general.go.
// When in doubt, nothing counts as checked: a stale error annoys, but a false all-clear misleads.
//
// Start at [Read], which splits an output into the parts that each tool printed, and at [Judge.Covers].
package verdict

import (
	"slices"
	"sync"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/record"
)

// Run is the output of a command, or of one build of a watcher.
type Run struct {
	Command record.Command
	Steps   []cmdline.Step
	Lines   []string // those that were kept, without labels
	Streams []string // for each line, the label of the process that printed it beside others, or ""
	Lossy   bool     // Lines that reported problems may be missing.
	Rebuilt bool     // A watcher has announced this build.
	Disk    Disk
}

// Disk finds what an output names. It returns paths on this machine, with symlinks resolved, or "".
type Disk interface {
	// Path finds a file or a directory by its absolute path where the command ran.
	Path(path string) string
	// File finds a file, and Package the directory of a Go package, as the line with that index spells it.
	File(name string, line int) string
	Package(name string, line int) string
	// Project finds the directory of one of vitest's projects.
	Project(name string, line int) string
	// Dir is where the output says that a line was printed, as an absolute path where the command ran.
	Dir(line int) string
	// Source reads a file that one of the others has found.
	Source(path string) *testcode.File
}

// Problem is a location with what its reader knows besides.
type Problem struct {
	*record.Location
	Line int    // the index of the line that reports it
	Tool string // the tool that has reported it, unless that is only a guess
	File string // the test's file, which may be unknown, or the file that was compiled
}

// Check is a check with the index of the line from which on its tool printed.
type Check struct {
	record.Check
	Line int
	part *part
}

// Reading is a run, taken apart.
type Reading struct {
	run      Run
	parts    []*part // those that the output shows, in order, and then the silent ones
	problems []Problem
	// These look at the whole output, once.
	looksHarmless, didNothing func() bool
	// These look at the line, once.
	mayEcho, hasOwnArguments func() bool
	line                     record.Conditions // only Steps and Line are set
}

// relays show what other machines, or earlier runs, have printed. A green summary there proves nothing here.
var relays = []string{"gh", "glab", "curl", "wget", "journalctl", "echo", "printf", "logs"}

// Read finds the tools in a run. Give it the run's problems with Add, and then ask for Checks.
func Read(run Run) *Reading {
	r := &Reading{run: run, line: lineConditions(run)}
	r.looksHarmless = sync.OnceValue(func() bool { return isHarmless(run.Command) })
	r.didNothing = sync.OnceValue(func() bool { return nothingToDo().MatchString(run.Command.Output) })
	r.mayEcho = sync.OnceValue(func() bool { return slices.ContainsFunc(run.Steps, mayEcho) })
	r.hasOwnArguments = sync.OnceValue(func() bool { return slices.ContainsFunc(run.Steps, hasOwnArguments) })
	isRelay := func(step cmdline.Step) bool {
		return IsNoise(step) || slices.Contains(relays, step.Program()) || slices.Contains(step.Args, "logs")
	}
	if slices.ContainsFunc(run.Steps, func(step cmdline.Step) bool { return !isRelay(step) }) {
		r.split()
	}
	return r
}

// Checks lists what the run has checked. Their times are left to the caller.
func (r *Reading) Checks() []Check {
	var checks []Check
	for _, p := range r.parts {
		var found []record.Check
		if p.checker.kind == record.TestProblem {
			found = r.testChecks(p)
		} else {
			found = r.sourceChecks(p)
		}
		for _, check := range found {
			checks = append(checks, Check{Check: check, Line: p.first, part: p})
		}
	}
	if check, ok := r.generalCheck(); ok {
		checks = append(checks, Check{Check: check, Line: wholeRun})
	}
	return checks
}

// wholeRun is the Line of a check that no single line shows.
const wholeRun = -1

// OwnLine returns the conditions of a check that covers all that the same line has found.
func (r *Reading) OwnLine() record.Conditions { return r.line }

// Lose says that some of the run's problems will not be added.
func (r *Reading) Lose() { r.run.Lossy = true }

// InTests reports whether a test runner was at work when a line was printed. It reports its failures itself, so
// a stack there which is not part of a failure was only logged.
func (r *Reading) InTests(line int) bool {
	for _, p := range r.parts {
		if p.checker.kind != record.TestProblem || p.origin == echoed && line < p.first {
			continue
		}
		hasSurvived := p.ended || p.lastPackage > 0
		// A runner that has not come to its end may have died of the very stack.
		if hasSurvived && line <= p.last {
			return true
		}
		if !hasSurvived && (!r.run.Command.Ended() || r.passed(p) || r.lineOutcome() == harmless) {
			return true
		}
	}
	return false
}

// RunsBefore counts the runs of known tools that had ended when a line was printed.
func (r *Reading) RunsBefore(line int) (count int) {
	for _, p := range r.parts {
		if p.signed && p.last < line && (p.ended || p.checker.name == goTest) {
			count++
		}
	}
	return count
}

// Follows reports whether a check is of a later run than the one that has reported the problem on a line.
func (r *Reading) Follows(check Check, line int) bool {
	isOwn := func(problem Problem) bool { return problem.Line == line }
	return check.Line > line && check.part != nil && !slices.ContainsFunc(check.part.problems, isOwn)
}

// Failed reports whether the output names a test as failed, and known whether it has any outcome for it yet.
func (r *Reading) Failed(test string) (failed, known bool) {
	for _, p := range r.parts {
		known = known || p.ended
		for _, f := range p.files {
			failed = failed || slices.Contains(f.failed, p.checker.spell(test))
			known = known || slices.Contains(f.passed, p.checker.spell(test))
		}
	}
	return failed, failed || known
}

// Reports reports whether a problem's tool says, in each build of a watcher, what it has checked. Such a problem
// outlives the start of the next build.
func (r *Reading) Reports(location record.Location) bool {
	return slices.ContainsFunc(r.parts, func(p *part) bool {
		return p.checker.name == location.Subject.Checker && p.signed
	})
}
