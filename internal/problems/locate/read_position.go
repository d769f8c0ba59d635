package locate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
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
	margin    int    // its indentation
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
		program:  strings.Trim(text[:at.pathStart], "%: "),
		message:  string(at.message([]byte(text))),
		echo:     strings.TrimPrefix(text[at.rest:], ":"),
		margin:   indentation(p.line(0)),
	}
	rest := text[at.rest:]
	s.punctuated = strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, " - ") || at.notation == brackets
	s.path = strings.TrimSpace(s.path)
	s.mayFollowWords = severityOf(s.program) != 0 // as in "error: Failed to parse a.py:3:5: …"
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
	case cmdline.OneOf(s.extension, ".zig .ex .exs .rb") && p.isFrame(0):
		p.readStack()
	case (s.message == "" && s.column > 0 || strings.HasSuffix(s.message, "━")) && p.tryPointer():
	case p.readBoxedFrame(s):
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
	case s.extension == ".go" && s.margin > 0:
		p.readGoFrame(s)
	case s.extension == ".py" && p.readPytestFrame(s):
	case p.trimmed(1) == "Line |":
		p.readPowerShellError(s)
	case gradleFailure.matches(s.path):
		p.readGradleFailure(s)
	case s.extension == ".php" && p.section.isOpen:
		p.readStack()
	case s.program != "":
		p.readMention()
	case s.column == 0 && p.readNodeSourceLine(s):
	default:
		p.readPointer()
	}
}

var (
	bracketFirst = &expression{source: `^\[([\w-]+)\] (.*)$`}
	// codeLast is "[-Wunused]", "[arg-type]", "(reportMissingImports)" or "(SA4006)".
	codeLast = &expression{source: ` +(?:\[(-W[\w=+#,-]+|SC\d+|[a-z][\w.,/-]*)\]|\((report[A-Z]\w+|` +
		`[A-Z]{1,2}\d{4})\))$`}
	// linterLast is how golangci-lint names a rule.
	linterLast     = &expression{source: ` \(([a-z]\w+)\)$`}
	msBuildProject = &expression{source: ` \[(.+)[/\\][^/\\]+proj(?:::.*)?\]$`}
	pylintCode     = &expression{source: `^[CRWEFI]\d{4}: `}
	pythonWarning  = &expression{source: `^(\w*Warning): (.*)$`}
	sentence       = &expression{source: `^[A-Z][a-z]+ \S+ `}
	measurement    = &expression{source: `^\w+=\d`}
	failureWords   = &expression{source: `(?i)error|fail|undefined|unexpected|invalid|cannot|not found|no such`}
)

// harmlessLevels is the levels at which a log says nothing is wrong.
var harmlessLevels = []string{"info", "debug", "trace", "notice"}

// readMessage reads the common form, "path:line:column: severity: message".
func (p *parser) readMessage(s statement) {
	f := &finding{echo: s.echo, tool: languageOf(s.extension).tool}
	f.readHeadline(s.message)
	if f.severity == 0 {
		level := cmp.Or(s.program, p.labels[p.at]) // A level may come first, as in "[ERROR] A.java:3: …".
		if slices.Contains(harmlessLevels, strings.ToLower(level)) {
			return
		}
		f.severity = severityOf(level)
		f.said = f.severity != 0
	}
	var used int
	s.quote, used = p.quoteAfter(s.line)
	p.readRestOfMessage(f, used)
	f.readCode()
	if m := linterLast.groups(f.message); m != nil && s.extension == ".go" && p.mayBeOf("lint") {
		f.code = cmp.Or(f.code, m[1])
		f.message = strings.TrimSuffix(f.message, m[0])
	}
	if s.program == "" {
		f.guessTool(s.extension)
	}
	unlabelled := f.severity == 0 && f.code == ""
	if f.message == "" || unlabelled && !p.looksLikeError(s, f) {
		return
	}

	switch f.tool {
	case "gcc":
		p.nameCTool(f, &s)
	case "go":
		if !p.readGoMessage(f, s) {
			return
		}
	case "mypy":
		s.unit = utf8Bytes
	case "pylint":
		s.unit = utf8Bytes
		s.column++ // pylint counts from 0.
	}
	f.sites = []site{s.site}
	p.reportCompiled(f, s)
}

// mayBeOf reports whether a tool with a word in its name may have run: the line has it, or hides what it runs.
func (p *parser) mayBeOf(word string) bool {
	return p.invocation.mentions(word) || !p.invocation.mentions("go")
}

// readRestOfMessage joins the lines into which a tool has wrapped a message, and takes those that it has indented
// under it as details. The quote of the source takes so many lines.
func (p *parser) readRestOfMessage(f *finding, quoted int) {
	const maxWrappedLines = 6
	from := 1
	for end := 1; quoted == 0 && end <= maxWrappedLines; end++ {
		if indentation(p.line(end)) > 0 || p.line(end) == "" || p.isReport(end) {
			break
		}
		if indentation(p.line(end+1)) > 0 && underline.matches(p.line(end+2)) {
			f.message += " " + strings.Join(p.lines[p.at+1:p.at+end+1], " ")
			from = end + 1
			break
		}
	}
	end := p.endOfIndented(from, indentation(p.line(0)))
	switch {
	case strings.HasPrefix(strings.ToLower(f.message), "fail") && !strings.Contains(f.message, " "):
		f.setBlock(p.block(1, p.endOfParagraph(1))) // GoogleTest and Catch2 say no more on the first line.
	case f.message == "" || ghcCode.matches(f.message):
		f.code = cmp.Or(f.code, strings.Trim(f.message, "[]"))
		f.setBlock(p.block(from, end))
	case f.tool == "javac":
		f.details = p.block(quoted+1, p.endOfIndented(quoted+1, 0))
	case f.tool != "gcc" && f.tool != "lua" && (p.line(from) != "" || quoted == 0 && f.said):
		f.details = slices.DeleteFunc(p.block(from, end), func(line string) bool {
			return withinStack.matches(strings.TrimSpace(line))
		})
		if found := p.snippetAt(from); found.label != "" {
			f.details = slices.Concat(f.details, []string{found.label}, found.remarks)
		}
	}
}

var ghcCode = &expression{source: `^\[[\w-]+\](?: \[.*\])?$`}

var linkerMessage = &expression{source: `undefined reference|multiple definition`}

// nameCTool tells the compilers from the other tools that report on C.
func (p *parser) nameCTool(f *finding, s *statement) {
	if p.invocation.mentions("clang") {
		f.tool = "clang"
		s.unit = utf8Bytes
	}
	switch {
	case linkerMessage.matches(f.message):
		f.checker = "ld"
	case strings.HasPrefix(s.message, "runtime error"), !f.said:
		f.kind = record.RuntimeProblem
	case s.notation == parentheses:
		f.tool = "msvc"
	case f.code != "" && !strings.HasPrefix(f.code, "-W"):
		f.isToolGuessed = true
	}
}

// looksLikeError judges a line that names neither a severity nor a rule, and may be a log's or a search result.
// It notes in f what it learns.
func (p *parser) looksLikeError(s statement, f *finding) bool {
	if !s.punctuated { // Only the source line tells buf's "a.proto:3:5:Message" from a search result.
		f.confidence = guessed
		return s.column > 0 && p.hasFailedAlone() && sentence.matches(s.echo)
	}
	if s.column > 0 {
		return true
	}
	if recipe, ok := strings.CutPrefix(s.message, "*** "); ok {
		f.tool = "make"
		f.message = strings.TrimSuffix(recipe, "  Stop.")
		return true
	}
	if measurement.matches(s.message) {
		return false
	}
	f.confidence = doubtful
	return p.hasFailedAlone() || failureWords.matches(s.message) || p.section.isOpen
}

// readHeadline takes the severity off a message, with any code that stands beside it.
func (f *finding) readHeadline(text string) {
	if m := msBuildProject.groups(text); m != nil {
		f.directories = m[1:]
		text = strings.TrimSuffix(text, m[0])
	}
	if m := pythonWarning.groups(text); m != nil {
		f.take(headline{severity: record.Warning, code: m[1], message: m[2]})
		f.tool = "python"
		f.stack = true
		return
	}
	h, _ := parseHeadline(text)
	f.take(h)
	if pylintCode.matches(text) && h.severity != 0 {
		f.tool = "pylint"
	}
}

// readCode takes a rule's name off the message: javac's "[unchecked] …", or the like of "… [-Wunused]".
func (f *finding) readCode() {
	last := &f.message
	if len(f.details) > 0 && strings.Contains(f.details[len(f.details)-1], "(report") {
		last = &f.details[len(f.details)-1]
	}
	if m := bracketFirst.groups(f.message); m != nil && f.tool == "javac" {
		f.code = m[1]
		f.message = m[2]
	} else if m := codeLast.groups(*last); m != nil && f.code == "" && (f.severity != 0 || m[2] != "") {
		*last = strings.TrimSuffix(*last, m[0])
		f.code = m[1] + m[2]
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
	case strings.HasPrefix(f.code, "MD") && extension == ".md":
		f.tool = "markdownlint"
	case f.tool == "" && strings.HasPrefix(extension, ".py") && f.severity != 0:
		f.tool = "mypy"
		f.isToolGuessed = f.code == ""
	}
}
