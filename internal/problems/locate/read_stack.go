package locate

import (
	"cmp"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// A frameForm is how one runtime writes a frame of its stacks, which come innermost first.
type frameForm struct {
	tool string
	unit unit
	// pattern has the named groups file and line, and may have column, function and package.
	pattern *expression
}

// frameForms are tried in order.
var frameForms = []frameForm{
	{tool: "java", pattern: &expression{source: `^at (?:\S*/)?(?P<function>(?:(?P<package>[\w.$]+)\.)?[\w$]+\.[^.(]+)` +
		`\((?P<file>[\w$-]+\.(?:java|kt|scala|groovy|clj)):(?P<line>\d+)\)`}},
	{tool: "dotnet", pattern: &expression{source: `^at (?P<function>.+?)\(.*\) in (?P<file>.+):line (?P<line>\d+)$`}},
	{
		tool:    "valgrind",
		pattern: &expression{source: `^(?:at|by) 0x\w+: (?P<function>.+) \((?P<file>[^()]+):(?P<line>\d+)\)$`},
	},
	{tool: "sanitizer", unit: utf8Bytes, pattern: &expression{
		source: `^#\d+ +(?:0x\w+ in )?(?P<function>.+?) (?P<file>\S+?):(?P<line>\d+)(?::(?P<column>\d+))?(?: \(.*\))?$`,
	}},
	{tool: "rspec", pattern: &expression{source: "^# (?P<file>.+?):(?P<line>\\d+):in [`'](?P<function>.*)'$"}},
	{tool: "zig", unit: utf8Bytes, pattern: &expression{
		source: `^(?P<file>.+\.zig):(?P<line>\d+):(?P<column>\d+): 0x\w+ in (?P<function>\S+)`,
	}},
	{tool: "elixir", pattern: &expression{
		source: `^(?:\(.*?\) )?(?P<file>\S+\.(?:exs?|erl)):(?P<line>\d+): (?:\((?:file|test|module)\)|` +
			`(?P<function>.*/\d+))$`,
	}},
	{tool: "node", unit: utf16Units, pattern: &expression{
		source: `^(?:at )?(?P<function>.*?) \((?P<file>.+):(?P<line>\d+):(?P<column>\d+)\)(?: \{|,)?$`,
	}},
	{tool: "node", unit: utf16Units, pattern: &expression{
		source: `^(?:at (?:async )?|❯ )(?P<file>.+):(?P<line>\d+):(?P<column>\d+)(?: \{|,|:)?$`,
	}},
	{
		tool:    "ruby",
		pattern: &expression{source: "^(?:from )?(?P<file>.+?):(?P<line>\\d+):in [`'](?P<function>[^']*)'$"},
	},
	{tool: "php", pattern: &expression{source: `^(?P<file>\S+\.php):(?P<line>\d+)$`}},
}

var (
	// Between frames come others without a position, vitest's source lines and Rust's function names.
	withinStack = &expression{source: `^(?:at |by 0x|❯ |#\d+ |# \S+:\d|\d+: |\d* *\||\.\.\. \d+ )`}

	// thrown is an exception's first line, after whatever introduces it.
	thrown = &expression{source: `(?:^|^Uncaught |\[cause\]: |^Caused by: |^Exception in thread ".*" |` +
		`^error: Uncaught (?:\(in promise\) )?|` +
		`^Unhandled exception\. |^\[|^\(node:\d+\) (?:\[\w+\] )?|==\d+==ERROR: |^WARNING: )` +
		`([\w.$]*(?:Error|Exception|Warning|Sanitizer|Failure)\b(?: \[\w+\])?(?::.*)?)$|` +
		`^\*\* (\(\w[\w.]*\) .*)$|^thread \d+ (panic: .*)$`}
	// namedThrow is the first line of an exception whose class need not end in a word such as Error.
	namedThrow = &expression{source: `^(?:Caused by: |\[cause\]: |Exception in thread ".*" )(.*)$|` +
		`^([\w.$]*[A-Z][\w$]*(?:: .*)?)$`}
	// onlyPrinted introduces a stack that is no error, such as that of console.trace.
	onlyPrinted = &expression{source: `^(?:console\.\w+|Trace(?::.*)?|● Console|` +
		`(?:previously )?(?:allocated|freed) by .*|Address 0x.*|Block was alloc'd at)$`}
	sanitizerTail = &expression{source: ` (?:on (?:unknown )?address|at pc) .*`}
)

// inFunction returns the label of a frame.
func inFunction(name string) string {
	if name == "" {
		return "in the stack"
	}
	return "in " + name
}

// parseFrame reads one frame, and names the runtime that writes frames that way. The tool is empty if the
// text is no frame.
func parseFrame(text string) (s site, tool string) {
	if !strings.Contains(text, ":") {
		return s, ""
	}
	for _, form := range frameForms {
		group := form.pattern.named(text)
		if group == nil {
			continue
		}
		s = site{
			path: group["file"], line: number(group["line"]), column: number(group["column"]), unit: form.unit,
			label: inFunction(group["function"]), inPackage: form.tool == "java", jvmPackage: group["package"],
		}
		if function, _, found := strings.Cut(s.path, " "); found && strings.HasPrefix(text, "❯") {
			s.mayFollowWords = true
			s.label = inFunction(function)
		}
		if strings.HasSuffix(s.path, ".rs") { // Rust writes its frames in the same forms.
			s.unit = characters
			return s, "rust"
		}
		return s, form.tool
	}
	return site{}, ""
}

func (p *parser) isFrame(offset int) bool {
	_, tool := parseFrame(p.trimmed(offset))
	return tool != ""
}

// readFrames reads a stack that starts on this line, and stops on its last.
func (p *parser) readFrames() (sites []site, tool string) {
	for ; ; p.at++ {
		s, form := parseFrame(p.trimmed(0))
		isBetweenFrames := withinStack.matches(p.trimmed(0)) || tool == "zig" && p.isSource(0)
		if form == "" && !isBetweenFrames {
			break
		}
		if form == "" {
			continue
		}
		if m := rustFunction.groups(p.trimmed(-1)); m != nil {
			s.label = inFunction(m[1])
		}
		sites = append(sites, s)
		tool = cmp.Or(tool, form)
	}
	p.at--
	return sites, tool
}

// readStack reads the stacks that come innermost first, under their message.
func (p *parser) readStack() {
	if !withinStack.matches(p.trimmed(0)) && !p.isFrame(0) || vitestFile.matches(p.line(0)) {
		return
	}
	f := p.stackHeader()
	isVitest := strings.HasPrefix(p.trimmed(0), "❯")
	sites, tool := p.readFrames()
	if f == nil || len(sites) == 0 {
		return
	}
	f.tool = tool
	if isVitest {
		f.tool = "vitest"
	}
	f.said = f.said || tool == "valgrind" || tool == "sanitizer"
	f.sites = sites
	f.stack = true
	if tool == "node" {
		f.isLogged = !p.endsNode()
		f.said = f.said || p.endsNode()
	}
	f.addPlacesInMessage(p)
	p.report(f)
	if name := testAfterStack.groups(p.trimmed(1)); name != nil && f.test == "" {
		f.kind = record.TestProblem
		f.test = name[1]
		f.isToolGuessed = true
	}
}

var (
	// vitestFile starts like one of vitest's frames, but lists a file's results.
	vitestFile = &expression{source: `^ ❯ .*(?:\)(?: \d+ms)?|\d/\d+|\[queued\])$`}
	// testAfterStack is how bun names the test that has failed.
	testAfterStack = &expression{source: `^(?:✗|\(fail\)) (.+?)(?: \[[\d.]+m?s\])?$`}
)

// endsNode reports whether the line with which Node ends after an uncaught error follows.
func (p *parser) endsNode() bool {
	for offset := 1; offset <= linesOfFailure; offset++ {
		if indentation(p.line(offset)) == 0 && p.startsWithPosition(offset) {
			return false // The report of a later error begins.
		}
		if strings.HasPrefix(p.line(offset), "Node.js v") {
			return true
		}
	}
	return false
}

// addPlacesInMessage marks the input that a program could not read, in place of its code. The message of a failed
// assertion may hold any text.
func (f *finding) addPlacesInMessage(p *parser) {
	if !p.section.isOpen && !strings.Contains(f.message, "Assert") {
		f.sites = append(p.placesInMessage(append([]string{f.message}, f.details...)), f.sites...)
	}
}

// stackHeader looks above a stack for what was thrown. It is nil for a stack that was only printed.
func (p *parser) stackHeader() *finding {
	if p.section.isFresh(p.at) {
		f := &finding{}
		f.setBlock(p.block(p.section.first-p.at, 0))
		return f
	}
	if strings.HasPrefix(p.labels[p.at], "==") { // Valgrind indents all but the first line of an error.
		if indentation(p.line(-1)) > 0 || p.line(-1) == gap {
			return nil
		}
		return &finding{message: p.line(-1)}
	}
	var named *finding // a class whose name does not say that it is an error
	for offset := -1; offset >= -linesBeforeStack; offset-- {
		text := p.trimmed(offset)
		// Under a position that has been reported stands the stack of the tool that reported it.
		if onlyPrinted.matches(text) || p.compiler.pointerAt > 0 && p.at+offset == p.compiler.pointerAt {
			return nil
		}
		if text == gap || strings.HasPrefix(text, "at ") || strings.HasPrefix(text, "❯ ") || p.isFrame(offset) {
			break
		}
		if thrown.matches(text) {
			return p.thrownAt(offset, 0)
		}
		if h, _ := parseHeadline(text); h.severity == record.Error && !p.isSource(offset) && len(text) > len("x ") {
			f := &finding{details: p.block(offset+1, 0)}
			f.take(h)
			f.said = h.code != "" // A log's line may start with "error: " too.
			if f.said {
				f.kind = record.CompileProblem
			}
			return f
		}
		const maxDistance = 8
		if m := namedThrow.groups(text); m != nil && named == nil && offset >= -maxDistance {
			named = &finding{message: m[1] + m[2], details: p.block(offset+1, 0), isCause: m[1] != ""}
		}
	}
	return named
}

// thrownAt starts the finding for an exception whose first line is at one offset, and whose frames are at another.
func (p *parser) thrownAt(offset, frames int) *finding {
	text := p.trimmed(offset)
	message := cmp.Or(thrown.groups(text)[1:]...)
	f := &finding{message: sanitizerTail.regexp().ReplaceAllString(message, ""), details: p.block(offset+1, frames)}
	f.isCause = strings.HasPrefix(text, "Caused by: ") || strings.Contains(text, "[cause]: ")
	if name, _, _ := strings.Cut(message, ":"); strings.HasSuffix(name, "Warning") {
		f.severity = record.Warning
	}
	return f
}
