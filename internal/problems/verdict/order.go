package verdict

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/record"
)

// This file tells which tests had run when a run stopped at a failure or a crash. If the output names none that
// passed, only their order says so.

// untilStop narrows a check to the tests that come before one that has failed.
func (r *Reading) untilStop(p *part, check record.Check, files ...*file) []record.Check {
	hasNamedAll := r.knowsFailures(p) || p.checker.name == goTest
	if !r.isWhole() || !hasNamedAll || !r.keepsOrder(p) {
		return nil
	}
	reached := only("before")
	for _, problem := range p.problems {
		if problem.Test != "" && holdsAny(check.Scopes, problem.File) {
			reached.Values = append(reached.Values, problem.File+"::"+problem.Subject.Test)
		}
	}
	if len(reached.Values) == 0 {
		return nil
	}
	reached.Values = reached.Values[len(reached.Values)-1:] // The last has come furthest.
	check.Filters = append(slices.Clone(check.Filters), reached)
	return []record.Check{p.exceptUnchecked(check, files...)}
}

// keepsOrder reports whether a part has run its tests in the order of their source.
func (r *Reading) keepsOrder(p *part) bool {
	if p.call == nil || p.call.has(p.call.shuffles) {
		return false
	}
	if p.checker.name == goTest {
		return true
	}
	// A plugin or a helper may shuffle them. pytest's says so only in a header that -q leaves out, and in its cache.
	cache := filepath.Join(configurations["pytest"].nearest(p.call.path(".")), ".pytest_cache", "v")
	seeds, _ := filepath.Glob(filepath.Join(cache, "random*seed")) // A bad pattern finds nothing.
	isShuffled := strings.Contains(r.run.Command.Output, "Randomized with seed") || len(seeds) > 0
	return cmdline.OneOf(p.checker.name, "pytest mocha rspec") && len(p.call.split.Operands) <= 1 && !isShuffled
}

// runsBefore takes a test as "path::name". The files of a directory run in the order of their names, and the tests of
// a file in that of their lines, but for the exceptions that [turn] lists.
func runsBefore(j *Judge, value string, problem *record.Location) match {
	path, test, _ := strings.Cut(value, "::")
	reached, isReachedKnown := j.turnOf(record.Subject{Checker: problem.Subject.Checker, Path: path, Test: test})
	own, isKnown := j.turnOf(problem.Subject)
	switch {
	case !isReachedKnown || !isKnown || own.isPutOff || filepath.Dir(own.path) != filepath.Dir(path):
		return no
	case own.depth > reached.depth:
		return no
	case own.isExternal != reached.isExternal:
		return matchIf(reached.isExternal)
	case own.path != reached.path:
		return matchIf(own.path < reached.path)
	}
	return matchIf(own.line < reached.line)
}

// turn is what decides when a test runs.
type turn struct {
	path string
	line int
	// Go runs the tests of a package's _test package after its own. It puts off all but plain, serial tests.
	isExternal, isPutOff bool
	// depth is the test's indentation, in mocha and RSpec. They run a group's own tests before its inner groups.
	depth int
}

func (j *Judge) turnOf(subject record.Subject) (found turn, isDefined bool) {
	source := j.source(subject.Path)
	function, class := testcode.Function(subject.Test)
	block, isDefined := source.Find(subject.Test)
	found = turn{path: subject.Path, line: block.First}
	switch subject.Checker {
	case goTest:
		block, isDefined = source.Find(function)
		isExternal := func(line string) bool { return strings.HasPrefix(line, "package ") && hasWord(line, "_test") }
		isParallel := func(line string) bool { return strings.Contains(line, "Parallel(") }
		found.line = block.First
		found.isExternal = slices.ContainsFunc(source.Lines, isExternal)
		found.isPutOff = !strings.HasPrefix(function, "Test") ||
			slices.ContainsFunc(source.Lines[block.First:block.Last+1], isParallel)
	case "pytest":
		// An inherited test runs with the class that inherits it. Those of unittest's classes run by name.
		isClass := func(line string) bool { return class != "" && hasWord(line, "class "+class) }
		found.line = max(block.First, slices.IndexFunc(source.Lines, isClass))
		found.isPutOff = j.isTestCase(subject) || j.mayRunByParameter(subject)
	case "mocha", "rspec":
		found.depth = len(source.Lines[block.First]) - len(strings.TrimLeft(source.Lines[block.First], " \t"))
		isDefined = isDefined && source.IsOnlyInGroups(block.First) // A shared one runs where it is included.
	default:
		return found, false
	}
	return found, isDefined
}

// mayRunByParameter reports whether pytest may have sorted a test by the parameter of a fixture that tests share.
func (j *Judge) mayRunByParameter(subject record.Subject) bool {
	hasScope := func(file *testcode.File) bool {
		return slices.ContainsFunc(file.Lines, func(line string) bool { return strings.Contains(line, "scope=") })
	}
	files := append(j.helpers(subject), j.source(subject.Path))
	return strings.Contains(subject.Test, "[") && slices.ContainsFunc(files, hasScope)
}
