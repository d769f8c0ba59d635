package digest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// kind is what a line is to a reader who wants to mend a failure.
type kind uint8

const (
	unknown  kind = iota
	total         // It sums up a run.
	frame         // a place in the project's own code, and no more
	title         // It matters only if a line under it does.
	filler        // a blank, a ruler, or advice that is the same every time
	source        // a quote of code, which the agent can read in its file
	library       // a frame in other people's code
	passing       // a test that has passed
	progress      // It says that a tool is at work.
	said          // A problem says the same.
	remark        // a compiler's further note on a problem
)

// A rule gives a kind to the lines that match it.
type rule struct {
	kind kind
	// loudest is the worst alarm of a line for which it still holds.
	loudest alarm
	pattern func() *regexp.Regexp
}

func anyOf(starts ...string) func() *regexp.Regexp {
	return lazy.Regexp(`^(?:` + strings.Join(starts, "|") + `)`)
}

// rules match the start of a line, without its label and indentation. They are tried in order.
var rules = []rule{
	{passing, sure, anyOf(`[✓✔√] `, `\d+/\d+ Test +#\d+: .* Passed `, `\S.* > .* PASSED$`)},
	{total, sure, anyOf(`Test (?:Files|Suites:) +\d`)},
	{title, sure, anyOf(
		`=== (?:RUN|PAUSE|CONT|NAME) `, `\[ RUN +\] `, `goroutine \d+ .*\]:$`, `std(?:out|err) \| `, `console\.\w+$`,
		`● Console$`, `-+ Captured .* -+$`, `___ ERROR collecting `, `# Subtest: `, `▶ `,
		`(?:\S+ )?\S+: (?:[Ii]n (?:\w+ )?function|At top level)`,
	)},
	{source, sure, anyOf(`(?:> *)?\d+ *[|│](?: |$)`, `\d+ [-+~] {4}`)},
	{source, faint, anyOf(`[|│](?:$| +[-^~+|])`)},
	{library, sure, anyOf(
		`at .*(?:\((?:<anonymous>|native|Native Method|Unknown Source|index \d+)\)|<anonymous>)$`,
		`\.\.\. \d+ (?:more|common frames omitted|lines matching cause stack trace \.\.\.)$`,
		`(?:In file included )?from \S+:\d+[,:]$`,
	)},
	{library, calm, anyOf(`\d+: +(?:0x\w+ - )?(?:<.*|\S+)::\S`)},
	{filler, sure, anyOf(
		`E?[-=_*~^+⎯─━ ]*(?:\[\d+/\d+\]⎯*)?$`, `⎯+ Failed \w+ \d+ ⎯+$`, `(?:Failures|Errors|Results):$`,
		`Traceback(?: \(most recent call last\))?:$`, `(?i:stack )backtrace:$`, `Errors +Files$`, `\d+  \S+:\d+$`,
		`=+ (?:short test summary info|warnings summary) =+$`, `COMPILATION ERROR`, `-> \[Help \d\]$`, `\[Help \d\] http`,
		`To see the full stack trace`, `Re-run Maven `, `Please refer to `, `For more information about `, "Finished `",
		`Some errors have detailed explanations`, `note: (?:run with|Some details are omitted)`, `Hint: make sure your test`,
		`(?:E +)?(?:Use -v+ to |Omitting \d+ identical|\(Background on this error|\.\.\.Full output truncated)`,
		`ImportError while importing test module`, `-- Docs: https://`, `Node\.js v\d`, `npm (?:error|ERR!) A complete log`,
		`The above exception was the direct cause`, `During handling of the above exception`,
		`generatedMessage: `, `code: 'ERR_ASSERTION'`, `operator: '`, `ℹ (?:\w+ 0|duration_ms .*)$`,
		`= note: some arguments are`,
		`(?:=>)?0x\w+:(?:[ \[\]]\w\w){16}`, `Shadow byte`, `[A-Z][A-Za-z ]+: +(?:f[0-9a-f]|ac|bb|c[ab])$`,
		`Snapshots: +0`, `(?:Time:|Start at|Duration) +\d`, `Ran all test suites\.`,
	)},
	{progress, calm, anyOf(
		`(?:Compiling|Checking|Download(?:ing|ed)|Updating|Locking|Adding|Fresh|Collecting|Installing|Building)\b`,
		`Requirement already satisfied`, `Using cached `, `go: downloading `, `\? +\S+ +\[no test files\]`,
		`\[ *\d+(?:%|/\d+)\] `, `[.FEsxX]+ *(?:\[ *\d+%\])?$`, `Start +\d+: `, `-- [A-Z]`, `Running main\(\) from `,
		`g?make(?:\[\d+\])?: (?:Entering|Leaving) `, `(?:\S*/)?(?:cc|gcc|g\+\+|c\+\+|clang|clang\+\+|ar) .*-[co] `,
		`> (?:\S+@\S+ |Task :)`, `platform \w+ -- `, `(?:cachedir|configfile|plugins|testpaths): `, `collect(?:ed|ing) `,
	)},
}

// progressLabels stand before lines that only say what a tool is doing, unless they sound like errors.
var progressLabels = []string{"[INFO] ", "[----------] ", "[==========] "}

// toldKinds are those of the runners' lines, which package verdict knows.
var toldKinds = map[verdict.Tells]kind{
	verdict.TellsPass: passing, verdict.TellsProgress: progress, verdict.TellsTotal: total,
}

// frameForms are those that package locate does not read one line at a time. Each has a path and a line's number.
var frameForms = []struct {
	// above and below say that the function's name stands above the frame, or its source indented below.
	// Stacks of the second sort come before their error.
	above, below bool
	pattern      func() *regexp.Regexp
}{
	{below: true, pattern: lazy.Regexp(`^File "(.+)", line (\d+)(?:, in .*)?$`)},
	{below: true, pattern: lazy.Regexp(`^(\S+\.py|<frozen .*>):(\d+):(?: in \S+| \w+)?$`)},
	{above: true, pattern: lazy.Regexp(`^(\S+\.(?:go|s)):(\d+)(?: \+0x\w+.*)?$`)},
	{pattern: lazy.Regexp(`^thread '.*' (?:\(\d+\) )?panicked at (\S+):(\d+):\d+:$`)},
	{pattern: lazy.Regexp(`^(?:--> |::: )?(\S+\.\w+):(\d+):\d+(?:: +required from here)?$`)},
}

var (
	frameStart = anyOf(`at `, `#`, `❯ `, `from `)
	// runtimeFile is a path that is no file of the project, nor of an installed package.
	runtimeFile = anyOf(`node:`, `<`, `_testmain\.go`, `internal/\S+\.js`, `(?:\.\./)+(?:sysdeps|csu|src/libsanitizer)/`)
	// libraryClass is a frame of the JVM in a well-known library. Such a frame has no directory to tell by.
	libraryClass = lazy.Regexp(`^at (?:\S+/)?(?:javax?|jakarta|jdk|sun|com\.(?:sun|fasterxml|google)|kotlinx?|scala|` +
		`junit|reactor|io\.netty|org\.(?:junit|opentest4j|apache|gradle|springframework|hibernate|mockito|assertj))\.`)
	// ruled is a title between two rulers, which are as wide as the terminal.
	ruled        = lazy.Regexp(`^([-=_!*⎯─]{3})[-=_!*⎯─]+( .* )[-=_!*⎯─]+([-=_!*⎯─]{3})$`)
	compilerNote = lazy.Regexp(`^(?:\S+:\d+:\d+: |= )?(?:note|help): `)
	// libraryChatter is what may follow a place in a library and be no error.
	libraryChatter = anyOf(`note: `, ` *required (?:from|by) `, `In \w+ `, `\w*[Ww]arning: `)
	// argument is how pytest lists a function's arguments above its source.
	argument = lazy.Regexp(`^\w+ = `)
)

// maxBodyBytes is how much of a line the patterns see.
const maxBodyBytes = 500

// classify tells the kind of each line. Paths under dir become relative.
func classify(lines []line, dir string) {
	for i := range lines {
		l := &lines[i]
		l.text = relative(strings.TrimRight(l.raw, " \t\r"), dir)
		if len(l.text) <= maxBodyBytes {
			l.text = ruled().ReplaceAllString(l.text, "$1$2$3")
		}
		_, l.body = locate.CutLabel(strings.ReplaceAll(start(l.text, maxBodyBytes), "\t", "    "))
	}
	for i := range lines {
		if lines[i].kind == unknown && !readFrame(lines, i) {
			lines[i].classify()
		}
		markQuotes(lines, i)
	}
}

// relative takes a directory off the paths in a text.
func relative(text, dir string) string {
	if dir = strings.TrimSuffix(dir, "/"); dir == "" || !strings.Contains(text, dir+"/") {
		return text
	}
	var short strings.Builder
	for part := range strings.SplitAfterSeq(strings.ReplaceAll(text, "file://"+dir+"/", dir+"/"), dir+"/") {
		before := strings.TrimSuffix(part, dir+"/")
		if before != "" && (isInWord(before[len(before)-1]) || before[len(before)-1] == '.') {
			before = part // Another path only has the directory's name in it.
		}
		short.WriteString(before)
	}
	return short.String()
}

func (l *line) classify() {
	text := strings.TrimSpace(l.body)
	if l.kind = kindByRules(text, l.alarm); l.kind != unknown {
		return
	}
	tells, test := verdict.ReadLine(l.body)
	hasLabel := func(label string) bool { return strings.HasPrefix(l.text, label) }
	switch {
	case tells == verdict.TellsFailure:
		l.test = test
		l.alarm = sure
	case tells == verdict.TellsProgress && strings.HasPrefix(text, "FAIL"): // It may be all that names the file.
	case tells != verdict.TellsNothing:
		l.kind = toldKinds[tells]
	case withoutLibrary(text) != text && libraryChatter().MatchString(withoutLibrary(text)):
		l.kind = library
	case compilerNote().MatchString(text) && !strings.Contains(text, "error: "):
		l.alarm = calm
	case l.alarm == calm && slices.ContainsFunc(progressLabels, hasLabel):
		l.kind = progress
	}
}

func kindByRules(text string, a alarm) kind {
	for _, r := range rules {
		if a <= r.loudest && r.pattern().MatchString(text) {
			return r.kind
		}
	}
	return unknown
}

// withoutLibrary takes a place in a library off the start of a text.
func withoutLibrary(text string) string {
	place, rest, found := strings.Cut(text, ": ")
	if found && strings.Contains(place, "/") && !strings.Contains(place, " ") && locate.IsLibraryPath(place) {
		return rest
	}
	return text
}

func withoutLabel(raw string) string {
	_, rest := locate.CutLabel(start(raw, maxBodyBytes))
	return rest
}

// isPassing reports whether a line is that of a test that has passed, whose name may have any word in it.
func isPassing(raw string) bool {
	text := strings.TrimSpace(raw)
	if strings.HasPrefix(text, "✓") || strings.HasPrefix(text, "=== RUN") {
		return true
	}
	tells, _ := verdict.ReadLine(start(raw, maxBodyBytes))
	return tells == verdict.TellsPass
}

// readFrame reports whether a line is a frame, and marks the lines that belong to it.
func readFrame(lines []line, at int) bool {
	l := &lines[at]
	text := strings.TrimSpace(l.body)
	if !strings.Contains(text, ":") && !strings.HasPrefix(text, "File ") {
		return false
	}
	for _, form := range frameForms {
		m := form.pattern().FindStringSubmatch(text)
		if m == nil {
			continue
		}
		l.setFrame(m[1], m[2])
		l.precedesError = form.below
		part := source
		if l.kind == library {
			part = library
		}
		if form.above && at > 0 && indentation(l.body) > 0 && isCall(lines[at-1].body) {
			lines[at-1].kind = part
		}
		for i := at + 1; form.below && i < len(lines) && indentation(lines[i].body) > indentation(l.body); i++ {
			lines[i].kind = part
		}
		return true
	}
	// A message may end in a place too, as in "error: no such name (a.js:3:5)".
	path, number, isFrame := locate.Frame(text)
	if isFrame = isFrame && (l.alarm == calm || frameStart().MatchString(text)); isFrame {
		if _, file, found := strings.Cut(path, " "); found && strings.HasPrefix(text, "❯") {
			path = file // vitest puts the function's name first.
		}
		l.setFrame(path, strconv.Itoa(number))
	}
	return isFrame
}

func isCall(text string) bool {
	return strings.HasSuffix(text, ")") || strings.HasPrefix(text, "created by ")
}

func (l *line) setFrame(path, number string) {
	l.kind = frame
	l.place = strings.TrimPrefix(path, "./") + ":" + number
	isLibraryClass := libraryClass().MatchString(strings.TrimSpace(l.body))
	if isLibraryClass || locate.IsLibraryPath(path) || runtimeFile().MatchString(path) {
		l.kind = library
	}
}

// markQuotes marks the source that is quoted without a gutter: above an underline, or round pytest's arrow.
func markQuotes(lines []line, at int) {
	body := lines[at].body
	isUnderline := lines[at].kind == filler && strings.ContainsAny(body, "^~") && strings.Trim(body, "^~ ") == ""
	if isUnderline && at > 0 && lines[at-1].kind == unknown && lines[at-1].alarm != sure {
		lines[at-1].kind = source
	}
	if !strings.HasPrefix(body, ">   ") {
		return
	}
	isCode := func(i int) bool {
		return i >= 0 && i < len(lines) && (lines[i].body == "" || indentation(lines[i].body) >= 4)
	}
	first, last := at, at
	for isCode(first-1) && lines[first-1].kind != source {
		first--
	}
	for first > 0 && argument().MatchString(lines[first-1].body) {
		first--
	}
	for isCode(last + 1) {
		last++
	}
	for i := first; i <= last; i++ {
		lines[i].kind = source
	}
}

// isMostlyUnknown reports whether the lines that a report would fold are less than a third of the text.
func isMostlyUnknown(lines []line) bool {
	known, all := 0, 0
	for i := range lines {
		size := (len(lines[i].raw) + 1) * lines[i].count
		all += size
		if lines[i].kind != unknown {
			known += size
		}
	}
	return known < all/3
}
