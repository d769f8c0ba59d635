package locate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// statement is a line that starts with a position, taken apart.
type statement struct {
	site
	notation  notation
	program   string // what came before the position, as in "vet: a.go:3:5: …"
	extension string
	message   string
	echo      string // all that follows the line number's colon, or the column's
	indented  bool
	// punctuated says that ": " or " - " follows the position, as it does not in a search result.
	punctuated bool
}

// statement takes the current line apart, and reports whether it starts with a position.
func (p *parser) statement() (statement, bool) {
	text := p.trimmed(0)
	var at position
	if !at.find([]byte(text)) {
		return statement{}, false
	}
	s := statement{
		site:     site{path: text[at.pathStart:at.pathEnd], line: at.line, column: at.column, endColumn: at.endColumn},
		notation: at.notation,
		program:  strings.TrimSuffix(text[:at.pathStart], ": "),
		message:  string(at.message([]byte(text))),
		echo:     strings.TrimPrefix(text[at.rest:], ":"),
		indented: indentation(p.line(0)) > 0,
	}
	rest := text[at.rest:]
	s.punctuated = strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, " - ") || at.notation == brackets
	s.extension = path.Ext(s.path)
	s.unit = languageOf(s.extension).unit
	return s, true
}

// language says whose output a position most likely is, and what its columns count.
type language struct {
	tool string
	unit unit
}

// languageOf goes by a file's extension.
func languageOf(extension string) language {
	switch extension {
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp":
		return language{tool: "gcc", unit: cells}
	case ".go", ".lua", ".zig":
		return language{tool: extension[1:], unit: utf8Bytes}
	case ".rs":
		return language{tool: "rustc", unit: characters}
	case ".rb":
		return language{tool: "ruby", unit: characters}
	case ".zsh":
		return language{tool: "shell", unit: characters}
	case ".java":
		return language{tool: "javac", unit: utf16Units}
	case ".kt":
		return language{tool: "kotlinc", unit: utf16Units}
	case ".cs", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue":
		return language{unit: utf16Units}
	}
	return language{}
}

// readPositioned chooses the reader for a line that has a position and a message.
func (p *parser) readPositioned() {
	s, ok := p.statement()
	switch {
	case !ok:
	case s.notation == shellStyle:
		p.readShellError(s)
	case s.extension == ".go" && s.column == 0:
		p.readGoTestLog(s)
	case strings.HasPrefix(s.echo, "in `"), strings.HasPrefix(s.echo, "in '"):
		p.readRubyStack(s)
	case s.extension == ".py" && p.readPytestFrame(s):
	case p.readCompilerContext(s):
	default:
		p.readMessage(s)
	}
}

// readBarePosition chooses the reader for a line that has a position and no message.
func (p *parser) readBarePosition() {
	s, ok := p.statement()
	switch {
	case !ok:
	case s.extension == ".go":
		p.readGoFrame(s)
	case s.extension == ".py":
		p.readPytestFrame(s)
	case p.trimmed(1) == "Line |":
		p.readPowerShellError(s)
	case s.extension == ".java", s.extension == ".kt":
		p.readGradleFailure(s)
	case s.column == 0:
		p.readNodeSourceLine(s)
	}
}

var (
	severityFirst = &expression{source: `^(?i:((?:fatal |runtime |syntax |parse )?error|` +
		`fatal|warning|warn|note|info|hint|remark|style))` +
		`(?:\[([\w:./-]+)\]| ([A-Z]+\d+))?(?::| -) *(.*)$`}
	codeFirst     = &expression{source: `^(?:([CRWEF]): )?([A-Z]{1,5}\d{3,5}):? (?:\[\*\] )?(.*)$`}
	pylintMessage = &expression{source: `^([CRWEFI])\d{4}: (.*) \(([a-z-]+)\)$`}
	letterFirst   = &expression{source: `^([CRWEF]): (.*)$`}
	bracketFirst  = &expression{source: `^\[([\w-]+)\] (.*)$`}
	codeLast      = &expression{source: `^(?:\[(-W[\w=+#,-]+|SC\d+|[a-z][\w.,/-]*)\]|\((report[A-Z]\w+)\))$`}
	pythonWarning = &expression{source: `^(\w*Warning): (.*)$`}
	failureWords  = &expression{source: `(?i)error|fail|undefined|unexpected|invalid|cannot|not found|no such`}
)

// harmlessLevels is the levels at which a log says nothing is wrong.
var harmlessLevels = []string{"info", "debug", "trace", "notice"}

// readMessage reads the common form, "path:line:column: severity: message".
func (p *parser) readMessage(s statement) {
	f := &finding{message: s.message, echo: s.echo, tool: languageOf(s.extension).tool}
	f.readSeverity()
	f.readCode()
	f.guessTool(s.extension)
	if f.severity == 0 {
		level := cmp.Or(s.program, p.labels[p.at]) // A level may come first, as in "[ERROR] A.java:3: …".
		if slices.Contains(harmlessLevels, strings.ToLower(level)) {
			return
		}
		f.severity = severityOf(level)
	}
	unlabelled := f.severity == 0 && f.code == ""
	if f.message == "" || unlabelled && !p.looksLikeError(s, f) {
		return
	}

	var used int
	s.quote, used = p.quoteAfter(s.line)
	switch f.tool {
	case "gcc":
		if p.invocation.mentions("clang") {
			f.tool = "clang"
			s.unit = utf8Bytes
		}
	case "go":
		f.message += p.details(1, indentation(p.line(0)))
		f.goPackage = p.compiledPackage(s)
	case "tsc":
		f.message += p.details(1, indentation(p.line(0)))
	case "javac":
		f.message += p.details(used+1, 0)
	case "mypy":
		s.unit = utf8Bytes
	case "pylint":
		s.unit = utf8Bytes
		s.column++ // pylint counts from 0.
	}
	f.sites = []site{s.site}
	p.reportCompiled(f, s)
}

// looksLikeError judges a line that names neither a severity nor a rule, and may be a log's or a search result.
// It notes in f what it learns.
func (p *parser) looksLikeError(s statement, f *finding) bool {
	if !s.punctuated {
		return false
	}
	if s.column > 0 {
		return true
	}
	if recipe, ok := strings.CutPrefix(s.message, "*** "); ok {
		f.tool = "make"
		f.message = strings.TrimSuffix(recipe, "  Stop.")
		return true
	}
	f.confidence = doubtful
	return !p.pytest.captured && (p.command.Failed() || failureWords.matches(s.message))
}

// readSeverity takes the severity off the message, with any code that stands beside it.
func (f *finding) readSeverity() {
	if m := severityFirst.groups(f.message); m != nil {
		f.severity = severityOf(m[1])
		f.code = m[2] + m[3]
		if !strings.EqualFold(m[1], "syntax error") {
			f.message = m[4]
		}
	} else if m := pylintMessage.groups(f.message); m != nil {
		f.severity = severityOf(m[1])
		f.message = m[2]
		f.code = m[3]
		f.tool = "pylint"
	} else if m := codeFirst.groups(f.message); m != nil {
		f.severity = severityOf(m[1])
		f.code = m[2]
		f.message = m[3]
	} else if m := letterFirst.groups(f.message); m != nil {
		f.severity = severityOf(m[1])
		f.message = m[2]
	} else if m := pythonWarning.groups(f.message); m != nil {
		f.severity = record.Warning
		f.code = m[1]
		f.message = m[2]
		f.tool = "python"
		f.stack = true
	} else if m := bracketFirst.groups(f.message); m != nil && severityOf(m[1]) != 0 {
		f.severity = severityOf(m[1])
		f.message = m[2]
	}
}

// readCode takes a rule's name off the message: javac's "[unchecked] …", or the like of "… [-Wunused]".
func (f *finding) readCode() {
	if m := bracketFirst.groups(f.message); m != nil && f.tool == "javac" {
		f.code = m[1]
		f.message = m[2]
	} else if last := strings.LastIndexByte(f.message, ' '); last > 0 && f.code == "" && f.severity != 0 {
		if m := codeLast.groups(f.message[last+1:]); m != nil {
			f.message = strings.TrimSpace(f.message[:last])
			f.code = m[1] + m[2]
		}
	}
}

// guessTool names the tools that are known by their codes.
func (f *finding) guessTool(extension string) {
	switch {
	case strings.HasPrefix(f.code, "TS"):
		f.tool = "tsc"
	case strings.HasPrefix(f.code, "SC"):
		f.tool = "shellcheck"
	case strings.HasPrefix(f.code, "report"):
		f.tool = "pyright"
	case f.tool == "" && strings.HasPrefix(extension, ".py") && f.severity != 0:
		f.tool = "mypy"
	}
}
