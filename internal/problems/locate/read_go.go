package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// goTestState holds what tests logged until it is known whether they failed, and in which package.
type goTestState struct {
	current string                // the test whose output this is
	failed  bool                  // whether the current test is already known to have failed
	pkg     string                // its package, if gotestsum has named that
	logs    map[string][]*finding // by test
	placed  []*finding            // reported, and waiting for the package's name
	crash   *finding              // the last stack
}

var (
	goTestEvent   = &expression{source: `^(?:=== (RUN|CONT|NAME)|--- (FAIL|PASS|SKIP):|=== (FAIL|SKIP): (\S+)) +(\S+)`}
	goPackageDone = &expression{source: `^(FAIL|ok) +(\S+)`}
	goBuildHeader = &expression{source: `^# (\[)?([^\s\]]+?)(?:_test)?(?:\]| \[.*)?$`}
	goCrashHeader = &expression{source: `^(?:panic: |fatal error: |SIG[A-Z]+: )|panic serving |` +
		`^(?:Previous )?(?i:read|write) at 0x`}
	goRecovered   = &expression{source: ` \[recovered[^\]]*\]$`}
	goRaceAddress = &expression{source: ` at 0x\w+ by .*`}
	goTestFrame   = &expression{source: `\.((?:Test|Fuzz|Example|Benchmark)\w*)(?:\.func[\d.]+)?$`}
	// goRemark is what the compiler says about its optimisations.
	goRemark = &expression{source: `^(?:can(?:not)? inline |inlining |leaking param|moved to heap|Found Is|` +
		`devirtualizing |` +
		`parameter \S+ leaks|\S* ?(?:flow:|from .* at ))|escapes to heap|does not escape|capturing by |` +
		`ignoring self-assignment`}
)

// readGoTestStatus reads the lines that start or end a test or a package, and reports what a failed test logged.
func (p *parser) readGoTestStatus() {
	state := &p.goTest
	if m := goPackageDone.groups(p.line(0)); m != nil {
		for _, f := range state.placed {
			f.goPackage = cmp.Or(f.goPackage, m[2])
			if m[1] == "FAIL" && f.said {
				f.markAsGoTest(f.test)
			}
		}
		*state = goTestState{}
		return
	}
	m := goTestEvent.groups(p.trimmed(0))
	if m == nil {
		return
	}
	state.current = m[5]
	state.pkg = m[4]
	state.failed = m[2]+m[3] == "FAIL"
	if state.failed {
		p.reportGoFailure()
	}
	if m[1] == "RUN" || m[1] == "" {
		delete(state.logs, state.current)
	}
}

func (p *parser) reportGoFailure() {
	state := &p.goTest
	for _, f := range state.placed {
		if state.pkg != "" && f.test == state.current { // gotestsum repeats the failure, now with its package.
			f.sites = nil
			f.test = ""
		}
	}
	unplaced := &finding{message: justFailed, tool: "go test", confidence: lastResort}
	if strings.HasPrefix(state.current, "Example") && p.line(1) == "got:" {
		unplaced.message = "the output differs"
		unplaced.details = p.block(1, p.endOfParagraph(1))
	}
	for _, f := range append(state.logs[state.current], unplaced) {
		p.reportGoTest(f)
	}
}

func (p *parser) reportGoTest(f *finding) {
	state := &p.goTest
	f.markAsGoTest(state.current)
	f.goPackage = state.pkg
	state.placed = append(state.placed, p.report(f))
}

func (f *finding) markAsGoTest(test string) {
	f.kind = record.TestProblem
	f.checker = "go test"
	f.test = test
}

// readGoTestLog reads "    a_test.go:6: message". Outside a test that form is the log package's.
func (p *parser) readGoTestLog(s statement) {
	state := &p.goTest
	if s.margin == 0 || state.current == "" {
		return
	}
	f := &finding{sites: []site{s.site}, tool: "go test", confidence: doubtful}
	end := 1
	for end < 2*maxDetailLines && (indentation(p.line(end)) > indentation(p.line(0)) || p.line(end) == "") {
		end++
	}
	lines := slices.Clone(p.lines[p.at+1 : p.at+end])
	f.setBlock(append([]string{s.message}, f.readTestify(lines)...))
	if state.failed {
		p.reportGoTest(f)
	} else {
		if state.logs == nil {
			state.logs = map[string][]*finding{}
		}
		state.logs[state.current] = append(state.logs[state.current], f)
	}
	p.at += end - 1
}

var (
	testifyField = &expression{source: `^ +(Error Trace|Error|Test|Messages): +`}
	testifyFrame = &expression{source: `(\S+\.go):(\d+)$`}
)

// readTestify takes the frames out of the table that testify prints, and returns the message in it. It returns any
// other lines as they are.
func (f *finding) readTestify(lines []string) (message []string) {
	field := ""
	for _, line := range lines {
		if m := testifyField.groups(line); m != nil {
			field = m[1]
			line = strings.Repeat(" ", len(m[0])) + line[len(m[0]):]
		}
		if m := testifyFrame.groups(line); m != nil && field == "Error Trace" {
			f.notes = append(f.notes, site{path: m[1], line: number(m[2]), label: inFunction("")})
			f.stack = true
		} else if field != "Test" {
			message = append(message, line)
		}
	}
	f.sites = append(f.sites, f.notes...)
	f.notes = nil
	return message
}

// readGoMessage completes a message with a column, and reports whether it is a problem. Only the compiler's come
// under the name of their package.
func (p *parser) readGoMessage(f *finding, s statement) bool {
	f.isToolGuessed = s.program != "vet"
	last := p.compiler.last
	if m := goBuildHeader.groups(p.line(-1)); m != nil {
		f.goPackage = m[2]
		f.isToolGuessed = f.isToolGuessed && m[1] != ""
	} else if last != nil && last.goPackage != "" && p.at-p.compiler.lastAt < linesAfterPosition {
		f.goPackage = last.goPackage
		f.isToolGuessed = f.isToolGuessed && last.isToolGuessed
	}
	f.said = f.said || f.goPackage != "" && !goRemark.matches(f.message)
	return !goRemark.matches(f.message)
}

// readGoFrame reads a goroutine's stack, in which a line with the function precedes each position.
func (p *parser) readGoFrame(s statement) {
	if s.margin == 0 {
		return
	}
	state := &p.goTest
	f := p.goCrashAbove()
	var sites []site
	test := ""
	waitsForOthers := false
	for ok := true; ok && s.margin > 0 && s.extension == ".go"; s, ok = p.statement() {
		function := p.trimmed(-1)
		if arguments := strings.LastIndexByte(function, '('); arguments > 0 && strings.HasSuffix(function, ")") {
			function = function[:arguments]
		}
		if m := goTestFrame.groups(function); m != nil && strings.HasSuffix(s.path, "_test.go") {
			test = m[1]
		}
		waitsForOthers = waitsForOthers || function == "testing.(*T).Run" || function == "testing.(*T).Parallel"
		s.label = inFunction(function)
		sites = append(sites, s.site)
		p.at += 2
		for strings.HasPrefix(p.trimmed(0), "<autogenerated>") { // This frame is of a method's wrapper.
			p.at += 2
		}
	}
	p.at -= 2
	state.crash = f
	if f == nil || waitsForOthers {
		return
	}
	f.sites = sites
	if state.failed && (test == "" || strings.HasPrefix(state.current, test+"/")) {
		test = state.current
	}
	if f.said && test != "" {
		f.markAsGoTest(test)
		f.goPackage = state.pkg
	}
	state.placed = append(state.placed, p.report(f))
}

// goCrashAbove starts the finding for a stack, or returns nil if the program only printed it.
func (p *parser) goCrashAbove() *finding {
	for offset := -1; offset >= -linesBeforeGoFrame && p.line(offset) != gap; offset-- {
		text := p.trimmed(offset)
		if goCrashHeader.matches(text) {
			if goRaceAddress.matches(text) {
				text = "data race: " + strings.ToLower(goRaceAddress.regexp().ReplaceAllString(text, ""))
			}
			// A server survives the panic of a handler.
			isFatal := !strings.Contains(text, "panic serving")
			return &finding{
				message: goRecovered.regexp().ReplaceAllString(text, ""), tool: "go", stack: true, said: isFatal,
			}
		}
		if last := p.goTest.crash; strings.Contains(text, ".go:") && last != nil {
			// After a timeout or a deadlock, the goroutine to blame need not be the first.
			return &finding{message: last.message, tool: "go", stack: true, said: last.said, follows: last.leader()}
		}
	}
	return nil
}
