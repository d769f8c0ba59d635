package locate

import (
	"strings"
)

// goTestState holds what tests logged until it is known whether they failed, and in which package.
type goTestState struct {
	current string                // the test whose output this is
	failed  bool                  // whether the current test is already known to have failed
	logs    map[string][]*finding // by test
	placed  []*finding            // reported, and waiting for the package's name
}

var (
	goTestEvent   = &expression{source: `^(?:=== (RUN|CONT|NAME)|--- (FAIL|PASS|SKIP):) +(\S+)`}
	goPackageDone = &expression{source: `^(?:FAIL|ok) +(\S+)`}
	goBuildHeader = &expression{source: `^# \[?([^\s\]]+?)(?:_test)?(?:\]| \[.*)?$`}
	goCrashHeader = &expression{source: `^(?:panic: |fatal error: |SIG[A-Z]+: )|panic serving |` +
		`^(?:Previous )?(?i:read|write) at 0x`}
	goRecovered   = &expression{source: ` \[recovered[^\]]*\]$`}
	goRaceAddress = &expression{source: ` at 0x\w+ by .*`}
)

// readGoTestStatus reads the lines that start or end a test or a package, and reports what a failed test logged.
func (p *parser) readGoTestStatus() {
	state := &p.goTest
	if m := goPackageDone.groups(p.line(0)); m != nil {
		for _, f := range state.placed {
			f.goPackage = m[1]
		}
		*state = goTestState{}
		return
	}
	m := goTestEvent.groups(p.trimmed(0))
	if m == nil {
		return
	}
	state.current = m[3]
	state.failed = m[2] == "FAIL"
	if state.failed {
		for _, f := range state.logs[state.current] {
			state.placed = append(state.placed, p.report(f))
		}
	}
	if m[1] == "RUN" || m[2] != "" {
		delete(state.logs, state.current)
	}
}

// readGoTestLog reads "    a_test.go:6: message". Outside a test that form is the log package's.
func (p *parser) readGoTestLog(s statement) {
	state := &p.goTest
	if !s.indented || state.current == "" {
		return
	}
	message := strings.TrimSpace(s.message + p.details(1, indentation(p.line(0))))
	f := &finding{sites: []site{s.site}, message: message, tool: "go test", confidence: doubtful}
	if state.failed {
		state.placed = append(state.placed, p.report(f))
		return
	}
	if state.logs == nil {
		state.logs = map[string][]*finding{}
	}
	state.logs[state.current] = append(state.logs[state.current], f)
}

// compiledPackage is the package that "# import/path" named above a compiler's messages about a file.
func (p *parser) compiledPackage(s statement) string {
	if m := goBuildHeader.groups(p.line(-1)); m != nil {
		return m[1]
	}
	if last := p.compiler.last; last != nil && last.sites[0].path == s.path {
		return last.goPackage
	}
	return ""
}

// readGoFrame reads a goroutine's stack, in which a line with the function precedes each position.
func (p *parser) readGoFrame(s statement) {
	if !s.indented {
		return
	}
	f := p.goCrashAbove()
	var sites []site
	for ok := true; ok && s.indented && s.extension == ".go"; s, ok = p.statement() {
		function := p.trimmed(-1)
		if arguments := strings.LastIndexByte(function, '('); arguments > 0 && strings.HasSuffix(function, ")") {
			function = function[:arguments]
		}
		s.label = inFunction(function)
		sites = append(sites, s.site)
		p.at += 2
	}
	p.at -= 2
	p.goCrash = f
	if f != nil {
		f.sites = sites
		p.report(f)
	}
}

// goCrashAbove starts the finding for a stack, or returns nil if the program only printed it.
func (p *parser) goCrashAbove() *finding {
	for offset := -1; offset >= -linesBeforeGoFrame && p.line(offset) != gap; offset-- {
		text := p.trimmed(offset)
		if goCrashHeader.matches(text) {
			if goRaceAddress.matches(text) {
				text = "data race: " + strings.ToLower(goRaceAddress.regexp().ReplaceAllString(text, ""))
			}
			return &finding{message: goRecovered.regexp().ReplaceAllString(text, ""), tool: "go", stack: true}
		}
		if strings.Contains(text, ".go:") && p.goCrash != nil {
			// After a timeout or a deadlock, the goroutine to blame need not be the first.
			return &finding{message: p.goCrash.message, tool: "go", stack: true, follows: p.goCrash.leader()}
		}
	}
	return nil
}
