package verdict

import (
	"go/build"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/record"
)

// Judge compares checks with problems. It remembers the files that it reads, so use one for a moment only.
// The zero value is ready.
type Judge struct {
	files      map[string]*testcode.File
	patterns   map[string]*regexp.Regexp
	imports    map[string][]string
	goPackages map[string]*build.Package
}

// Covers reports whether a run that made a check would have reported a problem, were that still there.
// Which of the two came first is for the caller to say.
func (j *Judge) Covers(check record.Check, problem record.Location) bool {
	subject := problem.Subject
	if check.Checker == "" {
		return isSameLine(check.Conditions, subject.Conditions) && j.passesAll(check.Filters, &problem)
	}
	// pytest runs unittest's tests too. The other way round, only the test's name or its class tells.
	isFamily := check.Checker == subject.Checker || check.Checker == "pytest" && subject.Checker == "unittest" ||
		check.Checker == "unittest" && subject.Checker == "pytest" && (check.Named || j.isTestCase(subject))
	isOtherUnit := check.Unit != "" && subject.Unit != "" && check.Unit != subject.Unit
	if !isFamily || isOtherUnit || !reaches(check.Scopes, subject) && !j.isImported(check, subject) {
		return false
	}
	if !j.passesAll(check.Filters, &problem) || hasBuiltOtherwise(check, subject) {
		return false
	}
	if check.Named {
		return true
	}
	isLacking := func(option string) bool {
		return !slices.Contains(check.Wider, option) && !j.changesNothing(option, subject)
	}
	if slices.ContainsFunc(subject.Wider, isLacking) || j.isNarrowedOut(check, subject) {
		return false
	}
	return problem.Kind != record.TestProblem || !j.mayHavePassedOver(check, subject)
}

// isSameLine reports whether a later line has run all the programs of an earlier one. If it has failed, it must be
// the very same.
func isSameLine(later, earlier record.Conditions) bool {
	hasRunAll := len(earlier.Steps) > 0 && isSubset(earlier.Steps, later.Steps)
	return hasRunAll && (later.Line == "" || later.Line == earlier.Line)
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

// mayHavePassedOver reports whether a test that a run did not name may have been left out or skipped.
func (j *Judge) mayHavePassedOver(check record.Check, subject record.Subject) bool {
	skippedMore := check.Skipped > subject.Skipped
	if check.Unsure && check.Line != subject.Line {
		ranOthers := check.Ran > 0 && (check.Ran < subject.Ran || subject.Unsure && check.Ran != subject.Ran)
		if ranOthers || skippedMore {
			return true
		}
	}
	isCounted := subject.Checker != goTest && (subject.Checker != "junit" || check.Ran > 0)
	if subject.Test == "" || isCounted && check.Skipped == 0 {
		return false
	}
	mayHaveSkippedIt := skippedMore || !isCounted
	if mayHaveSkippedIt && !isSubset(subject.Setting, check.Setting) {
		return true // It lacks something that the test was given, and a helper or a hook may ask for.
	}
	if mayHaveSkippedIt && j.mayHaveSkippedByVariable(check, subject) {
		return true
	}
	skips := j.source(subject.Path).Skips(subject.Test)
	hasNewSetting := !isSubset(check.Setting, subject.Setting)
	return skips > subject.Skips || skips > 0 && (skippedMore || mayHaveSkippedIt && hasNewSetting)
}

// reaches reports whether scopes hold a subject's file, or all that led to it.
func reaches(scopes []record.Scope, subject record.Subject) bool {
	if holdsAny(scopes, subject.Path) {
		return true
	}
	if subject.Path == "" { // The output has not said in which file the test is, so it takes a run of a directory.
		return slices.ContainsFunc(scopes, func(scope record.Scope) bool {
			return scope.Deep && isDirectory(scope.Path)
		})
	}
	if filepath.Base(subject.Path) == "conftest.py" && subject.Checker == "pytest" {
		// pytest loads it for every test below it.
		below := record.Scope{Path: filepath.Dir(subject.Path), Deep: true}
		return slices.ContainsFunc(scopes, func(scope record.Scope) bool { return holds(below, scope.Path) })
	}
	isMissing := func(via record.Scope) bool {
		return !slices.ContainsFunc(scopes, func(scope record.Scope) bool {
			return scope == via || scope.Deep && holds(scope, filepath.Join(via.Path, "inside"))
		})
	}
	return len(subject.Via) > 0 && !slices.ContainsFunc(subject.Via, isMissing)
}

// Within reports whether a file is in one of the scopes.
func Within(scopes []record.Scope, path string) bool { return holdsAny(scopes, path) }

func holdsAny(scopes []record.Scope, path string) bool {
	return slices.ContainsFunc(scopes, func(scope record.Scope) bool { return holds(scope, path) })
}

func holds(scope record.Scope, path string) bool {
	rest, isBelow := strings.CutPrefix(path, strings.TrimSuffix(scope.Path, separator)+separator)
	switch {
	case scope.Path == "":
		return false
	case scope.Path == path:
		return true
	case !isBelow:
		return !scope.Deep && strings.ContainsAny(scope.Path, "*?{") && matchesGlob(scope.Path, path)
	case !scope.Deep:
		return !strings.Contains(rest, separator)
	}
	for dir := filepath.Dir(path); scope.Fence != "" && len(dir) > len(scope.Path); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, scope.Fence)) {
			return false
		}
	}
	return true
}

const separator = string(filepath.Separator)

var globToPattern = strings.NewReplacer(
	`\*\*/`, `(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`, `\{`, `(?:`, `\}`, `)`, `,`, `|`)

// matchesGlob knows *, ?, ** and {a,b}.
func matchesGlob(glob, path string) bool {
	pattern := "^" + globToPattern.Replace(regexp.QuoteMeta(filepath.ToSlash(glob))) + "$"
	matched, _ := regexp.MatchString(pattern, filepath.ToSlash(path)) // A glob with a stray brace matches nothing.
	return matched
}

// remember returns what a map has for a key, and computes that the first time.
func remember[T any](known *map[string]T, key string, compute func() T) T {
	if value, isKnown := (*known)[key]; isKnown {
		return value
	}
	if *known == nil {
		*known = map[string]T{}
	}
	value := compute()
	(*known)[key] = value
	return value
}

func (j *Judge) source(path string) *testcode.File {
	return remember(&j.files, path, func() *testcode.File { return testcode.New(readText(path)) })
}

// definition finds a problem's test in its file. If its title is made up when it runs, the marked line stands in.
func (j *Judge) definition(problem *record.Location) (testcode.Block, bool) {
	source := j.source(problem.Subject.Path)
	if block, found := source.Find(problem.Subject.Test); found || problem.Path != problem.Subject.Path {
		return block, found
	}
	line := slices.Index(source.Lines, problem.Text) // The file may have changed, so its number is of no use.
	isOnlyOne := line >= 0 && !slices.Contains(source.Lines[line+1:], problem.Text)
	return testcode.Block{First: line, Last: line}, isOnlyOne
}

// pattern returns nil for a source that is not RE2.
func (j *Judge) pattern(source string) *regexp.Regexp {
	return remember(&j.patterns, source, func() *regexp.Regexp {
		compiled, _ := regexp.Compile(source)
		return compiled
	})
}

// isTestCase reports whether a Python test is a method of one of unittest's classes.
func (j *Judge) isTestCase(subject record.Subject) bool {
	class, _, _ := strings.Cut(subject.Test, "::")
	return slices.ContainsFunc(j.source(subject.Path).Lines, func(line string) bool {
		return strings.HasPrefix(line, "class "+class+"(") && strings.Contains(line, "TestCase")
	})
}
