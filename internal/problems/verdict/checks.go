package verdict

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
)

// This file turns the parts of known tools into checks.

// configured stands for the narrower options that a project's configuration gives to every run.
const configured = "configured"

// conditions says how a part was run.
func (r *Reading) conditions(p *part) record.Conditions {
	conditions := record.Conditions{Unsure: true}
	if p.call != nil {
		conditions = p.call.conditions
	} else if p.checker.kind == record.TestProblem {
		conditions.Variables = fingerprints(variablesOf(r.mainStep()))
	}
	conditions.Steps = r.line.Steps
	conditions.Line = r.line.Line
	conditions.Ran = p.counts.ran()
	conditions.Skipped = p.counts.skipped
	isExplained := p.call != nil && p.call.filtersTests()
	if conditions.Unsure && (p.counts.filtered > 0 && !isExplained || r.maySelectUnseen(p)) {
		conditions.Narrower = slices.Concat(conditions.Narrower, []string{"selected by " + r.line.Line})
	} else if p.counts.filtered > 0 && !isExplained {
		conditions.Narrower = []string{configured}
	}
	switch {
	case p.counts.failed > 0 && p.call != nil && p.call.has(stepwise): // It has begun at its own last failure.
		conditions.Narrower = slices.Concat(conditions.Narrower, []string{stepwise})
	case p.checker.name == "go" && p.signed, p.checker.name == "rustc" && p.unit == "test":
		conditions.Wider = slices.Concat(conditions.Wider, []string{withTests})
	case p.isDoctests():
		conditions.Wider = slices.Concat(conditions.Wider, []string{withDocs})
	case p.checker.name == cargoTest && (p.unit != "" || !r.passed(p)):
		isDocs := func(option string) bool { return option == withDocs }
		conditions.Wider = slices.DeleteFunc(slices.Clone(conditions.Wider), isDocs)
	}
	return conditions
}

const stepwise = "--sw --stepwise"

// filtersTests reports whether a call explains why a summary counts some tests as filtered out. Those of the files
// that pytest is told to ignore are not counted.
func (c *call) filtersTests() bool {
	isCounted := func(filter record.Filter) bool { return !filter.Not || filter.Syntax != "node" }
	isCountedOption := func(option string) bool { return !strings.HasPrefix(option, "--ignore-glob") }
	return slices.ContainsFunc(c.selection, isCounted) || slices.ContainsFunc(c.conditions.Narrower, isCountedOption) ||
		c.has("--deselect --lf --last-failed "+stepwise)
}

// mainStep returns the step that has most likely run the tools which the line does not name.
func (r *Reading) mainStep() cmdline.Step {
	return r.run.Steps[max(0, slices.IndexFunc(r.run.Steps, func(step cmdline.Step) bool { return !IsNoise(step) }))]
}

// maySelectUnseen reports whether the line has arguments that may select tests, and that cannot be followed to the
// runner: they go to a script or an alias, or are in a variable.
func (r *Reading) maySelectUnseen(p *part) bool {
	if p.checker.kind != record.TestProblem {
		return false
	}
	if p.call != nil && (p.origin != scripted || !p.call.conditions.Unsure && !p.call.isMerged) {
		return p.call.hidesFilter
	}
	return r.hasOwnArguments()
}

// hasOwnArguments reports whether a step is given more than a target, a script's name and files.
func hasOwnArguments(step cmdline.Step) bool {
	dir, words := plainWords(step)
	isTarget := func(word string) bool { return words[0] == "make" && !strings.Contains(word, "=") }
	if words[0] == "npm" {
		words = words[min(1, len(words)-1):]
	}
	return !IsNoise(step) && slices.ContainsFunc(words[1:], func(word string) bool {
		return !isTarget(word) && !exists(cmdline.Resolve(dir, word))
	})
}

func (p *part) isDoctests() bool { return strings.HasPrefix(p.unit, "Doc_tests ") }

// base returns the check of all that a part was asked for.
func (r *Reading) base(p *part) record.Check {
	check := record.Check{Checker: p.checker.name, Filters: p.filters, Conditions: r.conditions(p)}
	if p.call != nil {
		check.Filters = slices.Concat(p.filters, p.call.selection)
		check.Scopes = p.call.scopes
	}
	if Interrupted(r.run.Command) {
		check.Line = "" // A watcher selects other tests in each build, though its line stays the same.
	}
	if check.Unsure && len(check.Scopes) == 0 {
		check.Scopes = r.assumedScopes(p)
	}
	return check
}

// assumedScopes guesses what a tool was asked for: the source files on the line, or else its whole project.
func (r *Reading) assumedScopes(p *part) (scopes []record.Scope) {
	if p.checker.kind != record.TestProblem && p.checker.root == "" {
		return nil // A linter may well have been given only some files.
	}
	for _, step := range r.run.Steps {
		_, words := plainWords(step)
		for _, word := range words {
			if filepath.IsAbs(word) && strings.Contains(filepath.Base(word), "test") && isSource(word) {
				scopes = append(scopes, record.Scope{Path: r.run.Disk.Path(word)})
			}
		}
	}
	dir := r.run.Disk.Path(p.dir)
	if p.dir == "" {
		dir = r.run.Disk.Path(r.run.Disk.Dir(p.last))
	}
	if len(scopes) > 0 || dir == "" {
		return scopes
	}
	return []record.Scope{p.checker.project(dir)}
}

func isSource(path string) bool {
	return slices.Contains(strings.Fields(jsFiles+" .py .rb"), filepath.Ext(path))
}

// sourceChecks is for a compiler or a linter.
func (r *Reading) sourceChecks(p *part) (checks []record.Check) {
	if p.call != nil && p.call.isIdle {
		return nil
	}
	check := r.base(p)
	check.Unsure = false
	if p.checker.name == cCompiler && p.call == nil { // CMake names each file, but not its flags.
		return r.builtFiles(p, check)
	}
	var proven []record.Scope
	for _, f := range p.files {
		if f.green && f.path != unknownFile {
			proven = append(proven, record.Scope{Path: f.path})
		}
	}
	if r.passed(p) {
		check.Scopes = slices.Concat(check.Scopes, proven)
		if r.passesBlindly(p) {
			return nil
		}
		if !r.isWhole() { // Warnings may have gone where they were not seen.
			check.Filters = append(slices.Clone(check.Filters), onlyErrors)
		}
		return withScopes(check)
	}
	failing := check
	check.Scopes = proven
	return append(withScopes(check), r.failingChecks(p, failing)...)
}

var onlyErrors = only("error", "")

// passesBlindly reports whether a linter was told to pass whatever it finds, and to keep that from the screen.
func (r *Reading) passesBlindly(p *part) bool {
	return p.call != nil && p.call.has("--exit-zero") && (!r.isWhole() || p.call.has("-o --output-file"))
}

// failingChecks is for a compiler or a linter that has reported errors, and with that has replaced the earlier ones.
func (r *Reading) failingChecks(p *part, check record.Check) []record.Check {
	isOver := p.ended || !Interrupted(r.run.Command)
	if !isOver || !r.isWhole() || !slices.ContainsFunc(p.problems, isError) {
		return nil
	}
	if p.checker.unitOf != nil && (p.call == nil || !p.call.compilesAll()) {
		check.Scopes = p.failedUnits()
	}
	if p.stopped || p.hasEarlyError() {
		if p.checker.early == "" {
			return nil
		}
		check.Filters = append(slices.Clone(check.Filters), only("message", p.checker.early))
	}
	if cut := p.cutMessages(); len(cut) > 0 {
		check.Filters = append(slices.Clone(check.Filters), except("message", cut...))
	}
	if len(check.Scopes) == 0 { // Its line does not say which files it has read, but its errors name some.
		check.Scopes = p.failedFiles()
	}
	return withScopes(check)
}

// cutMessages returns a pattern for each message that the tool has shown as often as it will.
func (p *part) cutMessages() (patterns []string) {
	counts := map[string]int{}
	for _, problem := range p.problems {
		first, _, _ := strings.Cut(problem.Message, "\n")
		counts[first]++
		if counts[first] == p.checker.maxAlike {
			patterns = append(patterns, " "+regexp.QuoteMeta(first)+"$")
		}
	}
	return patterns
}

// compilesAll reports whether a compiler was given its files by name, and so has read them all.
func (c *call) compilesAll() bool {
	return slices.Contains([]string{"javac", "kotlinc", "rustc"}, c.step.Program())
}

func (p *part) hasEarlyError() bool {
	if p.checker.early == "" {
		return false
	}
	early := regexp.MustCompile(p.checker.early)
	return slices.ContainsFunc(p.problems, func(problem Problem) bool {
		return isError(problem) && early.MatchString(codeAndMessage(*problem.Location))
	})
}

func codeAndMessage(location record.Location) string {
	first, _, _ := strings.Cut(location.Message, "\n")
	return location.Code + " " + first
}

func (p *part) failedUnits() []record.Scope { return p.failedScopes(p.checker.unitOf) }

func (p *part) failedFiles() []record.Scope {
	return p.failedScopes(func(file string) record.Scope { return record.Scope{Path: file} })
}

func (p *part) failedScopes(scopeOf func(file string) record.Scope) (scopes []record.Scope) {
	for _, problem := range p.problems {
		if unit := scopeOf(problem.File); isError(problem) && !slices.Contains(scopes, unit) {
			scopes = append(scopes, unit)
		}
	}
	return scopes
}

func (r *Reading) builtFiles(p *part, check record.Check) []record.Check {
	for _, f := range p.files {
		if f.path != unknownFile && !Interrupted(r.run.Command) && r.isWhole() && !p.hasEarlyError() {
			check.Scopes = append(check.Scopes, record.Scope{Path: f.path})
		}
	}
	return withScopes(check)
}

// withScopes drops a check that has checked nothing.
func withScopes(check record.Check) []record.Check {
	if len(check.Scopes) == 0 {
		return nil
	}
	return []record.Check{check}
}
