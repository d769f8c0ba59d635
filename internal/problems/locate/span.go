package locate

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// unit is what a tool's columns count.
type unit uint8

const (
	characters unit = iota
	utf8Bytes
	utf16Units
	cells // of a terminal
)

const tabStop = 8

// widths ignores the locale, because the tool may have run under another.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

// cellWidth is how many cells a character takes if it starts at the given cell.
func cellWidth(char rune, cell int) int {
	if char == '\t' {
		return tabStop - cell%tabStop
	}
	return widths.RuneWidth(char)
}

func runeBytes(text string, offset int) int {
	_, size := utf8.DecodeRuneInString(text[offset:])
	return size
}

func expandTabs(text string) string {
	if !strings.Contains(text, "\t") {
		return text
	}
	var expanded strings.Builder
	cell := 0
	for _, char := range text {
		width := cellWidth(char, cell)
		cell += width
		if char == '\t' {
			expanded.WriteString(strings.Repeat(" ", width))
		} else {
			expanded.WriteRune(char)
		}
	}
	return expanded.String()
}

// offset converts a column, counted from 1, to a byte offset.
func (u unit) offset(text string, column int) int {
	counted := 0
	for i, char := range text {
		switch u {
		case characters:
			counted++
		case utf8Bytes:
			counted += runeBytes(text, i)
		case utf16Units:
			counted += utf16.RuneLen(char)
		case cells:
			counted += cellWidth(char, counted)
		}
		if counted >= column {
			return i
		}
	}
	return len(text)
}

// span chooses the bytes of a line to mark: what the tool underlined, else the word at its column,
// else all but the indentation.
func (s site) span(text string) (start, end int) {
	start = s.unit.offset(text, s.column)
	if s.quote.underlined() && s.quote.text == withoutSpace(text) {
		from, to := rangeWithSpace(text, s.quote.start, s.quote.end)
		// gcc counts cells and clang bytes, and nothing but the underline tells which ran.
		columnAgrees := from <= start && start < to
		if s.column == 0 || s.unit == cells || columnAgrees {
			if utf8.RuneCountInString(text[from:to]) > 1 {
				return from, to
			}
			return wordAt(text, from)
		}
	}
	switch {
	case s.column <= 0:
		end = len(strings.TrimRightFunc(text, unicode.IsSpace))
		return end - len(strings.TrimSpace(text)), end
	case s.endColumn > s.column:
		return start, s.unit.offset(text, s.endColumn)
	}
	return wordAt(text, start)
}

// rangeWithSpace converts a range of withoutSpace(text) to one of text.
func rangeWithSpace(text string, start, end int) (from, to int) {
	from = len(text)
	to = len(text)
	seen := 0
	for i, char := range text {
		if unicode.IsSpace(char) {
			continue
		}
		if seen >= start {
			from = min(from, i)
		}
		seen += runeBytes(text, i)
		if seen >= end {
			return min(from, i), i + runeBytes(text, i)
		}
	}
	return from, to
}

// wordAt spans the name or string that is next from an offset on, or else one character.
func wordAt(text string, start int) (int, int) {
	start = len(text) - len(strings.TrimLeft(text[start:], " \t"))
	if start >= len(text) {
		_, size := utf8.DecodeLastRuneInString(text)
		return len(text) - size, len(text)
	}
	if opening := text[start]; opening == '"' || opening == '\'' || opening == '`' {
		if length := strings.IndexByte(text[start+1:], opening); length >= 0 {
			return start, start + length + 2
		}
	}
	after := strings.TrimLeftFunc(text[start:], func(char rune) bool {
		return unicode.IsLetter(char) || unicode.IsDigit(char) || strings.ContainsRune("_$@", char)
	})
	return start, max(len(text)-len(after), start+runeBytes(text, start))
}
