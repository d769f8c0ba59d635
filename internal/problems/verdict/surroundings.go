package verdict

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file tells whether a run has missed a problem because it had other variables, or built other code.

// release is the wider option of cargo's builds that have no debug assertions, however the line asks for that.
const release = "release"

// guards returns the words of the options that decide whether a problem can show at all.
func (r *Reading) guards(problem Problem) (words []string) {
	switch problem.Subject.Checker {
	case goTest:
		if strings.Contains(problem.Message, "data race") || strings.Contains(problem.Message, "race detected") {
			words = []string{"race"}
		}
	case cCompiler:
		if !strings.Contains(problem.Text, "#error") { // That asks for a macro, so giving one mends it.
			words = r.run.Disk.Source(problem.Path).Macros(problem.Place.Line - 1)
		}
	case cargoTest, "rustc", "clippy":
		attributes := r.run.Disk.Source(problem.Path).Attributes(problem.Place.Line - 1)
		if problem.Test != "" {
			attributes += r.run.Disk.Source(problem.File).Annotations(problem.Subject.Test)
		}
		isChecked := strings.Contains(problem.Message, "with overflow")
		if isChecked || strings.Contains(attributes+problem.Text, "debug_assert") {
			words = append(words, release)
		}
		if strings.Contains(attributes, "feature") {
			words = append(words, "features", "F")
		}
	}
	return words
}

var optionWord = lazy.Regexp(`\w+`)

func isGuarded(option string, guards []string) bool {
	return len(guards) > 0 && slices.ContainsFunc(optionWord().FindAllString(option, -1), func(word string) bool {
		return slices.Contains(guards, word)
	})
}

// hasBuiltOtherwise reports whether only one of two runs had an option that guards a problem.
func hasBuiltOtherwise(check record.Check, subject record.Subject) bool {
	return len(subject.Guards) > 0 && slices.ContainsFunc(difference(check.Wider, subject.Wider),
		func(option string) bool { return isGuarded(option, subject.Guards) })
}

// difference returns what is in only one of two lists.
func difference(a, b []string) []string {
	return slices.DeleteFunc(slices.Concat(a, b), func(one string) bool {
		return slices.Contains(a, one) && slices.Contains(b, one)
	})
}

// variablesOf returns what a step's environment is known to hold.
func variablesOf(step cmdline.Step) cmdline.Exports {
	variables := step.Exports
	for _, assignment := range assignments(step) {
		name, value, _ := strings.Cut(assignment, "=")
		variables = variables.With(name + "=" + strings.Trim(value, `'"`))
	}
	return variables
}

// fingerprints hashes variables. So little of a value's hash is kept that no secret can be guessed from it.
func fingerprints(variables cmdline.Exports) (hashed []string) {
	const valueDigits = 2
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		hashed = append(hashed, hashName(name)+hash([]string{value})[:valueDigits])
	}
	return hashed
}

func hashName(name string) string {
	const digits = 8
	if strings.HasPrefix(name, cmdline.Unseen) {
		return cmdline.Unseen + hash([]string{name})[:digits]
	}
	return hash([]string{name})[:digits]
}

// mayHaveSkippedByVariable reports whether two runs differ in a variable by which a test may skip itself.
func (j *Judge) mayHaveSkippedByVariable(check record.Check, subject record.Subject) bool {
	changed := difference(check.Variables, subject.Variables)
	if len(changed) == 0 {
		return false
	}
	names, isGated := j.source(subject.Path).Gate(subject.Test, j.helpers(subject))
	return isGated && slices.ContainsFunc(changed, func(variable string) bool {
		isIt := func(name string) bool { return strings.HasPrefix(variable, hashName(name)) }
		return len(names) == 0 || strings.HasPrefix(variable, cmdline.Unseen) || slices.ContainsFunc(names, isIt)
	})
}

// helpers returns the other files that may skip a test: pytest's conftest.py, or for Go the package's tests and
// the packages of the module that they import.
func (j *Judge) helpers(subject record.Subject) (files []*testcode.File) {
	dir := filepath.Dir(subject.Path)
	var paths []string
	if subject.Checker == "pytest" {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			paths = append(paths, filepath.Join(dir, "conftest.py"))
		}
	}
	if subject.Checker == goTest {
		paths = filesIn(dir, "_test.go")
		for _, imported := range j.goTestImports(dir) {
			paths = append(paths, helperFiles(imported)...)
		}
	}
	for _, path := range paths {
		files = append(files, j.source(path))
	}
	return files
}

// helperFiles returns the files of a package, if it helps with tests.
func helperFiles(dir string) []string {
	paths := slices.DeleteFunc(filesIn(dir, ".go"), func(path string) bool {
		return strings.HasSuffix(path, "_test.go")
	})
	if !slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(readText(path), `"testing"`) }) {
		return nil
	}
	return paths
}

func filesIn(dir, suffix string) (paths []string) {
	entries, _ := os.ReadDir(dir) // What was read is still of use.
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
