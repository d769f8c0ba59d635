package verdict

import (
	"regexp"
	"strings"
	"sync"
)

// This file lists the lines of output that say what a tool has checked.

// A sign is one kind of such a line.
type sign struct {
	checker string
	// starts are the texts that the line may start with, after its indentation. With none, it must have a shape
	// that [HasSignShape] knows. The scanner keeps only such lines, since it has no time to run patterns.
	starts []string
	// pattern sees the line with its indentation. It may have the named groups file, package, project, unit, test,
	// dir, root (pytest's), counts (as in "2 failed, 1 passed"), filter (a pattern for the names of tests), subtest
	// (which is set for one of pytest's) and list (which of cargo's lists begins).
	pattern string
	means   meaning
}

type meaning uint16

// A sign that means none of these only shows that its tool is at work, or names a file that it has begun.
const (
	passed   meaning = 1 << iota // The test has passed, or all in the file, or with neither the whole run.
	failed                       // The test has failed.
	skipped                      // The test was skipped, or all in the file.
	finished                     // All tests of the file have run.
	collects                     // The tests named since the last such line were in this file.
	inOrder                      // Any file before this one is finished.
	opens                        // A run begins.
	ends                         // The run is over.
	stops                        // The run has ended early.
	trails                       // The line may follow the end.
	routine                      // There may be thousands, so the scanner need not keep them all.
)

const (
	goPackageOK     = `^ok +(?P<package>\S+) +(?:\(cached\)|[\d.]+s)`
	goPackageFailed = `^FAIL +(?P<package>\S+) +[\d.]+s`
	gotestsumOK     = `^(?:✓  |PASS )(?P<package>[^\s.]\S*|\.)(?: \((?:cached|[\d.]+m?s)\))?(?: \(coverage.*)?$`
	jvmSuccess      = `^BUILD SUCCESS`
	pytestNode      = `(?P<file>\S.*?\.\w+)::(?P<test>[^ \[]+(?:\[.*?\])?)`
	nextestResult   = ` \[.*?\] (?:\(.*?\) )?(?P<unit>\S+) (?P<test>\S+)$`
	vitestFile      = VitestProject + `(?P<file>.+\.[cm]?[jt]sx?)`
	nodeTime        = ` \(\d+\.\d+ms\)`
)

// VitestProject matches the name that vitest may put before a file: between bars, or in colour between spaces.
const VitestProject = `(?:[| ](?P<project>[^| ][^|]*?)[| ] )?`

var signs = []sign{
	// go test, and gotestsum.
	{goTest, []string{"ok  "}, goPackageOK + `.*\[no tests to run\]`, skipped | collects},
	{goTest, []string{"ok  "}, goPackageOK, passed | collects},
	{"go", []string{"ok  "}, goPackageOK, passed},
	{goTest, []string{"FAIL\t", "FAIL  "}, goPackageFailed, finished | collects},
	{"go", []string{"FAIL\t", "FAIL  "}, goPackageFailed, passed},
	{goTest, []string{"FAIL\t", "FAIL  "}, `^FAIL +\S+ \[(?:build|setup) failed\]`, 0},
	{goTest, []string{"--- PASS: "}, `--- PASS: (?P<test>\S+) \(`, passed | routine},
	{goTest, []string{"--- FAIL: "}, `--- FAIL: (?P<test>\S+) \(`, failed},
	{goTest, []string{"--- SKIP: "}, `--- SKIP: (?P<test>\S+) \(`, skipped},
	{goTest, []string{"panic: ", "fatal error: ", "signal: "}, `^(?:panic|fatal error|signal): `, stops},
	{goTest, []string{"PASS "}, `^PASS (?P<package>\S*)\.(?P<test>Test\S*) \(`, passed | routine},
	{goTest, []string{"✓  ", "PASS "}, gotestsumOK, passed},
	{"go", []string{"✓  ", "PASS "}, gotestsumOK, passed},
	{goTest, []string{"✖  ", "FAIL "}, `^(?:✖  |FAIL )(?P<package>[^\s.]\S*|\.)(?: \([\d.]+m?s\))?$`, finished},
	{goTest, []string{"=== FAIL: "}, `^=== FAIL: (?P<package>\S+) (?P<test>\S+) \(unknown\)`, failed | stops},
	{goTest, []string{"=== FAIL: "}, `^=== FAIL: (?P<package>\S+) (?P<test>\S+) \(`, failed},
	{goTest, []string{"=== SKIP: "}, `^=== SKIP: (?P<package>\S+) (?P<test>\S+) \(`, skipped},
	{goTest, []string{"DONE "}, `^DONE (?P<counts>\d+ .*) in `, ends},

	// pytest.
	{"pytest", []string{"="}, `^=+ test session starts =+$`, opens},
	{"pytest", []string{"rootdir: "}, `^rootdir: (?P<root>[^,]+)`, 0},
	{"pytest", []string{"="}, `^=+ (?:FAILURES|ERRORS) =+$`, 0},
	{"pytest", nil, `^` + pytestNode + ` PASSED`, passed | inOrder | routine},
	{"pytest", nil, `^` + pytestNode + ` (?:SKIPPED|XFAIL)`, skipped | inOrder},
	{"pytest", nil, `^` + pytestNode + ` (?:FAILED|ERROR)`, failed | inOrder},
	{"pytest", nil, `^(?P<file>\S.*\.py) [sx]+ +\[ *\d+%\]$`, skipped | inOrder},
	{"pytest", nil, `^(?P<file>\S.*\.py) [.FEsxXRu,]+(?: +\[ *\d+%\])?$`, inOrder},
	{"pytest", []string{"PASSED ", "[ ", "[100%"}, `^(?:\[.*%\] )?PASSED ` + pytestNode, passed | routine},
	{"pytest", []string{"FAILED ", "ERROR "}, `^(?:FAILED|ERROR) ` + pytestNode, failed},
	{"pytest", []string{"SUBFAILED"}, `^(?P<subtest>SUBFAILED).*? ` + pytestNode, failed},
	{"pytest", []string{"!!!", "_pytest.outcomes.Exit"}, `^!!!+ .* !!!+$|^_pytest`, stops},
	{
		"pytest", []string{"=", "no tests ran", ""},
		`^(?:=+ )?(?P<counts>\d+ (?:passed|failed|skipped|errors?|deselected|xfailed|xpassed).*|no tests ran) in \d.*s`,
		ends,
	},

	// unittest.
	{"unittest", nil, `^[\pL\w]+ \((?P<test>[\pL\w.]+)\) \.\.\. ok$`, passed | routine},
	{"unittest", []string{"test"}, `^[\pL\w]+ \((?P<test>[\pL\w.]+)\) \.\.\. (?:skipped|expected failure)`, skipped},
	{"unittest", []string{"FAIL: ", "ERROR: "}, `^(?:FAIL|ERROR): [\pL\w]+ \((?P<test>[\pL\w.]+)\)`, failed},
	{"unittest", []string{"Ran "}, `^Ran (?P<counts>\d+ tests?) in `, ends},
	{"unittest", []string{"OK (", "FAILED ("}, `^(?:OK|FAILED) \((?P<counts>.*=\d+)\)$`, trails},

	// cargo, and nextest. The latter indents what a test printed.
	{"rustc", []string{"Finished `"}, "^ +Finished `(?P<unit>test|\\w+)` profile", passed | ends},
	{"rustc", []string{"error: could not compile "}, `^error: could not compile `, ends},
	{cargoTest, []string{"Running "}, `^ +Running (?:unittests )?(?P<unit>\S+\.rs \(.*\))$`, opens},
	{cargoTest, []string{"Doc-tests "}, `^ +(?P<unit>Doc-tests \w+)$`, opens},
	{cargoTest, []string{"running "}, `^running \d+ tests?$`, 0},
	{cargoTest, nil, `^test (?P<test>.+) \.\.\. ok$`, passed | routine},
	{cargoTest, nil, `^(?:test )?(?P<test>.+) (?:\.\.\.|---) FAILED$`, failed},
	{cargoTest, []string{"successes:", "failures:"}, `^(?P<list>successes|failures):$`, 0},
	{cargoTest, []string{"---- "}, `^---- (?P<test>.+) stdout ----$`, failed},
	{cargoTest, []string{"test "}, `^test (?P<test>.+) \.\.\. ignored`, skipped | routine},
	{cargoTest, []string{"test result: "}, `^test result: \w+\. (?P<counts>.*)`, ends},
	{cargoTest, []string{"PASS ["}, `^ +PASS` + nextestResult, passed | routine},
	{
		cargoTest, []string{"FAIL [", "TIMEOUT [", "SIG"}, `^ +(?:FAIL|TIMEOUT|SIG[A-Z]+)` + nextestResult,
		failed | trails,
	},
	{cargoTest, []string{"Summary ["}, `^ +Summary \[.*\] \d+/\d+ tests? run`, ends | stops},
	{cargoTest, []string{"Summary ["}, `^ +Summary \[.*\] \d+ tests? run: (?P<counts>.*)`, ends},

	// vitest. While it runs it keeps a summary on the screen, whose counts do not add up yet.
	{"vitest", []string{"RUN  v", "DEV  v"}, `^ (?:RUN|DEV)  v[\d.]+\S* (?P<dir>.+)$`, opens},
	{"vitest", []string{"Test name pattern: "}, `Test name pattern: /(?P<filter>.*)/`, 0},
	{"vitest", []string{"✓ "}, `^ ✓ ` + vitestFile + ` > (?P<test>.+?)(?: \d+ms)?$`, passed | routine},
	{"vitest", []string{"✓ "}, `^ ✓ ` + vitestFile + ` +\(\d+(?: tests?.*)?\)`, passed},
	{"vitest", []string{"↓ "}, `^ ↓ ` + vitestFile + `(?: > (?P<test>.+)| +\(\d+.*)$`, skipped},
	{"vitest", []string{"❯ "}, `^ ❯ ` + vitestFile + ` +\([1-9]\d* tests?\b`, 0},
	{"vitest", []string{"× "}, `^ +× (?:\S+ > )?(?P<test>.+?) \d+ms$`, failed},
	{"vitest", []string{"↓ "}, `^  +↓ (?P<test>.+)$`, skipped | routine},
	{"vitest", []string{"FAIL  "}, `^ FAIL  ` + vitestFile + `(?: > (?P<test>.+)| \[ .*\])$`, failed},
	{"vitest", []string{"Tests  "}, `^ +Tests  (?P<counts>.*)`, ends},

	// jest. Only its last line says which pattern a watcher has used.
	{"jest", []string{"PASS "}, `^ ?PASS +(?P<file>.+\.[cm]?[jt]sx?)(?: \(.*\))?$`, passed},
	{"jest", []string{"FAIL "}, `^ ?FAIL +(?P<file>.+\.[cm]?[jt]sx?)(?: \(.*\))?$`, 0},
	{"jest", []string{"○ skipped "}, `^ +○ skipped (?P<test>.+)$`, skipped | routine},
	{"jest", []string{"Tests:  "}, `^Tests: +(?P<counts>.*total)$`, 0},
	{"jest", []string{"Test run was interrupted"}, `^Test run was interrupted`, ends | stops},
	{"jest", []string{"Ran all test suites"}, `^Ran all test suites(?:.* with tests matching "(?P<filter>.*)")?`, ends},

	// mocha, which prints its failures last.
	{"mocha", nil, `^  (?P<counts>\d+ passing) \(`, ends},
	{"mocha", nil, `^  (?P<counts>\d+ (?:failing|pending))$`, trails},

	// Node's runner, with its reporters spec and tap.
	{"node", []string{"✔ "}, `^ *✔ (?P<test>.+)` + nodeTime + `$`, passed | routine},
	{"node", []string{"✖ "}, `^ *✖ (?P<test>.+)` + nodeTime + `$`, failed | trails},
	{"node", []string{"﹣ "}, `^ *﹣ (?P<test>.+)` + nodeTime, skipped},
	{"node", []string{"ok "}, `^ *ok \d+ - (?P<test>.+?) # (?:SKIP|TODO)`, skipped},
	{"node", []string{"ok "}, `^ *ok \d+ - (?P<test>.+)$`, passed | routine},
	{"node", []string{"not ok "}, `^ *not ok \d+ - (?P<test>.+)$`, failed},
	{"node", []string{"ℹ ", "# "}, `^(?:ℹ|#) (?P<counts>(?:pass|fail|cancelled|skipped) \d+)$`, 0},
	{"node", []string{"ℹ ", "# "}, `^(?:ℹ|#) duration_ms `, ends},

	// RSpec.
	{"rspec", []string{"Failures:"}, `^Failures:$`, 0},
	{"rspec", nil, `^\d+ examples?, .* occurred outside of examples`, ends | stops},
	{"rspec", nil, `^(?P<counts>\d+ examples?, \d+ failures?.*)`, ends},
	{"rspec", []string{"rspec "}, `^rspec '?(?P<file>[^:\[]+)\S* # (?P<test>.*)$`, failed | trails},

	// JUnit, through Maven and Gradle.
	{"junit", []string{"Tests run: "}, `^Tests run: .*Failures: 0, Errors: 0, .* in (?P<unit>[\w.$]+)$`, passed},
	{"junit", []string{"Tests run: "}, `^Tests run: .* in (?P<unit>[\w.$]+)$`, 0},
	{"junit", []string{"Tests run: "}, `^Tests (?P<counts>run: .*Skipped: \d+)(?:, Flakes: \d+)?$`, ends},
	{"junit", []string{"Tests are skipped"}, `^Tests are skipped`, ends | stops},
	{"junit", nil, `^(?P<test>\w.* > .*) FAILED$`, failed},
	{"junit", nil, `^(?P<counts>\d+ tests? completed, .*)`, ends},
	{"junit", []string{"BUILD SUCCESS"}, jvmSuccess, passed | ends | trails},
	{"jvm", []string{"BUILD SUCCESS"}, jvmSuccess, passed | ends},

	// GoogleTest.
	{"gtest", []string{"[       OK ] "}, `^\[ +OK \] (?P<test>\S+)`, passed | routine},
	{"gtest", []string{"[  FAILED  ] "}, `^\[ +FAILED +\] (?P<test>[^\s,]+).* ms\)$`, failed},

	// Compilers and linters. vet gives up at the first error that the compiler would report.
	{"go", []string{"vet: "}, `^vet: `, ends | stops},
	{
		cCompiler, []string{"["},
		`^\[[\d %/]+\] Building \w+ object (?:(?P<dir>.*)/)?CMakeFiles/.*?\.dir/(?P<file>.+)\.o$`, opens,
	},
	{"tsc", []string{"Found ", "[", ""}, `Found 0 errors\. Watching`, passed | ends},
	{"tsc", []string{"Found ", "[", ""}, `Found \d+ errors?\. Watching`, ends},
	{"mypy", []string{"Success: no issues"}, `^Success: no issues found`, passed | ends},
	{"mypy", []string{"Found "}, `^Found .*errors prevented further checking`, ends | stops},
	{"mypy", []string{"Found "}, `^Found .*\(checked \d+ source`, ends},
	{"pyright", nil, `^0 errors, \d+ warnings?, \d+ `, passed | ends},
	{"pyright", nil, `^\d+ errors?, \d+ warnings?, \d+ `, ends},
	{"ruff", []string{"All checks passed!"}, `^All checks passed!$`, passed | ends},
}

// compiledSigns has the pattern of each sign, compiled on first use.
var compiledSigns = sync.OnceValue(func() []func() *regexp.Regexp {
	compiled := make([]func() *regexp.Regexp, len(signs))
	for i, s := range signs {
		compiled[i] = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(s.pattern) })
	}
	return compiled
})

// mayMatch is the quick test that comes before a sign's pattern. text has no indentation.
func (s *sign) mayMatch(text string, hasShape bool) bool {
	for _, start := range s.starts {
		if start == "" && hasShape || start != "" && strings.HasPrefix(text, start) {
			return true
		}
	}
	return s.starts == nil && hasShape
}

// Starts lists how the lines that a verdict needs may start. There may be thousands of the routine ones, of which
// none matters much.
func Starts() (needed, routineOnes []string) {
	for _, s := range signs {
		for _, start := range s.starts {
			switch {
			case len(start) < 2: // Such a line has a shape.
			case s.means&routine != 0:
				routineOnes = append(routineOnes, start)
			default:
				needed = append(needed, start)
			}
		}
	}
	return needed, append(routineOnes, echoStarts()...)
}

// HasSignShape reports whether a line with no fixed start may be a sign. It runs for every line of a flood, so it
// looks only at the two ends. text is not empty, and has no indentation.
func HasSignShape(text []byte) bool {
	switch text[len(text)-1] {
	case ']':
		return endsIn(text, "%]")
	case 'k':
		return endsIn(text, " ... ok")
	case 'D':
		return endsIn(text, " FAILED") || endsIn(text, " PASSED")
	case '=':
		return text[0] == '='
	case 'o':
		return text[0] == '[' && endsIn(text, ".o")
	case '.':
		if endsIn(text, "file changes.") {
			return true
		}
	}
	digits := 0
	for digits < len(text) && text[digits]-'0' < 10 {
		digits++
	}
	if digits == 0 || digits+4 >= len(text) || text[digits] != ' ' {
		return false
	}
	switch string(text[digits+1 : digits+5]) { // This starts the word of a count, as in "3 passed".
	case "pass", "fail", "pend", "skip", "erro", "dese", "xfai", "xpas", "exam", "test":
		return true
	}
	return false
}

func endsIn(text []byte, end string) bool {
	return len(text) >= len(end) && string(text[len(text)-len(end):]) == end
}
