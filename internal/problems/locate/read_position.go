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
	s.punctuated = strings.HasPrefix(text[at.rest:], ": ") || strings.HasPrefix(text[at.rest:], " - ") || at.notation == brackets
	s.extension = path.Ext(s.path)
	s.unit = languages[s.extension].unit
	return s, true
}

// languages say whose output a position most likely is, and what its columns count.
var languages = map[string]struct {
	tool string
	unit unit
}{
	".c": {"gcc", cells}, ".h": {"gcc", cells}, ".cc": {"gcc", cells}, ".cpp": {"gcc", cells},
	".cxx": {"gcc", cells}, ".hh": {"gcc", cells}, ".hpp": {"gcc", cells},
	".go": {"go", utf8Bytes}, ".rs": {"rustc", characters}, ".rb": {"ruby", characters}, ".lua": {"lua", utf8Bytes},
	".java": {"javac", utf16Units}, ".kt": {"kotlinc", utf16Units}, ".cs": {"", utf16Units}, ".zig": {"zig", utf8Bytes}, ".zsh": {"shell", characters},
	".js": {"", utf16Units}, ".jsx": {"", utf16Units}, ".mjs": {"", utf16Units}, ".cjs": {"", utf16Units},
	".ts": {"", utf16Units}, ".tsx": {"", utf16Units}, ".mts": {"", utf16Units}, ".vue": {"", utf16Units},
}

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
	severityFirst = &expression{source: `^(?i:((?:fatal |runtime |syntax |parse )?error|fatal|warning|warn|note|info|hint|remark|style))` +
		`(?:\[([\w:./-]+)\]| ([A-Z]+\d+))?(?::| -) *(.*)$`}
	codeFirst     = &expression{source: `^(?:([CRWEF]): )?([A-Z]{1,5}\d{3,5}):? (?:\[\*\] )?(.*)$`}
	pylintMessage = &expression{source: `^([CRWEFI])\d{4}: (.*) \(([a-z-]+)\)$`}
	letterFirst   = &expression{source: `^([CRWEF]): (.*)$`}
	bracketFirst  = &expression{source: `^\[([\w-]+)\] (.*)$`}
	codeLast      = &expression{source: `^(?:\[(-W[\w=+#,-]+|SC\d+|[a-z][\w.,/-]*)\]|\((report[A-Z]\w+)\))$`}
	pythonWarning = &expression{source: `^(\w*Warning): (.*)$`}
	soundsWrong   = &expression{source: `(?i)error|fail|undefined|unexpected|invalid|cannot|not found|no such`}
)

// chatter is the levels at which a log says nothing is wrong.
var chatter = []string{"info", "debug", "trace", "notice"}

// readMessage reads the common form, "path:line:column: severity: message".
func (p *parser) readMessage(s statement) {
	f := &finding{message: s.message, echo: s.echo, tool: languages[s.extension].tool}
	f.readSeverityAndCode(s)
	if level := cmp.Or(s.program, p.labels[p.at]); f.severity == 0 {
		if slices.Contains(chatter, strings.ToLower(level)) {
			return
		}
		f.severity = severityOf(level)
	}
	if f.message == "" || f.severity == 0 && f.code == "" && !p.believes(s, f) {
		return
	}

	var used int
	s.quote, used = p.quoteAfter(s.line)
	switch f.tool {
	case "gcc":
		if p.invocation.mentions("clang") {
			f.tool, s.unit = "clang", utf8Bytes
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
		s.unit, s.column = utf8Bytes, s.column+1
	}
	f.sites = []site{s.site}
	p.reportCompiled(f, s)
}

// believes judges a line that names neither a severity nor a rule.
func (p *parser) believes(s statement, f *finding) bool {
	if !s.punctuated {
		return false
	}
	if s.column > 0 {
		return true
	}
	if recipe, ok := strings.CutPrefix(s.message, "*** "); ok {
		f.tool, f.message = "make", strings.TrimSuffix(recipe, "  Stop.")
		return true
	}
	f.standing = doubtful
	return !p.pytest.captured && (p.command.Failed() || soundsWrong.matches(s.message))
}

func (f *finding) readSeverityAndCode(s statement) {
	if m := severityFirst.groups(f.message); m != nil {
		f.severity, f.code = severityOf(m[1]), m[2]+m[3]
		if !strings.EqualFold(m[1], "syntax error") {
			f.message = m[4]
		}
	} else if m := pylintMessage.groups(f.message); m != nil {
		f.severity, f.message, f.code, f.tool = severityOf(m[1]), m[2], m[3], "pylint"
	} else if m := codeFirst.groups(f.message); m != nil {
		f.severity, f.code, f.message = severityOf(m[1]), m[2], m[3]
	} else if m := letterFirst.groups(f.message); m != nil {
		f.severity, f.message = severityOf(m[1]), m[2]
	} else if m := pythonWarning.groups(f.message); m != nil {
		f.severity, f.code, f.message, f.tool, f.stack = record.Warning, m[1], m[2], "python", true
	} else if m := bracketFirst.groups(f.message); m != nil && severityOf(m[1]) != 0 {
		f.severity, f.message = severityOf(m[1]), m[2]
	}

	if m := bracketFirst.groups(f.message); m != nil && f.tool == "javac" {
		f.code, f.message = m[1], m[2]
	} else if last := strings.LastIndexByte(f.message, ' '); last > 0 && f.code == "" && f.severity != 0 {
		if m := codeLast.groups(f.message[last+1:]); m != nil {
			f.message, f.code = strings.TrimSpace(f.message[:last]), m[1]+m[2]
		}
	}

	switch {
	case strings.HasPrefix(f.code, "TS"):
		f.tool = "tsc"
	case strings.HasPrefix(f.code, "SC"):
		f.tool = "shellcheck"
	case strings.HasPrefix(f.code, "report"):
		f.tool = "pyright"
	case f.tool == "" && strings.HasPrefix(s.extension, ".py") && f.severity != 0:
		f.tool = "mypy"
	}
}
