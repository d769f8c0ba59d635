package locate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// inTest chooses the line to mark for a failed test, and puts it first among the places. That is where the code
// under test has raised an error, or else the test's own line, and not that of a helper which many tests share.
// It also returns the test's file, or nil.
func (r *resolver) inTest(f *finding, places []found, reading *verdict.Reading) ([]found, *file) {
	testFile, block, isDefined := r.findTest(f, places, reading)
	if len(places) == 0 {
		if !isDefined || f.confidence != lastResort {
			return nil, nil
		}
		return []found{r.wholeLine(testFile, block.First)}, testFile
	}
	raised := places[0]
	if testFile == nil || !r.isTestCode(raised, testFile) {
		return places, testFile
	}
	isOwn := func(p found) bool { return isDefined && p.file == testFile && block.Holds(p.Line-1) }
	own := slices.IndexFunc(places, isOwn)
	if own < 0 && len(places) > 1 {
		own = r.outermostStatement(places, testFile)
	}
	if own >= 0 {
		return slices.Concat(places[own:own+1], places[:own], places[own+1:]), testFile
	}
	// With no stack, the source has to tell. A function that the test's name holds is a subtest, and no helper.
	helper := r.source(raised.file).FunctionAt(raised.Line - 1)
	if !isDefined || helper == "" || strings.Contains(f.test, "/"+helper) || f.hasCallers() {
		return places, testFile
	}
	places[0].Message = inFunction(helper)
	call := r.wholeLine(testFile, r.source(testFile).Call(block, f.test, helper))
	return slices.Insert(places, 0, call), testFile
}

// hasCallers reports whether the runner prints whole stacks, so that a test that is not on one has not begun.
func (f *finding) hasCallers() bool {
	return !slices.Contains([]string{"go test", "rust", "gradle"}, f.tool)
}

func (r *resolver) isTestCode(p found, testFile *file) bool {
	if strings.HasSuffix(p.Path, ".rs") && !strings.Contains("/"+p.file.relative, "/tests/") {
		return r.source(p.file).InTestModule(p.Line-1) || strings.HasSuffix(p.Path, "tests.rs")
	}
	return p.file == testFile || testcode.IsTestFile(p.file.relative)
}

// outermostStatement returns the index of the outermost frame in a file, or of one that is written inside that
// statement, as a callback is. It is -1 if the file has none.
func (r *resolver) outermostStatement(places []found, in *file) int {
	chosen := -1
	for i, p := range slices.Backward(places) {
		if p.file == in && (chosen < 0 || r.source(in).BlockAt(places[chosen].Line-1).Holds(p.Line-1)) {
			chosen = i
		}
	}
	return chosen
}

func (r *resolver) wholeLine(f *file, index int) found {
	text, _ := r.line(f, index+1)
	start, end := site{}.span(text)
	place := record.Place{Path: f.path, Line: index + 1, Start: start, End: end, Text: strings.Clone(text)}
	return found{Related: record.Related{Place: place}, file: f}
}

// namedFile is a file as a test runner names it. jest may put the name of a project first, with only a space.
func namedFile(name string) site { return site{path: name, line: 1, mayFollowWords: true} }

// findTest returns the file of a failed test, or nil, and its definition if that can be found.
func (r *resolver) findTest(f *finding, places []found, reading *verdict.Reading) (*file, testcode.Block, bool) {
	var named *file // by the output
	if f.checker != "cargo test" && f.thread == "" {
		named = cmp.Or(r.find(f, namedFile(f.testFile)), r.file(reading.TestFile(f.test, f.at)))
	}
	var onStack []*file
	for _, p := range slices.Backward(places) {
		if testcode.IsTestFile(p.file.relative) || strings.HasSuffix(p.Path, ".rs") {
			onStack = append(onStack, p.file)
		}
	}
	searches := []func() []*file{func() []*file { return onStack }, func() []*file { return r.filesForTest(f) }}
	if named != nil {
		searches = []func() []*file{func() []*file { return []*file{named} }}
	}
	function, _ := testcode.Function(f.test)
	for _, search := range searches {
		for _, candidate := range search() {
			if f.test == "" || candidate.source == nil && !strings.Contains(r.text(candidate), function) {
				continue
			}
			if block, ok := r.source(candidate).Find(f.test); ok {
				return candidate, block, true
			}
		}
	}
	// In a long output, one failure's title may be followed by another's frames. pytest's names are functions, so a
	// file that does not define the test is not its own.
	if named == nil && len(onStack) > 0 && (f.checker != "pytest" || f.test == "") {
		named = onStack[0]
	}
	if named != nil && named.path == "" {
		named = nil
	}
	return named, testcode.Block{}, false
}

// filesForTest lists where a test may be, for the runners that do not name its file.
func (r *resolver) filesForTest(f *finding) []*file {
	const maxEntries = 2000
	_, owner := testcode.Function(f.test)
	var paths []string
	switch {
	case f.goPackage != "":
		directory := r.goDirectory(f.goPackage, r.bases(f, ""))
		for _, entry := range readDir(directory, maxEntries) {
			if directory != "" && strings.HasSuffix(entry.Name(), "_test.go") {
				paths = append(paths, filepath.Join(directory, entry.Name()))
			}
		}
	case f.checker == "mocha": // A timeout names the test's file.
		for _, name := range fileWord.regexp().FindAllString(f.message, -1) {
			paths = append(paths, r.local(name)...)
		}
	case f.checker == "junit":
		paths = slices.Concat(r.names().endingIn(owner+".java"), r.names().endingIn(owner+".kt"))
	case f.checker == "cargo test" || f.thread != "":
		paths = rustFiles(r.bases(f, "src/lib.rs"), cmp.Or(f.testFile, "src/lib.rs"), f.test)
	}
	return r.existing(paths)
}

// rustFiles lists the files that the modules in a test's name may be in, the innermost module first.
func rustFiles(crates []string, root, test string) (paths []string) {
	modules := strings.Split(test, "::")
	for _, crate := range crates {
		for depth := len(modules) - 1; depth > 0; depth-- {
			module := filepath.Join(crate, filepath.Dir(root), filepath.Join(modules[:depth]...))
			paths = append(paths, module+".rs", filepath.Join(module, "mod.rs"))
		}
		paths = append(paths, filepath.Join(crate, root), filepath.Join(crate, "src", "main.rs"))
	}
	return paths
}
