package locate

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

var (
	rubyFrame     = &expression{source: "^(?:from )?(.+?):(\\d+):in [`'](.*?)'(?:: (.*))?$"}
	gradleFailure = &expression{source: `^(?:Caused by: )?([\w.$]+) at (\S+)$`}
	failedTest    = &expression{source: `^(?:test at |location: ')(.+):(\d+):(\d+)'?$`}
	nodeTestTime  = &expression{source: ` \([\d.]+ms\)$`}
	tapFrame      = &expression{source: `^(.+):(\d+):(\d+)$`}
)

// readNodeSourceLine reads what Node prints above an uncaught error: a position, its source and a
// caret. For a syntax error no frame names the file. It reports whether the lines are of that form.
func (p *parser) readNodeSourceLine(s statement) bool {
	caret := 1
	for caret < maxQuotedLines && !underline.matches(p.line(caret+1)) {
		caret++
	}
	offset := 2
	if underline.matches(p.line(caret + 1)) {
		s.quote = newQuote(p.line(caret), p.line(caret+1))
		for offset = caret + 2; p.line(offset) != "" && offset < caret+maxQuotedLines && caret > 1; {
			offset++
		}
	} else if s.quote = newQuote(p.line(1), ""); !strings.HasPrefix(p.nextText(2), "SyntaxError") {
		return false // Only the end of the input has no caret.
	}
	for p.line(offset) == "" {
		offset++
	}
	f := &finding{message: p.trimmed(offset)}
	if f.message == gap {
		return false
	}
	if thrown.matches(f.message) {
		frames := offset + 1
		for frames < linesOfFailure && p.line(frames) != gap && !withinStack.matches(p.trimmed(frames)) {
			frames++
		}
		if p.line(frames) == gap {
			frames = offset + 1
		}
		f = p.thrownAt(offset, frames)
	} else if h, ok := parseHeadline(f.message); ok {
		f.take(h)
	}
	f.sites = []site{s.site}
	f.stack = true
	if languageOf(s.extension).unit == utf16Units {
		f.tool = "node"
		f.said = f.said || p.endsNode()
	}
	p.report(f)
	return true
}

// maxQuotedLines is how many lines of source Node may show on each side of its caret.
const maxQuotedLines = 4

// readNodeTest reads where Node's runner says that a failed test is: "test at a.test.js:3:1" above its name, or
// "location: 'a.test.js:3:1'" below it. That is marked if its error has no stack.
func (p *parser) readNodeTest() {
	m := failedTest.groups(p.trimmed(0))
	if m == nil {
		return
	}
	s := site{path: m[1], line: number(m[2]), column: number(m[3]), unit: utf16Units}
	f := &finding{sites: []site{s}, tool: "node", confidence: lastResort, kind: record.TestProblem}
	switch {
	case strings.HasPrefix(p.trimmed(0), "test at "):
		f.test = nodeTestTime.regexp().ReplaceAllString(strings.TrimPrefix(p.trimmed(1), "✖ "), "")
		f.message = strings.Trim(p.nextText(2), "'")
	case p.section.isOpen && !strings.Contains(p.line(1), "subtestsFailed"):
		f.test = p.section.tests[0]
		f.message = justFailed
		for offset := 1; offset < linesAfterPosition && p.trimmed(offset) != "..."; offset++ {
			if message, found := strings.CutPrefix(p.trimmed(offset), "error: '"); found {
				f.message = strings.TrimSuffix(message, "'")
			}
		}
	default:
		return
	}
	if isRooted(f.test) {
		f.test = ""
	}
	p.report(f)
}

// readTAPStack reads the YAML block that Node's test runner prints when it has no terminal.
func (p *parser) readTAPStack() {
	f := &finding{message: "test failed", tool: "node", stack: true}
	for offset := -1; offset >= -linesBeforeStack && p.trimmed(offset) != "---"; offset-- {
		if comparison.matches(p.trimmed(offset)) {
			f.details = slices.Insert(f.details, 0, p.line(offset))
		}
		if message, ok := strings.CutPrefix(p.trimmed(offset), "error: "); ok {
			f.message = strings.Trim(message, `'"`)
			if message == "|-" { // The text is on the lines below.
				f.setBlock(p.block(offset+1, p.endOfIndented(offset+1, indentation(p.line(offset)))))
			}
			break
		}
	}
	for margin := indentation(p.line(0)); indentation(p.line(1)) > margin; p.at++ {
		if s, tool := parseFrame(p.trimmed(1)); tool != "" {
			f.sites = append(f.sites, s)
		} else if m := tapFrame.groups(p.trimmed(1)); m != nil {
			s := site{path: m[1], line: number(m[2]), column: number(m[3]), unit: utf16Units, label: inFunction("")}
			f.sites = append(f.sites, s)
		}
	}
	p.report(f)
}

// readRubyStack reads "a.rb:3:in 'f': message", and the callers under it.
func (p *parser) readRubyStack(first statement) {
	m := rubyFrame.groups(p.trimmed(0))
	if m == nil || m[4] == "" {
		return
	}
	next := 1
	if p.line(1) == "" && underline.matches(p.line(3)) {
		first.quote = newQuote(p.line(2), p.line(3))
		next = 4
	}
	f := p.report(&finding{sites: []site{first.site}, message: m[4], tool: "ruby", stack: true})
	if suggestion := p.nextText(next); strings.HasPrefix(suggestion, "Did you mean") {
		f.details = []string{suggestion}
	}
	// The message, a quote of the source and suggestions may come before the callers.
	for offset := 1; offset <= linesAfterPosition; offset++ {
		m := rubyFrame.groups(p.trimmed(offset))
		if m == nil {
			continue
		}
		if m[4] != "" { // A frame with a message starts the next error.
			return
		}
		f.sites = append(f.sites, site{path: m[1], line: number(m[2]), label: inFunction(m[3])})
		p.at += offset
		offset = 0
	}
}

// readGradleFailure reads "java.lang.AssertionError at AppTest.java:12".
func (p *parser) readGradleFailure(s statement) {
	if m := gradleFailure.groups(s.path); m != nil {
		p.report(&finding{sites: []site{{path: m[2], line: s.line}}, message: m[1], tool: "gradle", stack: true})
	}
}
