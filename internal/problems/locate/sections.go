package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// This file follows the sections in which test runners report one failure, or what one test has logged. The other
// readers find the stacks in a section, and it makes those the test's.

// A header is a line that starts a section.
type header struct {
	runner string // as package verdict names it
	does   headerRole
	// clues are texts of which the line must hold one. They spare most lines the pattern.
	clues []string
	// isKept says that the line starts with its clue, and that the scanner keeps the lines after it. Any other header
	// has to be among the lines that are kept before a stack.
	isKept bool
	// isPart says that it starts one more part of the last section's failure.
	isPart bool
	// pattern sees the line without its indentation. It may have the named groups test, more (the rest of the
	// test's name), project, file and line.
	pattern *expression
}

type headerRole uint8

const (
	startsFailure headerRole = iota
	startsTest               // The test may yet pass.
	startsLog
	namesFile
)

const scriptFile = `(?P<file>.+?\.[cm]?[jt]sx?)`

// sectionHeaders are tried in order.
var sectionHeaders = []header{
	{runner: "jest", does: startsLog, clues: []string{"● Console"}, pattern: &expression{source: `^● Console$`}},
	{
		runner: "jest", clues: []string{"● "}, isKept: true,
		pattern: &expression{source: `^● (?:Test suite failed to run|(?P<test>.+))$`},
	},
	{
		does: startsLog, clues: []string{"console.", "stderr |", "stdout |"},
		pattern: &expression{source: `^console\.\w+$|^(?:stderr|stdout) \| `},
	},
	{
		runner: "vitest", clues: []string{"FAIL  "}, isKept: true,
		pattern: &expression{source: `^FAIL  ` + verdict.VitestProject + scriptFile + `(?: > (?P<test>.+)| \[ .*\])$`},
	},
	{
		runner: "vitest", clues: []string{"⎯ Un"},
		pattern: &expression{source: `^⎯+ (?:Uncaught Exception|Unhandled (?:Rejection|Error)) ⎯+$`},
	},
	{
		does: namesFile, clues: []string{"FAIL ", "PASS "},
		pattern: &expression{source: `^(?:FAIL|PASS) +` + scriptFile + `(?: \(.*\))?$`},
	},
	{
		runner: "unittest", clues: []string{"FAIL: ", "ERROR: "},
		pattern: &expression{source: `^(?:FAIL|ERROR): [\pL\w]+ \((?:unittest\.loader\..*|(?P<test>[\pL\w.]+))` +
			`\)(?P<more> .*)?$`},
	},
	{
		does: startsLog, clues: []string{"- Captured ", "= warnings summary", "PASSES =", "XFAILURES ="},
		pattern: &expression{source: `^-+ Captured .* -+$|^=+ .* =+$`},
	},
	{
		runner: "node", clues: []string{"✖ "}, isKept: true,
		pattern: &expression{source: `^✖ (?P<test>.+) \(\d+\.\d+ms\)$`},
	},
	{
		runner: "node", clues: []string{"not ok "}, isKept: true,
		pattern: &expression{source: `^not ok \d+ - (?P<test>.+)$`},
	},
	{
		runner: "cargo test", clues: []string{"---- "}, isKept: true,
		pattern: &expression{source: `^---- (?P<test>.+) stdout ----$`},
	},
	{
		runner: "cargo test", clues: []string{"FAIL ["}, isKept: true,
		pattern: &expression{source: `^FAIL \[.*?\] (?:\(.*?\) )?\S+ (?P<test>\S+)$`},
	},
	{
		runner: "junit", clues: []string{" <<< "},
		pattern: &expression{source: `^(?P<test>[\w.$]+\.\w+(?:[(\[{].*?)?) +(?:-- )?Time elapsed: .* <<< ` +
			`(?:FAILURE|ERROR)!$`},
	},
	{runner: "junit", clues: []string{" FAILED"}, pattern: &expression{source: `^(?P<test>\w.* > .*) FAILED$`}},
	{
		runner: "gtest", does: startsTest, clues: []string{"[ RUN "},
		pattern: &expression{source: `^\[ RUN +\] (?P<test>\S+)$`},
	},
	{runner: "tap", clues: []string{"not ok "}, pattern: &expression{source: `^not ok \d+ (?P<test>.+)$`}},
	{
		runner: "deno", clues: []string{" => "},
		pattern: &expression{source: `^(?P<test>.+) => (?P<file>\./\S+):\d+:\d+$`},
	},
	{
		runner: "minitest", clues: []string{"#test"},
		pattern: &expression{source: `^(?P<test>[\w:]+#test.*?)(?: \[(?P<file>.+):(?P<line>\d+)\])?:$`},
	},
	{
		runner: "rspec", clues: []string{"An error occurred "},
		pattern: &expression{source: `^An error occurred (?:while loading (?P<file>.+)|in an? .* hook)\.$`},
	},
	// RSpec may gather several failures of one example.
	{
		does: startsLog, isPart: true, clues: []string{"aggregation block"},
		pattern: &expression{source: `^Got \d+ .* from failure aggregation block`},
	},
	{isPart: true, clues: []string{") Failure/Error"}, pattern: &expression{source: `^\d+(?:\.\d+)+\) Failure/Error`}},
	// mocha, RSpec, ExUnit, Playwright, Jasmine, PHPUnit and others number their failures.
	{
		clues:   []string{") "},
		pattern: &expression{source: `^\d+\) (?:(?P<file>\S+):\d+:\d+ › )?(?P<test>.+?)(?: ─+)?$`},
	},
}

// sectionEnds are how the lines start that follow the report of a failure.
var sectionEnds = []string{
	"Test Suites: ", "Test Files ", "Finished in ", "Results:", "Tests run: ", "ℹ tests ", "✔ ", "✓ ", "[       OK ]",
	"[  FAILED  ]", "⎯⎯", "PASS [", "Summary [", "test result: ", "failures:",
}

// section is where the parser is within a test runner's report.
type section struct {
	runner, file string
	project      string   // the package in which vitest has run the file
	tests        []string // vitest names all the tests that have failed with one error.
	header       int      // the index of its first line
	first        int      // the index of the first line after the header
	role         headerRole
	isOpen       bool
	reported     int // how many findings it has had
}

// readSection starts or ends a section, if the line is a header.
func (p *parser) readSection() {
	text := p.trimmed(0)
	if text == "" {
		return
	}
	p.readCount(text)
	holds := func(clue string) bool { return strings.Contains(text, clue) }
	for _, h := range sectionHeaders {
		if !slices.ContainsFunc(h.clues, holds) {
			continue
		}
		if group := h.pattern.named(text); group != nil {
			p.startSection(h, group)
			return
		}
	}
	starts := func(start string) bool { return strings.HasPrefix(text, start) }
	isRuledTitle := text[0] == '=' && holds("= ")
	// nextest indents what a test has printed, with the summary of its own run.
	isNested := p.section.runner == "cargo test" && indentation(p.line(0)) > 0 && !holds(" [")
	if !p.section.isOpen || isNested {
		return
	}
	isCount := (starts("Ran ") || starts("ok ")) && unittestEnd.matches(text)
	if isRuledTitle || isCount || slices.ContainsFunc(sectionEnds, starts) {
		p.section.isOpen = false
	}
}

var unittestEnd = &expression{source: `^Ran \d+ tests? in |^ok \d+ `}

// readCount notes the summaries, which end a section, and what the failures after them need to know.
func (p *parser) readCount(text string) {
	if p.line(0) == "failures:" || p.line(0) == "successes:" {
		p.listsPassed = p.line(0) == "successes:"
	}
	if source, found := strings.CutPrefix(text, "Running "); found && strings.HasSuffix(text, ")") {
		p.rustSource, _, _ = strings.Cut(strings.TrimPrefix(source, "unittests "), " (")
	}
	if isDigit(text[0]) && verdict.HasSignShape([]byte(text)) {
		p.section.isOpen = false
		p.hasMocha = strings.HasSuffix(text, " failing")
	}
}

func (p *parser) startSection(h header, group map[string]string) {
	last := p.section
	isNumbered := h.runner == "" && h.does == startsFailure
	if isNumbered && last.isOpen && last.runner != "" && last.role == startsFailure && last.runner != "mocha" {
		return // It is a list within a message.
	}
	// mocha numbers a failed test as it goes too, deeper than any runner's report. What follows is the next test's log.
	const groupIndentation = 4
	if isNumbered && p.at < p.mochaEnd && indentation(p.line(0)) >= groupIndentation {
		p.section.isOpen = false
		return
	}
	s := section{
		runner: h.runner, file: group["file"], project: group["project"], header: p.at, first: p.at + 1, role: h.does,
		tests: []string{group["test"] + group["more"]}, isOpen: h.does != namesFile,
	}
	if h.runner == "jest" || h.does != startsFailure {
		s.file = cmp.Or(s.file, last.file)
	}
	switch {
	case h.isPart && last.isOpen:
		s.tests = last.tests
	case h.runner == "vitest" && last.first == p.at && last.runner == h.runner && last.file == s.file &&
		last.project == s.project:
		s.tests = append(last.tests, s.tests...)
	case h.runner == "cargo test" && p.listsPassed:
		s.role = startsLog
	case h.runner == "node" && scriptName.matches(s.tests[0]) && isRooted(s.tests[0]):
		s.file = s.tests[0] // A file that has crashed is reported as a test of that name, after its error.
		s.tests[0] = ""
		p.claimCrash(s.file)
	case h.runner == "unittest":
		for s.first < p.at+3 && !strings.HasPrefix(p.line(s.first-p.at), "---") { // A docstring may come first.
			s.first++
		}
	case isNumbered && p.hasMocha:
		s.runner = "mocha"
		// It prints one title a line, up to a colon.
		for !strings.HasSuffix(s.tests[0], ":") && p.trimmed(s.first-p.at) != "" && p.line(s.first-p.at) != gap {
			s.tests[0] += " " + p.trimmed(s.first-p.at)
			s.first++
		}
		s.tests[0] = strings.TrimSuffix(s.tests[0], ":")
	}
	p.section = s
	if s.role == startsFailure && s.runner != "" && s.runner != "node" && s.runner != "tap" {
		p.reportUnplaced(number(group["line"]))
	}
}

// claimCrash makes the uncaught error just above the failure of a file of Node's tests.
func (p *parser) claimCrash(file string) {
	for _, f := range slices.Backward(p.findings) {
		if f.kind != "" || !f.said || p.at-f.at > linesOfFailure {
			return
		}
		f.kind = record.TestProblem
		f.checker = "node"
		f.testFile = file
	}
}

// reportUnplaced marks the test's definition, unless another reader finds a better line for its failure.
// line is the one that the header gives, or 0.
func (p *parser) reportUnplaced(line int) {
	f := &finding{message: justFailed, confidence: lastResort, tool: p.section.runner}
	if line > 0 {
		f.sites = []site{{path: p.section.file, line: line}}
		f.confidence = doubtful
	}
	start := p.section.first - p.at
	for p.line(start) == "" {
		start++
	}
	if !strings.HasPrefix(p.trimmed(start), "----") && !strings.HasSuffix(p.trimmed(start), "failures:") {
		f.setBlock(p.block(start, p.endOfParagraph(start+1)))
	}
	if p.section.runner == "cargo test" {
		f.tool = "rust"
		p.section.file = p.rustSource
	}
	p.report(f)
	p.section.reported = 0
}

// admits makes a finding the test's, if it is in the report of a failure. It reports false for a stack that the
// test has only logged.
func (s *section) admits(f *finding) bool {
	isUnplaced := f.confidence == lastResort && f.tool != "make"
	isOfRun := f.stack || f.confidence == doubtful || isUnplaced || s.runner == "gtest"
	switch {
	case !s.isOpen || f.kind == record.TestProblem || f.severity != record.Error && f.confidence != lastResort:
		return true
	case s.role == startsLog:
		return !isOfRun
	case !isOfRun && s.tests[0] != "":
		return true
	case s.runner == "" && s.reported > 0 && !f.isCause: // Nothing shows where a numbered section ends.
		return true
	}
	s.reported++
	f.kind = record.TestProblem
	f.test = s.tests[0]
	f.testFile = s.file
	f.checker = s.runner
	if f.confidence == doubtful {
		f.confidence = certain
	}
	if slices.Contains([]string{"jest", "vitest", "gtest"}, s.runner) && f.tool != "babel" {
		f.tool = s.runner
	}
	if s.runner == "" && f.tool != "rspec" || s.runner == "tap" {
		f.isToolGuessed = true
	}
	return true
}

// sharing returns a copy of a finding for each further test of the section.
func (s *section) sharing(f *finding) (copies []*finding) {
	if !s.isOpen || f.test == "" || f.test != s.tests[0] {
		return nil
	}
	for _, test := range s.tests[1:] {
		other := *f
		other.test = test
		copies = append(copies, &other)
	}
	return copies
}

// isFresh reports whether the next stack is the first of a failure, and so has all the lines above it as its message.
func (s *section) isFresh(at int) bool {
	return s.isOpen && s.role == startsFailure && s.reported == 0 && (s.runner != "" || at-s.first < linesBeforeStack)
}
