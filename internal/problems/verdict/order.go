package verdict

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/record"
)

// This file tells which Go tests had run when one of them crashed. Without -v, only their order says so.

// crashedTest returns the test at which a package has stopped, as "path::name", or "" if that tells nothing.
func (r *Reading) crashedTest(p *part, f *file) string {
	isInOrder := p.checker.name == goTest && p.call != nil && !p.call.has("-shuffle")
	if !isInOrder || !f.stopped || !r.isWhole() {
		return ""
	}
	for _, problem := range p.problems {
		isCrash := strings.Contains(problem.Message, ": panic: ") || strings.Contains(problem.Message, ": fatal error: ")
		if isCrash && strings.HasPrefix(problem.Test, "Test") && filepath.Dir(problem.File) == f.path {
			return problem.File + "::" + problem.Test
		}
	}
	return ""
}

// runsBefore takes the test that crashedTest has given. Go runs a package's own tests and then those of its _test
// package, by file and by line, but puts off those that are parallel.
func runsBefore(j *Judge, value string, problem *record.Location) match {
	path, test, _ := strings.Cut(value, "::")
	crashed, isCrashedKnown := j.turnOf(path, test)
	own, isKnown := j.turnOf(problem.Subject.Path, problem.Subject.Test)
	if !isCrashedKnown || !isKnown || own.isParallel || !strings.HasPrefix(problem.Subject.Test, "Test") {
		return no
	}
	switch {
	case own.isExternal != crashed.isExternal:
		return matchIf(crashed.isExternal)
	case own.path != crashed.path:
		return matchIf(own.path < crashed.path)
	}
	return matchIf(own.line < crashed.line)
}

// turn is what decides when a Go test runs.
type turn struct {
	isExternal, isParallel bool
	path                   string
	line                   int
}

func (j *Judge) turnOf(path, test string) (found turn, isDefined bool) {
	source := j.source(path)
	function, _ := testcode.Function(test)
	block, isDefined := source.Find(function)
	isExternal := func(line string) bool { return strings.HasPrefix(line, "package ") && hasWord(line, "_test") }
	isParallel := func(line string) bool { return strings.Contains(line, "Parallel(") }
	return turn{
		isExternal: slices.ContainsFunc(source.Lines, isExternal),
		isParallel: slices.ContainsFunc(source.Lines[block.First:block.Last+1], isParallel),
		path:       path, line: block.First,
	}, isDefined
}
