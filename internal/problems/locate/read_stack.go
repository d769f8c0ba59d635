package locate

import (
	"cmp"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

var (
	jvmFrame = &expression{source: `^at (?:\S*/)?((?:([\w.$]+)\.)?[\w$]+\.[^.(]+)` +
		`\(([\w$-]+\.(?:java|kt|scala|groovy)):(\d+)\)`}
	dotnetFrame    = &expression{source: `^at (.+?)\(.*\) in (.+):line (\d+)$`}
	callFrame      = &expression{source: `^(?:at )?(.*?) \((.+):(\d+):(\d+)\)(?: \{|,)?$`}
	bareFrame      = &expression{source: `^(?:at (?:async )?|❯ (?:(\S+) )?)(.+):(\d+):(\d+)(?: \{|,)?$`}
	sanitizerFrame = &expression{source: `^#\d+ +(?:0x\w+ in )?(.+?) (\S+?):(\d+)(?::(\d+))?(?: \(.*\))?$`}

	// Between frames come others without a position, vitest's source lines and Rust's function names.
	withinStack = &expression{source: `^(?:at |❯ |#\d+ |\d+: |\d* *\||\.\.\. \d+ )`}

	// thrown is an exception's first line, after whatever introduces it.
	thrown = &expression{source: `(?:^|^Uncaught |\[cause\]: |^Caused by: |^Exception in thread ".*" |` +
		`^Unhandled exception\. |^\[|^\(node:\d+\) (?:\[\w+\] )?|==\d+==ERROR: |^WARNING: )` +
		`([\w.$]*(?:Error|Exception|Warning|Sanitizer|Failure)\b(?: \[\w+\])?(?::.*)?)$`}
	// namedThrow is the first line of an exception whose class need not end in a word such as Error.
	namedThrow = &expression{source: `^(?:Caused by: |\[cause\]: |Exception in thread ".*" )(.*)$|` +
		`^((?:[\w.$]*[A-Z][\w$]*|error)(?:: .*)?)$`}
	// onlyPrinted introduces a stack that is no error, such as that of console.trace.
	onlyPrinted = &expression{source: `^(?:console\.\w+|Trace(?::.*)?|● Console|` +
		`(?:previously )?(?:allocated|freed) by .*)$`}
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
	if m := jvmFrame.groups(text); m != nil {
		return site{path: m[3], line: number(m[4]), label: inFunction(m[1]), inPackage: true, jvmPackage: m[2]}, "java"
	}
	if m := dotnetFrame.groups(text); m != nil {
		return site{path: m[2], line: number(m[3]), label: inFunction(m[1])}, "dotnet"
	}
	if m := sanitizerFrame.groups(text); m != nil {
		return frameWithColumn(m, "sanitizer", utf8Bytes)
	}
	if m := callFrame.groups(text); m != nil {
		return frameWithColumn(m, "node", utf16Units)
	}
	if m := bareFrame.groups(text); m != nil {
		return frameWithColumn(m, "node", utf16Units)
	}
	return site{}, ""
}

// frameWithColumn takes the groups function, path, line and column. Rust writes its frames in the same forms.
func frameWithColumn(m []string, tool string, unit unit) (site, string) {
	if strings.HasSuffix(m[2], ".rs") {
		tool = "rust"
		unit = characters
	}
	return site{path: m[2], line: number(m[3]), column: number(m[4]), unit: unit, label: inFunction(m[1])}, tool
}

// readFrames reads a stack that starts on this line, and stops on its last.
func (p *parser) readFrames() []site {
	var sites []site
	for ; withinStack.matches(p.trimmed(0)); p.at++ {
		if s, tool := parseFrame(p.trimmed(0)); tool != "" {
			if m := rustFunction.groups(p.trimmed(-1)); m != nil {
				s.label = inFunction(m[1])
			}
			sites = append(sites, s)
		}
	}
	p.at--
	return sites
}

// readStack reads the stacks that come innermost first, under their message.
func (p *parser) readStack() {
	if !withinStack.matches(p.trimmed(0)) {
		return
	}
	f := p.stackHeader()
	first := p.at
	sites := p.readFrames()
	if f == nil || len(sites) == 0 {
		return
	}
	for i := first; f.tool == "" && i <= p.at; i++ {
		_, f.tool = parseFrame(strings.TrimSpace(p.lines[i]))
	}
	if strings.HasPrefix(strings.TrimSpace(p.lines[first]), "❯") {
		f.tool = "vitest"
	}
	f.sites = sites
	f.stack = true
	p.report(f)
}

// stackHeader looks above a stack for what was thrown. It is nil for a stack that was only printed.
func (p *parser) stackHeader() *finding {
	var named *finding // a class whose name does not say that it is an error
	for offset := -1; offset >= -linesBeforeStack; offset-- {
		text := p.trimmed(offset)
		if onlyPrinted.matches(text) {
			return nil
		}
		isFrame := strings.HasPrefix(text, "at ") || strings.HasPrefix(text, "❯ ") || sanitizerFrame.matches(text)
		if text == gap || isFrame {
			break
		}
		if title, ok := strings.CutPrefix(text, "● "); ok {
			return &finding{message: cmp.Or(p.nextText(offset+1), title) + p.jestComparison(offset), tool: "jest"}
		}
		if m := thrown.groups(text); m != nil {
			return p.thrownAt(offset, m[1])
		}
		if m := namedThrow.groups(text); m != nil && named == nil && offset >= -maxDetailLines {
			named = &finding{message: m[1] + m[2]}
		}
	}
	return named
}

// thrownAt starts the finding for an exception whose first line is at an offset.
func (p *parser) thrownAt(offset int, message string) *finding {
	f := &finding{message: sanitizerTail.regexp().ReplaceAllString(message, "")}
	if name, _, _ := strings.Cut(message, ":"); strings.HasSuffix(name, "Warning") {
		f.severity = record.Warning
	}
	if strings.HasSuffix(message, ":") { // An assertion has its comparison on the lines below.
		for i := offset + 1; i <= offset+maxDetailLines; i++ {
			if p.line(i) == gap || withinStack.matches(p.trimmed(i)) {
				break
			}
			if p.line(i) != "" {
				f.message += "\n" + p.trimmed(i)
			}
		}
	}
	return f
}

// jestComparison returns the "Expected" and "Received" lines between a test's title and its stack.
func (p *parser) jestComparison(title int) string {
	var text strings.Builder
	for offset := title; offset < 0; offset++ {
		if line := p.trimmed(offset); strings.HasPrefix(line, "Expected") || strings.HasPrefix(line, "Received") {
			text.WriteString("\n" + line)
		}
	}
	return text.String()
}
