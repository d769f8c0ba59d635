package verdict

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// testChecks is for a test runner. The evidence is, from the best down: a test that is named with its outcome,
// a file that has run to its end, and a summary of all that the line asks for.
func (r *Reading) testChecks(p *part) (checks []record.Check) {
	if p.call != nil && p.call.isIdle {
		return nil
	}
	base := r.base(p)
	if p.isDoctests() {
		base.Filters = append(slices.Clone(base.Filters), onlyDoctests)
	} else {
		base.Unit = p.unit
	}
	checks = p.failedAgain(base.Wider)
	anywhere := r.anywhere(p, base)
	hasFiles := false
	for _, f := range p.files {
		hasFiles = hasFiles || f.begun
		if f.path == unknownFile {
			continue
		}
		check := base
		check.Scopes = anywhere
		if f.path != "" {
			check.Scopes = []record.Scope{{Path: f.path}}
		}
		if f.unit != "" {
			check.Unit = f.unit
		}
		if len(f.passed) > 0 {
			checks = append(checks, p.namedCheck(check, f))
		}
		if r.hasRun(p, f) {
			check.Ran = 0 // The file's name says more than the count.
			checks = append(checks, p.exceptUnchecked(check, f))
		} else if f.begun || f.path != "" && p.ended {
			checks = append(checks, r.untilStop(p, check, f)...)
		}
	}
	if !r.hasRunAll(p) {
		if !hasFiles {
			checks = append(checks, r.untilStop(p, base, p.files...)...)
		}
		return checks
	}
	switch {
	case p.unit != "":
		base.Scopes = anywhere
		base.Ran = 0
	case p.checker.unitOf != nil && !r.passed(p) && (p.checker.name != goTest || base.Unsure):
		base.Scopes = p.failedUnits()
	case hasFiles && !r.run.Lossy:
		// A configuration may leave out what the line seems to ask for, so this is only for tests of no known file.
		base.Filters = append(slices.Clone(base.Filters), only("file", ""))
	case !base.Unsure: // Another configuration may have other tests.
		base.Filters = append(slices.Clone(base.Filters), only("configuration", configurationOf(base.Conditions)))
	}
	return append(checks, withScopes(p.exceptUnchecked(base, p.files...))...)
}

// anywhere returns where a test may be that the output names without its file.
func (r *Reading) anywhere(p *part, base record.Check) []record.Scope {
	if len(base.Scopes) > 0 && (p.checker.name != cargoTest || !base.Unsure) {
		return base.Scopes
	}
	return []record.Scope{{Path: r.run.Disk.Path(r.run.Disk.Dir(p.last)), Deep: true}}
}

// failedAgain replaces the earlier problems of each test whose failure has been located.
func (p *part) failedAgain(wider []string) (checks []record.Check) {
	at := map[string]int{}
	for _, problem := range p.problems {
		if problem.Unplaced || problem.File == "" { // An earlier run may have said more.
			continue
		}
		if _, known := at[problem.File]; !known {
			at[problem.File] = len(checks)
			checks = append(checks, record.Check{
				Checker: p.checker.name, Scopes: []record.Scope{{Path: problem.File}}, Named: true,
				Filters: []record.Filter{{Syntax: "failure"}}, Conditions: record.Conditions{Wider: wider},
			})
		}
		names := &checks[at[problem.File]].Filters[0].Values
		*names = append(*names, problem.Subject.Test)
	}
	return checks
}

// namedCheck is for the tests that are named as passed. Where names are only titles, another test of that name may
// have failed or been skipped.
func (p *part) namedCheck(check record.Check, f *file) record.Check {
	named := record.Check{Checker: check.Checker, Scopes: check.Scopes, Unit: check.Unit, Named: true}
	named.Wider = check.Wider
	named.Filters = []record.Filter{{Syntax: "name", Values: f.passed}}
	if others := slices.Concat(f.failed, f.skipped); len(others) > 0 {
		named.Filters = append(named.Filters, except("name", others...))
	}
	return named
}

// exceptUnchecked takes out of a check the tests that have failed or were skipped, with those inside them.
func (p *part) exceptUnchecked(check record.Check, files ...*file) record.Check {
	var names, unloaded []string
	for _, f := range p.files {
		if slices.Contains(files, f) || f.isUnnamed() {
			// jest names a test that its filter leaves out by its own title, which one that has run may have too.
			isLeftOut := func(title string) bool {
				return len(p.filters) > 0 && p.call != nil && p.call.disk.Source(f.path).SharesTitle(title)
			}
			names = slices.Concat(names, slices.DeleteFunc(slices.Clone(f.skipped), isLeftOut), withoutParents(f.failed))
		}
	}
	for _, problem := range p.problems {
		if problem.Test == "" {
			unloaded = append(unloaded, problem.File)
		} else if problem.File == "" || holdsAny(check.Scopes, problem.File) {
			names = append(names, problem.Subject.Test)
		}
	}
	check.Filters = slices.Clone(check.Filters)
	if len(names) > 0 {
		check.Filters = append(check.Filters, except("within", names...))
	}
	if len(unloaded) > 0 {
		check.Filters = append(check.Filters, except("file", unloaded...))
	}
	return check
}

// withoutParents leaves out the Go tests that have failed because one of their subtests did.
func withoutParents(names []string) []string {
	parents := map[string]bool{}
	for _, name := range names {
		for strings.Contains(name, "/") {
			name = name[:strings.LastIndexByte(name, '/')]
			parents[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return parents[name] })
}

// hasRun reports whether all selected tests of a file have run, and those that failed are known.
func (r *Reading) hasRun(p *part, f *file) bool {
	// A watcher of jest's says only in its last line which tests it has selected.
	isUndecided := p.checker.name == "jest" && !p.ended && Interrupted(r.run.Command)
	isInFile := func(problem Problem) bool { return problem.File == f.path }
	switch {
	case !f.begun || f.skippedWhole || f.stopped || isUndecided:
		return false
	case f.green:
		return true
	case p.checker.name == "vitest" && !slices.ContainsFunc(p.problems, isInFile):
		return false // Its watcher lists a file that failed earlier, without running it.
	case p.checker.name == goTest:
		return f.finished && len(f.failed) > 0 && !p.stopped && r.isWhole() && !p.stopsAtFailure()
	}
	return r.knowsFailures(p) && (f.finished || r.hasRunAll(p))
}

// hasRunAll reports whether the run has come to its proper end, and its failures are known.
func (r *Reading) hasRunAll(p *part) bool {
	if !p.counts.given {
		isOnlyPackages := p.checker.name == goTest && p.signed
		return p.call != nil && r.passed(p) && !p.stopped && !isOnlyPackages
	}
	isOver := p.ended || !Interrupted(r.run.Command)
	endedEarly := p.stopped || p.counts.failed > 0 && p.stopsAtFailure()
	return isOver && !endedEarly && p.counts.ran() > 0 && r.knowsFailures(p)
}

func (p *part) stopsAtFailure() bool { return p.call != nil && p.call.has(p.call.stops) }

// knowsFailures reports whether each failure that the summary counts has been named. If not, it may be any test's.
func (r *Reading) knowsFailures(p *part) bool {
	named := 0
	for _, f := range p.files {
		named += len(f.failed)
	}
	type test struct{ file, name string }
	located := map[test]bool{}
	for _, problem := range p.problems {
		located[test{file: problem.File, name: problem.Test}] = true
	}
	if p.checker.name == cargoTest || p.checker.name == "vitest" || !r.isWhole() {
		named = p.distinctFailures() // These name a failure twice.
	}
	return p.counts.given && !r.mayLackFailures(p) && max(named, len(located)) >= p.counts.failed
}

// distinctFailures counts a test once, whether it is named by its title or in full.
func (p *part) distinctFailures() (count int) {
	for _, f := range p.files {
		names := map[string]bool{}
		for _, name := range f.failed {
			names[name] = true
		}
		for _, full := range f.failed {
			for _, title, more := strings.Cut(full, " "); more; _, title, more = strings.Cut(title, " ") {
				delete(names, title)
			}
		}
		count += len(names)
	}
	return count
}

// unitOfTest returns the class or the binary of a test that has failed.
func (p *part) unitOfTest(problem Problem) string {
	test := problem.Subject.Test
	if p.checker.name == "junit" {
		return strings.TrimSuffix(filepath.Base(problem.File), filepath.Ext(problem.File))
	}
	if p.isDoctests() {
		return ""
	}
	// Several crates may have a test of this name, so it is the one that was named last.
	unit := p.unit
	nearest := -1
	for _, f := range p.files {
		for i, name := range f.failed {
			if at := f.failedAt[i]; f.unit != "" && name == test && nearest < at && at <= problem.Line {
				unit = f.unit
				nearest = at
			}
		}
	}
	return unit
}

// TestFile returns the file that the output gives for a failed test, or "".
func (r *Reading) TestFile(test string, line int) string {
	for _, p := range r.parts {
		for _, f := range p.files {
			isFile := f.path != "" && f.path != unknownFile && p.checker.name != goTest
			if isFile && p.last >= line && slices.Contains(f.failed, p.checker.spell(test)) {
				return f.path
			}
		}
	}
	return ""
}
