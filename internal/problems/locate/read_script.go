package locate

import (
	"cmp"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

var (
	// dash gives the script's name even when the line is in a file that the script has sourced.
	dashSourced = &expression{source: `^(\S*[./]\S+): (Syntax error: .*|\S+: not found|\S+: parameter not set)$`}

	shellcheckHeader = &expression{source: `^In (.+) line (\d+):$`}
	shellcheckRemark = &expression{source: `^( *\^-*\^?) (SC\d+)(?: \((\w+)\))?: (.*)$`}
	perlError        = &expression{source: `^(.+?) at (\S+) line (\d+)(?:, <.*> (?:line|chunk) \d+)?(?:\.|(, .*))?$`}
	powerShellRow    = &expression{source: `^ +\| (.*)$`}
)

// readShellError reads "a.sh: line 3: message", and the like from dash, zsh and fish.
func (p *parser) readShellError(s statement) {
	f := &finding{message: s.message, tool: "shell", kind: record.RuntimeProblem}
	if strings.Contains(p.line(0), " (line ") {
		f.tool = "fish"
		s.quote = newQuote(p.line(1), p.line(2))
		if f.message == "" && p.line(-1) != gap {
			f.message = strings.TrimPrefix(p.trimmed(-1), "fish: ")
		}
		f.message = cmp.Or(f.message, "error")
	}
	if strings.HasPrefix(f.message, "`") && strings.Contains(p.line(-1), "syntax error") {
		return // Here bash only repeats the source line.
	}
	if warning, ok := strings.CutPrefix(f.message, "warning: "); ok {
		f.severity = record.Warning
		f.message = warning
	}
	if m := dashSourced.groups(f.message); m != nil && !strings.Contains(p.line(0), ": line ") {
		s.path = m[1]
		f.message = m[2]
	}
	f.sites = []site{s.site}
	p.report(f)
}

// readPowerShellError reads the box under a position: "Line |", the source, its underline and the message.
func (p *parser) readPowerShellError(s statement) {
	s.quote, _ = p.quoteInGutter(1, s.line)
	var words []string
	for offset := 3; powerShellRow.matches(p.line(offset)); offset++ {
		if text := strings.TrimSpace(powerShellRow.groups(p.line(offset))[1]); strings.Trim(text, "~") != "" {
			words = append(words, text)
		}
	}
	message := cmp.Or(strings.Join(words, " "), s.program, "error")
	p.report(&finding{sites: []site{s.site}, message: message, tool: "pwsh", kind: record.RuntimeProblem})
}

// readProse reads the tools that give the line number in words.
func (p *parser) readProse() {
	if p.readLineFormat() {
		return
	}
	if m := shellcheckHeader.groups(p.trimmed(0)); m != nil {
		p.readShellcheck(site{path: m[1], line: number(m[2])})
		return
	}
	p.readPerlError()
}

// readPerlError reads "message at a.pl line 3.", but not the callers and the summary that follow in that form.
func (p *parser) readPerlError() {
	m := perlError.groups(p.trimmed(0))
	if m == nil || strings.HasSuffix(m[1], " called") || strings.HasPrefix(m[1], "BEGIN failed") {
		return
	}
	s := site{path: m[2], line: number(m[3])}
	f := &finding{
		sites: []site{s}, message: strings.TrimLeft(m[1], "# ") + m[4], tool: "perl", kind: record.RuntimeProblem,
	}
	p.report(f)
}

// readShellcheck reads the source line under "In a.sh line 3:", and each remark under that.
func (p *parser) readShellcheck(s site) {
	source := p.line(1)
	for p.at++; ; p.at++ {
		m := shellcheckRemark.groups(p.line(1))
		if m == nil {
			return
		}
		underline := strings.ReplaceAll(m[1], "-", "^")
		if strings.HasSuffix(m[1], "-") { // "^--" points at one column, where "^--^" underlines.
			underline = strings.TrimRight(m[1], "-")
		}
		s.quote = newQuote(source, underline)
		p.report(&finding{
			sites: []site{s}, severity: severityOf(m[3]), code: m[2], message: m[4], tool: "shellcheck", said: true,
		})
	}
}
