package locate

import (
	"cmp"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

var (
	arrowPosition = &expression{source: `^(-->|:::) (.+?):(\d+)(?::(\d+))?$`}
	rustHeader    = &expression{source: `^(error|warning|note|help|info)(?:\[([\w-]+)\])?: (.*)$`}
	ruffHeader    = &expression{source: `^([A-Z]{1,5}\d{3,4}|[a-z]+(?:-[a-z]+)+):? (?:\[\*\] )?(.*)$`}
	panicHeader   = &expression{source: `^thread '.*?'(?: \(\d+\))? panicked at (?:'(.*)', )?(.+?):(\d+):(\d+):?$`}
	rustFunction  = &expression{source: `^\d+: +(?:0x\w+ - )?(.*)$`}
)

// readArrow reads the layout of rustc, which ruff shares: a message, then "--> path:3:5".
func (p *parser) readArrow() {
	m := arrowPosition.groups(p.trimmed(0))
	if m == nil {
		return
	}
	s := site{path: m[2], line: number(m[3]), column: number(m[4])}
	var used int
	s.quote, used = p.quoteInGutter(s.line)
	remark := ""
	if used > 0 {
		remark = strings.TrimLeft(p.line(used), " |^-_")
	}

	f := p.arrowHeader()
	switch last := p.compiler.last; {
	case m[1] == ":::" && last != nil:
		last.addNote(s, cmp.Or(remark, "see also"))
	case f == nil:
	case f.severity > record.Warning && last != nil: // A note or a help has a higher number than a warning.
		last.addNote(s, f.message)
	default:
		if remark != "" && f.tool == "rustc" && !strings.HasPrefix(remark, "help: ") {
			f.message += "\n" + remark
		}
		f.sites = []site{s}
		if strings.HasSuffix(s.path, ".py") {
			f.tool = "ruff"
		} else if strings.HasSuffix(s.path, ".toml") {
			f.tool = "cargo"
		}
		p.compiler.last = p.report(f)
	}
}

// arrowHeader starts a finding from the message above an arrow, or returns nil if there is none.
func (p *parser) arrowHeader() *finding {
	for offset := -1; offset >= -linesBeforeArrow && p.line(offset) != ""; offset-- {
		if m := rustHeader.groups(p.line(offset)); m != nil {
			return &finding{severity: severityOf(m[1]), code: m[2], message: m[3], tool: "rustc"}
		}
		if m := ruffHeader.groups(p.line(offset)); m != nil {
			return &finding{code: m[1], message: m[2]}
		}
	}
	return nil
}

// readRustPanic reads "thread 'main' panicked at a.rs:3:5:", the message under it, and any backtrace.
func (p *parser) readRustPanic() {
	m := panicHeader.groups(p.trimmed(0))
	if m == nil {
		return
	}
	f := &finding{sites: []site{{path: m[2], line: number(m[3]), column: number(m[4])}}, tool: "rust", stack: true}
	message := []string{m[1]}
	for range maxDetailLines {
		next := p.trimmed(1)
		if endsPanicMessage(next) {
			break
		}
		message = append(message, next)
		p.at++
	}
	f.message = cmp.Or(strings.TrimSpace(strings.Join(message, "\n")), "panicked")
	if p.trimmed(1) == "stack backtrace:" {
		p.at += 2
		f.sites = append(f.sites, p.readFrames()...)
	}
	if !p.succeeded() { // A test that is meant to panic prints the same.
		p.report(f)
	}
}

func endsPanicMessage(line string) bool {
	return line == "" || line == gap || line == "stack backtrace:" ||
		strings.HasPrefix(line, "note: ") || strings.HasPrefix(line, "thread '")
}
