package suggest

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file reads the help of rustc and clippy that stands beside an underline. rust_block.go reads the help that
// shows whole lines.

var (
	rustPointer = lazy.Regexp(`^ *(?:-->|:::) (.+):(\d+):(\d+)$`)
	rustRow     = lazy.Regexp(`^ *(\d*) ([-+~|])(?: (.*))?$`)
	// placeholder is what stands in a suggestion for something that only its reader can know.
	placeholder = lazy.Regexp(`/\*|!\[\.\.\]|(?:^|[^\w:])<[\w ]+>(?:[^:]|$)|\.\.\.|\(\.\.\)|` +
		`[|,] \.\.\)|\{ \.\. \}|<T(?:, \w)*>`)
	// partOfHelp is advice that is of no use without the advice next to it.
	partOfHelp = lazy.Regexp(`^help: (?:\.\.\.|and |then |.*\.\.\.$)`)
)

// rustSection is the lines about one file: a snippet, or a block of help.
type rustSection struct {
	path         string
	line, column int    // of its pointer
	help         string // empty for a snippet
	rows         []rustLine
}

// rustLine is a line of a section. An ellipsis has no sign.
type rustLine struct {
	number     int
	sign, text string
}

func rustHelp(report Report) (edits []record.Edit) {
	end := slices.Index(report.Lines, "")
	hasHelp := func(line string) bool { return strings.Contains(line, "help: ") }
	if end < 0 || !slices.ContainsFunc(report.Lines[:end], hasHelp) {
		return nil // Without its end, a suggestion may have been cut short.
	}
	lines := report.Lines[:end]
	if slices.ContainsFunc(lines, partOfHelp().MatchString) {
		return nil
	}
	sections := rustSections(lines)
	for _, section := range sections {
		source := report.Open(section.path)
		if source == nil {
			continue
		}
		if section.help == "" {
			edits = append(edits, section.inlineEdits(source)...)
		} else {
			edits = append(edits, section.blockEdits(source, sections[0])...)
		}
	}
	return slices.DeleteFunc(edits, func(edit record.Edit) bool {
		return slices.ContainsFunc(edit.Changes, func(change record.Change) bool {
			old := change.Text[change.Start:change.End]
			return placeholder().MatchString(change.NewText) && !placeholder().MatchString(old)
		})
	})
}

func rustSections(lines []string) []rustSection {
	sections := []rustSection{{}}
	for i, line := range lines {
		last := &sections[len(sections)-1]
		pointer := rustPointer().FindStringSubmatch(line)
		row := rustRow().FindStringSubmatch(line)
		switch {
		case pointer != nil && i == 0:
			*last = rustSection{line: number(pointer[2]), column: number(pointer[3])}
		case pointer != nil:
			next := rustSection{path: pointer[1], line: number(pointer[2]), column: number(pointer[3])}
			if last.rows == nil {
				next.help = last.help
			}
			sections = append(sections, next)
		case row != nil:
			last.rows = append(last.rows, rustLine{number: number(row[1]), sign: row[2], text: row[3]})
		case strings.HasPrefix(line, "..."):
			last.rows = append(last.rows, rustLine{})
		case strings.HasPrefix(line, "help: "):
			sections = append(sections, rustSection{help: line[len("help: "):]})
		}
	}
	return sections
}

var (
	inlineHelp = lazy.Regexp(`^([ |_^-]*)help: (.*)$`)
	helpCode   = lazy.Regexp("^(?:.*?:|change this to) `(.*)`$")
	helpAdds   = lazy.Regexp("^(?:add `(.+)` here|missing `(.+)`)$")
	helpDrops  = lazy.Regexp(`^(?:remove|consider removing) (?:this|the whole|the unused)\b[^:]*$`)
	saysToAdd  = lazy.Regexp(`^[^:]*\b(?:add|adding|missing|insert)\b`)
)

func (s rustSection) inlineEdits(source *Source) (edits []record.Edit) {
	quoted := -1
	for i, row := range s.rows {
		if row.number != 0 {
			quoted = i
			continue
		}
		m := inlineHelp().FindStringSubmatch(row.text)
		if m == nil || quoted < 0 {
			continue
		}
		underline := s.rows[quoted+1].text
		cell := len(m[1]) // A label that hangs below starts under its span, and any other follows it.
		if i == quoted+1 {
			cell = len(strings.TrimRight(m[1], " ")) - 1
		}
		shown := s.rows[quoted].text
		isClosing := strings.HasSuffix(underline[:min(max(cell, 0), len(underline))], "_")
		if strings.HasPrefix(shown, "| ") && isClosing {
			shown = " " + shown[1:] // It is the side of a bracket round several lines.
		}
		q, isCurrent := quoteOf(source, s.rows[quoted].number, shown)
		switch {
		case !isCurrent || cell < 0 || cell >= len(underline):
		case isClosing && underline[cell] == '^':
			edits = append(edits, editOf(sentence(m[2]), s.replaceSpan(q, cell, m[2])...)...)
		case !isClosing:
			edits = append(edits, editOf(sentence(m[2]), s.changeAt(q, underline, cell, m[2])...)...)
		}
	}
	return edits
}

// replaceSpan is for an error of several lines, which starts at the section's pointer and ends at a cell.
func (s rustSection) replaceSpan(last quote, cell int, help string) []record.Change {
	code := helpCode().FindStringSubmatch(help)
	line, exists := last.source.line(s.line)
	first := []rune(line)
	if code == nil || !exists || s.line >= last.number || s.column < 1 || s.column > len(first) {
		return nil
	}
	whole := string(first[:s.column-1]) + code[1] + last.line[last.after(cell+1):]
	return last.source.ReplaceLines(s.line, last.number-s.line+1, []string{whole})
}

// changeAt reads the help whose span has a mark at a cell of the underline.
func (s rustSection) changeAt(q quote, underline string, cell int, help string) []record.Change {
	own := runAt(underline, cell, underline[cell:cell+1])
	// The marks of a shorter span are drawn over those of a longer, so the help's may go on under others.
	all := runAt(underline, cell, "^-")
	if all.end == all.start {
		return nil
	}
	textOf := func(r run) string { return q.line[q.before(r.start):max(q.before(r.start), q.after(r.end))] }
	replace := func(r run, text string) []record.Change {
		isOneOfMany := strings.HasPrefix(help, "convert the identifier") && len(q.source.usesOf(textOf(r))) > 1
		if isOneOfMany || isShownOtherwise(textOf(r)) || balance([]string{textOf(r)}) != balance([]string{text}) {
			return nil
		}
		return []record.Change{q.source.replace(q.number, q.before(r.start), q.before(r.start)+len(textOf(r)), text)}
	}
	insert := func(text string) []record.Change {
		return []record.Change{q.source.replace(q.number, q.at(own.start), q.at(own.start), text)}
	}
	isOneCell := own.end-own.start == 1
	if added := helpAdds().FindStringSubmatch(help); added != nil && isOneCell {
		return insert(added[1] + added[2])
	}
	if helpDrops().MatchString(help) {
		return s.removal(q, underline, own, all)
	}
	m := helpCode().FindStringSubmatch(help)
	if m == nil {
		return nil
	}
	code := m[1]
	isRound := underline[all.start] == '-' && underline[all.end-1] == '-' && own != all
	isMoreAlike := unlikeness([]string{textOf(all)}, m[1:]) < unlikeness([]string{textOf(own)}, m[1:])
	if underline[cell] == '-' && (isRound || isMoreAlike) {
		return replace(all, code)
	}
	// A span with no width is drawn as one with one cell.
	switch old := textOf(own); {
	case !isOneCell, strings.HasPrefix(help, "change this to") && old != "":
		return replace(own, code)
	case old == "", strings.HasPrefix(code, ".") && startsWord(code[1:]):
		return insert(code)
	case saysToAdd().MatchString(help) && !strings.Contains(code, old):
		return insert(code)
	case len(usesOf(old, q.line[max(0, q.before(own.start)-1):])) > 0 && startsWord(old) && !saysToAdd().MatchString(help):
		return replace(own, code)
	case strings.Contains(code, old) && !startsWord(old) && strings.Trim(code, old) == "":
		return replace(own, code)
	}
	return nil
}

// removal takes out the help's own marks, or all of them if they are on both sides of the error's.
func (s rustSection) removal(q quote, underline string, own, all run) []record.Change {
	errorStart := len(string([]rune(q.line)[:min(max(s.column-1, 0), len([]rune(q.line)))]))
	startsTogether := q.number == s.line && errorStart == q.before(all.start) && own.start == all.start
	switch {
	case underline[all.start] == '-' && underline[all.end-1] == '-':
		own = all
	case own != all && !startsTogether:
		return nil
	}
	start, end := q.at(own.start), q.at(own.end)
	if start >= end {
		return nil
	}
	if strings.TrimSpace(q.line[:start]+q.line[end:]) == "" {
		return q.source.ReplaceLines(q.number, 1, nil)
	}
	return []record.Change{q.source.replace(q.number, start, end, "")}
}
