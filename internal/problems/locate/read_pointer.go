package locate

import (
	"cmp"
	"path"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// This file reads a position that has a line to itself. Its message is above or below, and a quote of the source
// is often between.

// pointers have the named groups file and line, and may have arrow, column, column0 (which counts from 0) and code.
var pointers = []*expression{
	// --> a.rs:3:5    ╭─[ a.ts:3:5 ]    └─ a.ex:3:5: Cart.count/1    File: a.ts:3:5
	{source: `^(?P<arrow>-->|:::|——▶|╭─\[|╭▸|┌─|└─|,-\[|[Ff]ile:) ?(?P<file>.+?):(?P<line>\d+)` +
		`(?::(?P<column>\d+))?(?: ?\]|: .*)?$`},
	// on main.tf line 3, in locals:
	{source: `^(?P<arrow>on) (?P<file>.+) line (?P<line>\d+)(?:, in .*)?:$`},
	// File "a.ml", lines 3-4, characters 2-7:
	{source: `^File "(?P<file>.+)", lines? (?P<line>\d+)(?:-\d+)?, characters? (?P<column0>\d+).*:$`},
	// a.js:3:5 lint/style/useConst  FIXABLE  ━━━━
	{source: `^(?P<file>.+?):(?P<line>\d+):(?P<column>\d+) (?P<code>\S+) .*━+$`},
	// a.js:3:5
	{source: `^(?P<file>.+?):(?P<line>\d+)(?:[:.](?P<column>\d+))?(?:-[\d.]+)?:?$`},
}

func (p *parser) readPointer() { p.tryPointer() }

// tryPointer reports whether the line is a position with a message near it.
func (p *parser) tryPointer() bool {
	var group map[string]string
	for _, pointer := range pointers {
		if group = pointer.named(p.trimmed(0)); group != nil {
			break
		}
	}
	// Right under the title of a failure, a position only says where the test is.
	if group == nil || p.section.isOpen && p.at == p.section.first {
		return false
	}
	f := findingFromGroups(group)
	s := &f.sites[0]
	s.unit = cmp.Or(s.unit, languageOf(path.Ext(s.path)).unit)
	if s.unit == cells {
		s.unit = characters
	}
	last := p.compiler.last
	if group["arrow"] == ":::" {
		if last != nil {
			s.quote, _ = p.quoteInGutter(1, s.line)
			last.addNote(*s, cmp.Or(p.snippetAt(1).label, "see also"))
		}
		return true
	}
	at, found := p.findHeadline(group["arrow"] != "")
	if !found {
		return false
	}
	h := p.headlineAt(at)
	h.code = cmp.Or(h.code, f.code)
	f.take(h)
	p.readSnippet(f, at)
	if f.severity > record.Warning && last != nil && group["arrow"] == "-->" { // A note or a help has a higher number.
		last.addNote(*s, f.message)
		return true
	}
	p.namePointersTool(f, group["arrow"], p.trimmed(at))
	p.compiler.lastAt = p.at + max(at, 0)
	p.compiler.pointerAt = p.at
	p.compiler.last = p.report(f)
	return true
}

// isHeadline reports whether the line at an offset starts a report that no earlier position has taken.
func (p *parser) isHeadline(offset int) bool {
	text := p.trimmed(offset)
	if text == "" || p.compiler.last != nil && p.at+offset <= p.compiler.lastAt {
		return false
	}
	_, isLabelled := parseHeadline(text)
	return isLabelled || thrown.matches(text) || numberedWarning.matches(text)
}

var numberedWarning = &expression{source: `^(?:Error|Warning) (?:\d+|\(warning \d+)`}

func (p *parser) headlineAt(offset int) headline {
	text := string(afterClock([]byte(p.trimmed(offset))))
	h, isLabelled := parseHeadline(text)
	if !isLabelled && numberedWarning.matches(text) {
		word, _, _ := strings.Cut(text, " ")
		h.severity = severityOf(word)
	}
	return h
}

// findHeadline returns the offset of the line that says what is wrong at this position.
func (p *parser) findHeadline(hasArrow bool) (offset int, found bool) {
	below := 1
	for below < linesAfterPosition && (p.line(below) == "" || p.isSource(below)) {
		below++
	}
	above, hasAbove := p.headlineAbove(hasArrow)
	switch {
	case hasArrow && hasAbove:
		return above, true
	case !hasArrow && p.isHeadline(below) && (!hasAbove || strings.HasSuffix(p.line(above), ":")):
		return below, true
	}
	return above, hasAbove
}

// headlineAbove passes over a quote of the source, and the further lines of a message. Above an arrow, any line
// that reads as an error will do.
func (p *parser) headlineAbove(hasArrow bool) (offset int, found bool) {
	const maxTextLines = 4
	textLines := 0
	for offset = -1; offset >= -linesBeforePointer && p.line(offset) != gap; offset-- {
		isTaken := p.compiler.last != nil && p.at+offset <= p.compiler.lastAt
		readsAsError := indentation(p.line(offset)) == 0 && !p.isSource(offset) && failureWords.matches(p.line(offset))
		switch {
		case isTaken:
			return 0, false
		case p.isHeadline(offset), hasArrow && readsAsError:
			return offset, true
		case p.line(offset) != "" && !p.isSource(offset):
			textLines++
			if !hasArrow || textLines > maxTextLines {
				return 0, false
			}
		}
	}
	return 0, false
}

// snippet is what a tool has written into, and under, its quote of the source.
type snippet struct {
	label   string   // at the underline
	remarks []string // further labels, help and notes
}

var (
	underlineLabel = &expression{source: `^[ \d]*[|│·:][ |│_/-]*(?:[~-]*\^[\^~-]*|╰─+|` + "`" +
		`-+) +(?:-+ +)*(\S.*\pL.*)$`}
	remark = &expression{source: `^(?:= ?)?((?:help|note|hint|docs): .*|ℹ .*)$`}
	// idleRemark only says why a rule is on.
	idleRemark = &expression{source: `further information|on by default|implied by|to override|^docs: |originates in`}
	rustLint   = &expression{source: "rust-clippy/.*#(\\w+)$|`#\\[(?:warn|deny)\\((\\w+)\\)\\]`"}
)

// snippetAt reads the quote that starts at an offset, up to the next report.
func (p *parser) snippetAt(from int) (s snippet) {
	for offset := from; offset < from+linesAfterPointer && p.line(offset) != gap; offset++ {
		text := p.trimmed(offset)
		if m := underlineLabel.groups(text); m != nil {
			if s.label == "" && !remark.matches(m[1]) {
				s.label = m[1]
			} else {
				s.remarks = append(s.remarks, m[1])
			}
		} else if m := remark.groups(text); m != nil {
			if !strings.HasPrefix(p.trimmed(offset+1), "--> ") || strings.HasPrefix(text, "help") {
				s.remarks = append(s.remarks, m[1])
			}
		} else if !p.isInSnippet(offset) {
			break
		}
	}
	return s
}

var snippetRow = &expression{source: `^(?:\.\.\.(?: +\|.*)?$|--> |::: |[\d ]*[-+~│·] |\d+:)`}

// isInSnippet reports whether a snippet goes on at an offset. biome's do so after a blank line.
func (p *parser) isInSnippet(offset int) bool {
	if p.line(offset) != "" {
		return p.isSource(offset) || snippetRow.matches(p.trimmed(offset))
	}
	return indentation(p.line(offset+1)) > 0 && (p.isSource(offset+1) || remark.matches(p.trimmed(offset+1)))
}

// readSnippet adds what stands round a pointer to its finding, whose headline is at an offset.
func (p *parser) readSnippet(f *finding, headline int) {
	from := max(headline, 0) + 1
	s := &f.sites[0]
	if s.quote, _ = p.quoteInGutter(from, s.line); s.quote.text == "" && headline < 0 {
		s.quote, _ = p.quoteInGutter(headline+1, s.line)
	}
	if headline < 0 {
		f.details = p.block(headline+1, 0)
	} else if end := p.endOfIndented(from, indentation(p.line(headline))); !p.isSource(from) && p.line(from) != "" {
		for _, wrapped := range p.block(from, end) {
			f.message += " " + strings.TrimSpace(wrapped)
		}
	}
	found := p.snippetAt(from)
	if found.label != "" && !strings.Contains(strings.ToLower(f.message), strings.ToLower(found.label)) {
		f.message = strings.TrimSuffix(f.message, ".") + ": " + found.label
	}
	for _, text := range found.remarks {
		if m := rustLint.groups(text); m != nil && f.code == "" && m[1] != "" {
			f.code = "clippy::" + m[1]
		} else if m != nil && f.code == "" {
			f.code = m[2]
		}
		if !idleRemark.matches(text) {
			f.details = append(f.details, text)
		}
	}
	if p.labels[p.at] == box { // Terraform explains under the quote, in the same box.
		for offset := from; p.at+offset < len(p.lines) && p.labels[p.at+offset] == box; offset++ {
			if indentation(p.line(offset)) == 0 {
				f.details = append(f.details, p.line(offset))
			}
		}
	}
}

// namePointersTool knows the tools by their arrows, their codes and their files.
func (p *parser) namePointersTool(f *finding, arrow, headline string) {
	s := &f.sites[0]
	switch extension := path.Ext(s.path); {
	case strings.HasPrefix(f.code, "clippy::"):
		f.tool = "clippy"
	case arrow == "-->" && extension == ".rs":
		f.tool = "rustc"
	case arrow == "-->" && extension == ".toml":
		f.tool = "cargo"
	case arrow == "-->" && (extension == ".py" || extension == ".pyi") && f.severity == 0:
		f.tool = "ruff"
	case strings.HasSuffix(p.line(0), "━"):
		f.tool = "biome"
	case arrow == "" && (strings.HasPrefix(headline, "✘ [") || strings.HasPrefix(headline, "▲ [")):
		f.tool = "esbuild"
		s.column++ // It counts bytes, from 0.
		s.unit = utf8Bytes
		f.readCode()
	}
}
