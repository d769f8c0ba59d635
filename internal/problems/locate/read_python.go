package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

var (
	tracebackFrame  = &expression{source: `^ *File "(.+)", line (\d+)(?:,? in (.*))?$`}
	pythonException = &expression{source: `^[A-Za-z_][\w.<>]*(?::|$)|^Failed example:`}
	logLevel        = &expression{source: `\b(?:ERROR|CRITICAL|WARNING|INFO|DEBUG)\b`}
	// userQuit is how Python ends when the user has asked it to.
	userQuit = &expression{source: `^(?:KeyboardInterrupt|(?:bdb\.)?BdbQuit|(?:\w+\.)*CancelledError)$`}
	// afterException is a line that is no longer part of an exception's message.
	afterException = &expression{source: `^(?:Traceback |During handling|The above exception|[-=+*]{5}|Ran \d|[\d\[]|` +
		`make\b|npm |[A-Z]{4,}\b)`}
)

// readTraceback reads Python's frames, outermost first, and the exception under them.
func (p *parser) readTraceback() {
	// pytest and exception groups draw a margin down the left.
	margin := max(0, strings.Index(p.line(0), `File "`)-2)
	inside := func(offset int) string { return p.line(offset)[min(margin, len(p.line(offset))):] }
	innermostFirst := strings.Contains(p.line(-1), "most recent call first")
	isLogged := logLevel.matches(p.line(-2))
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
	f := &finding{sites: sites, message: inside(0), tool: "python", stack: true, isLogged: isLogged}
	if len(sites) > 0 && !strings.HasPrefix(sites[0].label, "in <module>") && sites[0].label != inFunction("") {
		f.isLogged = f.isLogged || !strings.Contains(sites[0].path, "runpy") // It was caught in that function.
	}
	if margin == 0 {
		f.details = p.block(1, p.endOfException())
	}
	if len(sites) > 0 {
		p.at--
	}
	switch {
	case innermostFirst: // faulthandler prints a stack this way, with no exception under it.
		f.message = "the interpreter stopped here"
		f.details = nil
		f.said = true
	case pythonException.matches(f.message) && !userQuit.matches(f.message):
		slices.Reverse(sites)
		f.addPlacesInMessage(p)
	default:
		return
	}
	if strings.HasPrefix(f.message, "SyntaxError") || strings.HasPrefix(f.message, "IndentationError") {
		f.kind = record.CompileProblem
	}
	p.report(f)
}

// endOfException returns the offset after the further lines of the message on this line. Outside a test's section
// nothing marks its end, and the next line may be anything that the program has printed.
func (p *parser) endOfException() int {
	const maxLines = 8
	end := 1
	for ; end < linesOfFailure && p.line(end) != gap && !afterException.matches(p.line(end)); end++ {
		isNextReport := p.isReport(end) && indentation(p.line(end)) == 0
		if !p.section.isOpen && (p.line(end) == "" || end > maxLines || isNextReport) {
			break
		}
	}
	return end
}

var boxedFrame = &expression{source: `^in (\S+) +│$`}

// readBoxedFrame reports whether the line is a frame of rich's traceback, and notes it.
func (p *parser) readBoxedFrame(s statement) bool {
	m := boxedFrame.groups(s.message)
	if m != nil {
		s.label = inFunction(m[1])
		p.boxedFrames = slices.Insert(p.boxedFrames, 0, s.site)
	}
	return m != nil
}

// readBoxEnd reads the exception under rich's traceback.
func (p *parser) readBoxEnd() {
	if p.labels[p.at] == box || p.boxedFrames == nil {
		return
	}
	if message := p.trimmed(1); pythonException.matches(message) && !userQuit.matches(message) {
		p.report(&finding{sites: p.boxedFrames, message: message, tool: "python", stack: true})
	}
	p.boxedFrames = nil
}

// pytestState is the report on one failure, whose frames come outermost first.
type pytestState struct {
	failure   *finding
	explained []string // its "E" lines so far
	isIdle    bool     // These reports are on tests that have passed, or were expected to fail.
}

// abandon withdraws the failure, because a traceback within it says better where the error is.
func (s *pytestState) abandon() {
	if s.failure != nil {
		s.failure.sites = nil
	}
	s.failure = nil
}

var (
	pytestFrameEnd = &expression{source: `^(?:in (\S+)|[\w.]*)$`}
	pytestTitle    = &expression{source: `^_+ (?:ERROR collecting (.*?)|(?:ERROR at \w+ of |\[doctest\] )?([^\[ ]+)` +
		`(.*?)) _+$`}
	pytestIdle = &expression{source: `^=+ (?:X?PASSES|XFAILURES) =+$`}
)

const conftestFailed = "ImportError while loading conftest "

// readPytestLine reads a failure's title, its "E" lines, and the rules that end it.
func (p *parser) readPytestLine() {
	state := &p.pytest
	text := p.line(0)
	switch title := pytestTitle.groups(text); {
	case strings.HasPrefix(text, "E "):
		p.readExplanation()
	case strings.HasPrefix(text, ">>>>>"): // With --pdb a failure is shown at once, and again at the end.
		*state = pytestState{isIdle: true}
	case strings.HasPrefix(text, conftestFailed):
		file := strings.Trim(text[len(conftestFailed):], "'.")
		p.startPytestSection(file, "")
	case state.isIdle && !strings.HasPrefix(text, "="):
	case title != nil:
		test := strings.ReplaceAll(title[2], ".", "::") + title[3]
		if strings.Contains(text, "_ [doctest] ") {
			test = title[2]
		}
		p.startPytestSection(title[1], test)
	case state.failure != nil && strings.Contains(text, " above exception"):
		p.startPytestFailure()
	case strings.HasPrefix(text, "="), strings.HasPrefix(text, "-"):
		*state = pytestState{isIdle: pytestIdle.matches(text)}
	}
}

func (p *parser) startPytestSection(file, test string) {
	p.section = section{runner: "pytest", tests: []string{test}, file: file, header: p.at, first: p.at + 1, isOpen: true}
	p.startPytestFailure()
}

func (p *parser) startPytestFailure() {
	p.pytest = pytestState{failure: p.report(&finding{message: justFailed, tool: "pytest", stack: true})}
}

// readExplanation reads consecutive "E" lines.
func (p *parser) readExplanation() {
	state := &p.pytest
	isExplanation := func(offset int) bool {
		line := p.line(offset)
		return line == "E" || strings.HasPrefix(line, "E ") && !strings.HasPrefix(line, `E     File "`)
	}
	for ; isExplanation(0); p.at++ {
		if text := p.line(0)[1:]; !filler.matches(strings.TrimSpace(text)) {
			state.explained = append(state.explained, text)
		}
	}
	p.at--
	if state.failure == nil {
		return
	}
	state.failure.setBlock(state.explained)
	if userQuit.matches(state.failure.message) {
		state.abandon()
	}
}

// readPytestFrame reports whether the line is a frame of a failure, such as "a.py:3: in f", and adds it.
func (p *parser) readPytestFrame(s statement) bool {
	state := &p.pytest
	if s.margin > 0 || s.column > 0 {
		return false
	}
	if state.isIdle {
		return true
	}
	if state.failure == nil {
		if state.explained != nil && s.message != "" { // With --tb=line, a failure has no title.
			f := &finding{sites: []site{s.site}, message: s.message, tool: "pytest", stack: true}
			f.kind = record.TestProblem
			p.unnamedTests = append(p.unnamedTests, p.report(f))
		}
		return state.explained != nil
	}
	m := pytestFrameEnd.groups(s.message)
	if m == nil {
		return false
	}
	for offset := -1; s.message == "DocTestFailure" && offset >= -linesOfFailure; offset-- {
		if strings.HasPrefix(p.line(offset), "Expected") {
			state.failure.setBlock(append([]string{"the example's output differs"}, p.block(offset, 0)...))
			break
		}
	}
	if p.command.IsLog() && m[1] == "" {
		s.quote = p.pytestQuote()
	}
	s.label = inFunction(m[1])
	state.failure.sites = slices.Insert(state.failure.sites, 0, s.site)
	return true
}

// pytestQuote returns the line that pytest has pointed at, above a frame's position.
func (p *parser) pytestQuote() quote {
	for offset := -1; offset >= -linesOfFailure && p.line(offset) != gap && !pytestTitle.matches(p.line(offset)); offset-- {
		if source, isIt := strings.CutPrefix(p.line(offset), ">  "); isIt {
			return newQuote(source, "")
		}
	}
	return quote{}
}

var pytestSummary = &expression{source: `^FAILED (\S.*?\.\w+)::([^ \[]+(?:\[.*?\])?)(?: - (.*))?$`}

// readPytestSummary reads "FAILED a.py::test_b - message". It names the next failure that had no title, or else
// stands for a failure that may have had no traceback.
func (p *parser) readPytestSummary() {
	m := pytestSummary.groups(p.line(0))
	if m == nil {
		return
	}
	var f *finding
	if len(p.unnamedTests) > 0 {
		f = p.unnamedTests[0]
		p.unnamedTests = p.unnamedTests[1:]
	} else {
		message := cmp.Or(m[3], justFailed)
		f = p.report(&finding{message: message, tool: "pytest", kind: record.TestProblem, confidence: lastResort})
	}
	f.testFile = m[1]
	f.test = m[2]
}

// readPytestRoot notes the project that pytest runs in, which tells one from the next in a loop over several.
func (p *parser) readPytestRoot() {
	p.pytestRoot, _, _ = strings.Cut(strings.TrimPrefix(p.trimmed(0), "rootdir: "), ",")
	if _, isRoundKnown := relativeTo(p.pytestRoot, p.invocation.workingDirectory()); isRoundKnown {
		p.pytestRoot = ""
	}
}
