package verdict

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// Add takes one of the run's problems, and fills in its Subject. If the problem is a known tool's, that also gives
// it its kind, and its tool if the reader had none.
func (r *Reading) Add(problem Problem) {
	r.problems = append(r.problems, problem)
	location := problem.Location
	location.Subject = record.Subject{Conditions: r.line}
	family := r.familyOf(problem)
	if family == nil {
		return
	}
	location.Kind = family.kind
	hasItsName := checkerNamed(problem.Tool) == family || checkerNamed(location.Tool) == family
	if family.kind != record.TestProblem && !hasItsName {
		location.Tool = cmp.Or(family.shownAs, family.name)
	}
	subject := &location.Subject
	subject.Checker = family.name
	subject.Path = problem.File
	subject.Test = family.spell(location.Test)
	if p := r.partOf(family, problem); p != nil {
		p.problems = append(p.problems, problem)
		subject.Conditions = r.conditions(p)
		if family.kind == record.TestProblem {
			if len(subject.Narrower) == 0 { // The test has run, so the configuration does not leave it out.
				subject.Narrower = []string{configured}
			}
			subject.Unit = p.unitOfTest(problem)
		} else if p.call != nil && family.name != cCompiler {
			subject.Via = p.call.scopes
		}
	}
	subject.Guards = r.guards(problem)
	subject.Wider = r.neededOptions(problem)
	if subject.Test != "" {
		subject.Skips = r.run.Disk.Source(subject.Path).Skips(subject.Test)
	}
}

// familyOf goes by the reader's word. Failing that, it takes the tool on the line that reads such files.
func (r *Reading) familyOf(problem Problem) *checker {
	family := checkerNamed(problem.Tool)
	switch problem.Kind {
	case record.TestProblem, record.ConflictProblem:
		if family == nil || family.kind != problem.Kind {
			return nil
		}
		return family
	case record.RuntimeProblem:
		return nil
	}
	var candidates []*checker
	for _, p := range r.parts {
		readsIt := cmdline.OneOf(filepath.Ext(problem.Path), p.checker.extensions) || filepath.Ext(problem.Path) == ""
		isAtWork := (p.origin != echoed || p.first < problem.Line) && (!p.green || problem.Line < p.last)
		if p.call != nil && readsIt && p.checker.extensions != "" && isAtWork {
			candidates = append(candidates, p.checker)
		}
	}
	if family != nil && family.kind == record.TestProblem {
		family = nil
	}
	if len(candidates) == 0 || family != nil && (family.extensions == "" || slices.Contains(candidates, family)) {
		return family
	}
	// The errors of compilers, and of pylint, are known by their form, so the others are another linter's.
	for _, candidate := range slices.Backward(candidates) {
		if candidate.kind == record.LintProblem && candidate.name != "pylint" {
			return candidate
		}
	}
	return cmp.Or(family, candidates[len(candidates)-1])
}

// partOf returns the run of a checker in which a problem was reported, or nil.
func (r *Reading) partOf(family *checker, problem Problem) (found *part) {
	for _, p := range r.parts {
		stream := r.streamOf(p.first)
		if p.checker != family || stream != "" && stream != r.streamOf(problem.Line) {
			continue
		}
		isOwn := p.call != nil && holdsAny(p.call.scopes, problem.File) ||
			slices.ContainsFunc(p.files, func(f *file) bool { return f.path == problem.File })
		switch {
		case found == nil:
			found = p
		case family.name == cCompiler || p.first == wholeRun: // Under make -j the order says nothing.
			if isOwn && p.first <= problem.Line {
				found = p
			}
		case p.first <= problem.Line:
			found = p
		case family.kind != record.TestProblem && found.ended && found.last < problem.Line:
			found = p // A compiler's only sign comes after its errors.
		}
	}
	return found
}

// neededOptions returns those of the run's wider options without which the problem could not have been found.
func (r *Reading) neededOptions(problem Problem) (needed []string) {
	subject := problem.Subject
	for _, option := range subject.Wider {
		isNeeded := true
		switch {
		case option == withTests || option == withDocs:
			isNeeded = false
		case option == "-race" || option == release:
			isNeeded = isGuarded(option, subject.Guards)
		case strings.HasPrefix(option, "-bench") || strings.HasPrefix(option, "-fuzz"):
			isNeeded = !strings.HasPrefix(problem.Test, "Test")
		case subject.Checker == cCompiler && cmdline.OneOf(option[:2], "-O -W -p"):
			addsWarnings := !strings.HasPrefix(option, "-Werror") && !strings.HasPrefix(option, "-Wno-")
			isNeeded = problem.Code != "" && addsWarnings
		}
		if isNeeded {
			needed = append(needed, option)
		}
	}
	if r.isInTests(problem) {
		needed = append(needed, withTests)
	}
	if strings.Contains(subject.Test, onlyDoctests.Values[0]) {
		needed = append(needed, withDocs)
	}
	return needed
}

// goTypeError knows the compiler's usual messages, for when gotestsum or vet passes them on as its own.
var goTypeError = lazy.Regexp(`undefined|^cannot |and not used|^missing return|^too many |^not enough |` +
	`^invalid operation|^syntax error|^unknown field|^assignment mismatch|redeclared`)

// isInTests reports whether a compiler finds a problem only when it also reads the tests.
func (r *Reading) isInTests(problem Problem) bool {
	path := filepath.ToSlash(problem.File)
	switch problem.Subject.Checker {
	case "go": // A message that is not the compiler's is from the vet that `go test` runs.
		isCompilers := problem.Tool != "" || goTypeError().MatchString(problem.Message)
		isVets := !isCompilers && slices.Contains(problem.Subject.Wider, withTests)
		return isVets || strings.HasSuffix(path, "_test.go")
	case "jvm":
		return strings.Contains(path, "/src/test/") && slices.Contains(problem.Subject.Wider, withTests)
	case "rustc", "clippy":
		return strings.HasPrefix(path, filepath.ToSlash(crateOf(problem.File).Path)+"/tests/") ||
			r.run.Disk.Source(problem.File).InTestModule(problem.Place.Line-1)
	}
	return false
}
