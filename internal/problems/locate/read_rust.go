package locate

import (
	"cmp"
	"strings"
)

var (
	panicHeader  = &expression{source: `^thread '(.*?)'(?: \(\d+\))? panicked at (?:'(.*)', )?(.+?):(\d+):(\d+):?$`}
	rustFunction = &expression{source: `^\d+: +(?:0x\w+ - )?(.*)$`}
	doctestName  = &expression{source: `^(.+\.rs) - .*\(line (\d+)\)`}
)

// readRustPanic reads "thread 'main' panicked at a.rs:3:5:", the message under it, and any backtrace.
func (p *parser) readRustPanic() {
	m := panicHeader.groups(p.trimmed(0))
	if m == nil {
		return
	}
	f := &finding{sites: []site{{path: m[3], line: number(m[4]), column: number(m[5])}}, tool: "rust", stack: true}
	f.thread = m[1]
	f.testFile = p.rustSource
	if p.section.isOpen {
		// A doctest is compiled as a program of its own, whose lines are not those of the file.
		if doctest := doctestName.groups(p.section.tests[0]); doctest != nil {
			start := site{path: doctest[1], line: number(doctest[2]), label: "in this example"}
			f.sites = append(f.sites, start)
			if m[3] == doctest[1] || strings.Contains(m[3], "doctest") {
				f.sites = f.sites[1:]
			}
		}
	}
	end := 1
	for end < linesOfFailure && !p.endsPanicMessage(end) {
		end++
	}
	f.setBlock(append([]string{m[2]}, p.block(1, end)...))
	f.message = cmp.Or(f.message, "panicked")
	p.at += end - 1
	if p.trimmed(1) == "stack backtrace:" {
		p.at += 2
		frames, _ := p.readFrames()
		f.sites = append(f.sites, frames...)
	}
	p.report(f)
}

// endsPanicMessage lets a message have blank lines only within a test's section, which has a clear end.
func (p *parser) endsPanicMessage(offset int) bool {
	text := p.trimmed(offset)
	return text == "" && (!p.section.isOpen || p.line(offset+1) == "") || text == "stack backtrace:" ||
		text == "failures:" || strings.HasPrefix(text, "note: ") || p.isReport(offset)
}
