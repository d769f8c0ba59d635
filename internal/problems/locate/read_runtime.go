package locate

import (
	"strings"
)

var (
	rubyFrame     = &expression{source: "^(?:from )?(.+?):(\\d+):in [`'](.*?)'(?:: (.*))?$"}
	gradleFailure = &expression{source: `^(?:Caused by: )?([\w.$]+) at (\S+)$`}
	failedTest    = &expression{source: `^test at (.+):(\d+):(\d+)$`}
	tapFrame      = &expression{source: `^(.+):(\d+):(\d+)$`}
)

// readNodeSourceLine reads what Node prints above an uncaught error: a position, its source and a
// caret. For a syntax error no frame names the file.
func (p *parser) readNodeSourceLine(s statement) {
	s.quote = newQuote(p.line(1), p.line(2))
	offset := 3
	if !s.quote.underlined() {
		// The end of the input has no caret.
		if !strings.HasPrefix(p.nextText(2), "SyntaxError") {
			return
		}
		offset = 2
	}
	f := &finding{message: p.nextText(offset)}
	for p.line(offset) == "" {
		offset++
	}
	if m := thrown.groups(f.message); m != nil {
		f = p.thrownAt(offset, m[1])
	}
	if f.message != "" {
		f.sites = []site{s.site}
		f.tool = "node"
		f.stack = true
		p.report(f)
	}
}

// readNodeTest reads "test at a.test.js:3:1", in the summary of Node's test runner.
func (p *parser) readNodeTest() {
	if m := failedTest.groups(p.trimmed(0)); m != nil {
		s := site{path: m[1], line: number(m[2]), column: number(m[3]), unit: utf16Units}
		p.report(&finding{sites: []site{s}, message: p.nextText(2), tool: "node", confidence: lastResort})
	}
}

// readTAPStack reads the YAML block that Node's test runner prints when it has no terminal.
func (p *parser) readTAPStack() {
	f := &finding{message: "test failed", tool: "node", stack: true}
	for offset := -1; offset >= -linesBeforeStack && p.trimmed(offset) != "---"; offset-- {
		if message, ok := strings.CutPrefix(p.trimmed(offset), "error: "); ok {
			f.message = strings.Trim(message, `'"`)
			if message == "|-" { // The text is on the lines below.
				f.message = p.nextText(offset + 1)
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
	f := p.report(&finding{sites: []site{first.site}, message: m[4], tool: "ruby", stack: true})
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
		p.report(&finding{sites: []site{{path: m[2], line: s.line}}, message: m[1], tool: "gradle"})
	}
}
