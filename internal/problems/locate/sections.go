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

// A header is a line that starts a section, or ends one.
type header struct {
	runner string // as package verdict names it
	// starts are as in a lineFormat. A header with none has to be among the lines that are kept before a stack.
	starts []string
	// pattern sees the line without its indentation. It may have the named groups test, more (the rest of the
	// test's name) and file.
	pattern *expression
	does    headerRole
}

type headerRole uint8

const (
	startsFailure headerRole = iota
	startsTest               // The test may yet pass.
	startsLog
	namesFile
	endsSection
)

var sectionHeaders = []header{
	{runner: "jest", starts: []string{"● "}, pattern: &expression{source: `^● Console$`}, does: startsLog},
	{runner: "jest", pattern: &expression{source: `^● (?:Test suite failed to run|(?P<test>.+))$`}},
	{pattern: &expression{source: `^console\.\w+$|^(?:stderr|stdout) \| `}, does: startsLog},
	{
		runner: "vitest", starts: []string{"FAIL  "},
		pattern: &expression{source: `^FAIL  (?:\|\S+\| )?(?P<file>.+?\.[cm]?[jt]sx?)(?: > (?P<test>.+)| \[ .*\])$`},
	},
	{runner: "vitest", pattern: &expression{source: `^⎯+ (?:Uncaught Exception|Unhandled \w+) ⎯+$`}},
	{pattern: &expression{source: `^(?:FAIL|PASS) +(?P<file>.+\.[cm]?[jt]sx?)(?: \(.*\))?$`}, does: namesFile},
	{
		runner: "unittest", starts: []string{"FAIL: "},
		pattern: &expression{source: `^(?:FAIL|ERROR): \w+ \((?:unittest\.loader\..*|(?P<test>[\w.]+))\)(?P<more> .*)?$`},
	},
	{pattern: &expression{source: `^-+ Captured .* -+$|^=+ (?:warnings summary|X?PASSES|XFAILURES) =+$`}, does: startsLog},
	{runner: "node", starts: []string{"✖ "}, pattern: &expression{source: `^✖ (?P<test>.+) \(\d+\.\d+ms\)$`}},
	{runner: "node", starts: []string{"not ok "}, pattern: &expression{source: `^not ok \d+ - (?P<test>.+)$`}},
	{runner: "cargo test", starts: []string{"---- "}, pattern: &expression{source: `^---- (?P<test>.+) stdout ----$`}},
	{runner: "cargo test", pattern: &expression{source: `^FAIL \[.*?\] (?:\(.*?\) )?\S+ (?P<test>\S+)$`}},
	{
		runner:  "junit",
		pattern: &expression{source: `^(?P<test>[\w.$]+\.\w+(?:[(\[{].*?)?) +(?:-- )?Time elapsed: .* <<< (?:FAILURE|ERROR)!$`},
	},
	{runner: "junit", pattern: &expression{source: `^(?P<test>\w+ > .*) FAILED$`}},
	{runner: "gtest", starts: []string{"[ RUN "}, pattern: &expression{source: `^\[ RUN +\] (?P<test>\S+)$`}, does: startsTest},
	// mocha, RSpec, ExUnit, Playwright, Jasmine, PHPUnit and others number their failures.
	{pattern: &expression{source: `^\d+\) (?:(?P<file>\S+):\d+:\d+ › )?(?P<test>.+?)(?: ─+)?$`}},

	{
		pattern: &expression{source: `^(?:Test Suites: |Test Files |Ran \d+ tests? |Finished in |Results:$|Tests run: |` +
			`ℹ tests |[✔✓] |ok \d+ |\[ +(?:OK|FAILED) +\] |⎯+\[\d+/\d+\]|=+ .* =+$|(?:PASS|Summary) \[)`},
		does: endsSection,
	},
}

// headerFirstBytes are those that the patterns above can start with. A test of these spares most lines the patterns.
const headerFirstBytes = "\xe2csFPE-=n[TRoS0123456789"

// section is where the parser is within a test runner's report.
type section struct {
	runner, file string
	tests        []string // vitest names all the tests that have failed with one error.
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
	if !strings.Contains(headerFirstBytes, text[:1]) && !strings.HasSuffix(text, "!") && !strings.HasSuffix(text, "FAILED") {
		return
	}
	for _, h := range sectionHeaders {
		if group := h.pattern.named(text); group != nil {
			p.startSection(h, group)
			return
		}
	}
}

// readCount notes the summaries, which end a section, and what the failures after them need to know.
func (p *parser) readCount(text string) {
	if p.line(0) == "failures:" || p.line(0) == "successes:" {
		p.listsPassed = p.line(0) == "successes:"
	}
	if p.line(0) == "failures:" || strings.HasPrefix(p.line(0), "test result: ") {
		p.section.isOpen = false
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
	s := section{
		runner: h.runner, file: group["file"], first: p.at + 1, role: h.does,
		tests: []string{group["test"] + group["more"]}, isOpen: h.does != namesFile && h.does != endsSection,
	}
	if h.runner == "jest" || h.does != startsFailure {
		s.file = cmp.Or(s.file, last.file)
	}
	switch {
	case h.runner == "vitest" && last.first == p.at && last.runner == h.runner && last.file == s.file:
		s.tests = append(last.tests, s.tests...)
	case h.runner == "cargo test" && p.listsPassed:
		s.role = startsLog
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
	if s.role == startsFailure && s.runner != "" && s.runner != "node" {
		p.reportUnplaced()
	}
}

// reportUnplaced marks the test's definition, unless another reader finds a better line for its failure.
func (p *parser) reportUnplaced() {
	f := &finding{message: "the test failed", confidence: lastResort, tool: p.section.runner}
	start := p.section.first - p.at
	for p.line(start) == "" {
		start++
	}
	f.setBlock(p.block(start, p.endOfParagraph(start)))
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
	isOfRun := f.stack || f.confidence == doubtful || f.confidence == lastResort && f.tool != "make" || s.runner == "gtest"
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
	if s.runner == "" && f.tool != "rspec" {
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
