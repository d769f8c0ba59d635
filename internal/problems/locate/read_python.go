package locate

import (
	"slices"
	"strings"
)

var (
	tracebackFrame  = &expression{source: `^ *File "(.+)", line (\d+)(?:,? in (.*))?$`}
	pythonException = &expression{source: `^[A-Za-z_][\w.<>]*(?::|$)|^Failed example:`}
)

// readTraceback reads Python's frames, outermost first, and the exception under them.
func (p *parser) readTraceback() {
	// pytest and exception groups draw a margin down the left.
	margin := max(0, strings.Index(p.line(0), `File "`)-2)
	inside := func(offset int) string { return p.line(offset)[min(margin, len(p.line(offset))):] }
	innermostFirst := strings.Contains(p.line(-1), "most recent call first")
	if strings.HasPrefix(p.line(0), "E ") {
		p.pytest.abandon()
	}

	var sites []site
	for ; ; p.at++ {
		if m := tracebackFrame.groups(inside(0)); m != nil {
			s := site{path: m[1], line: number(m[2]), label: inFunction(m[3])}
			if indentation(inside(1)) > indentation(inside(0)) {
				s.quote = newQuote(inside(1), inside(2))
			}
			sites = append(sites, s)
		} else if !strings.HasPrefix(inside(0), "  ") {
			break
		}
	}
	message := inside(0)
	if len(sites) > 0 {
		p.at--
	}
	switch {
	case innermostFirst: // faulthandler prints a stack this way, with no exception under it.
		message = "the interpreter stopped here"
	case pythonException.matches(message) && message != "KeyboardInterrupt":
		slices.Reverse(sites)
	default:
		return
	}
	p.report(&finding{sites: sites, message: strings.TrimSuffix(message, ":"), tool: "python", stack: true})
}

// pytestState is the report on one failure, whose frames come outermost first.
type pytestState struct {
	failure   *finding
	explained bool // whether an "E" line has been seen
	captured  bool // whether these lines are what the test printed
}

// abandon withdraws the failure, because a traceback within it says better where the error is.
func (s *pytestState) abandon() {
	if s.failure != nil {
		s.failure.sites = nil
	}
	s.failure = nil
}

var pytestFrameEnd = &expression{source: `^(?:in (\S+)|[\w.]*)$`}

// readPytestLine reads a failure's title, its "E" lines, and the rules that end it.
func (p *parser) readPytestLine() {
	state := &p.pytest
	text := p.line(0)
	switch {
	case strings.HasPrefix(text, "E "):
		if state.failure != nil && !state.explained {
			state.failure.message = strings.TrimSpace(text[1:])
		}
		state.explained = true
	case strings.HasPrefix(text, "_"), state.failure != nil && strings.Contains(text, " above exception"):
		failure := p.report(&finding{message: strings.Trim(text, "_ "), tool: "pytest", stack: true})
		*state = pytestState{failure: failure}
	case strings.HasPrefix(text, "="), strings.HasPrefix(text, "-"):
		*state = pytestState{captured: strings.Contains(text, "- Captured ")}
	}
}

// readPytestFrame reports whether the line is a frame of a failure, such as "a.py:3: in f", and adds it.
func (p *parser) readPytestFrame(s statement) bool {
	state := &p.pytest
	if s.indented || s.column > 0 {
		return false
	}
	if state.failure == nil {
		if state.explained && s.message != "" { // With --tb=line, a failure has no title.
			p.report(&finding{sites: []site{s.site}, message: s.message, tool: "pytest", stack: true})
		}
		return state.explained
	}
	m := pytestFrameEnd.groups(s.message)
	if m == nil {
		return false
	}
	s.label = inFunction(m[1])
	state.failure.sites = slices.Insert(state.failure.sites, 0, s.site)
	return true
}
