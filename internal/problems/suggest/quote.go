package suggest

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// quote is a source line as a tool has shown it, matched to the line in the file. Tools alter white space, so the
// two are compared by their other characters.
type quote struct {
	source *Source
	number int
	line   string
	shown  string
	// skipped is how many visible bytes of the line come before the quote, less those of an ellipsis.
	skipped int
}

// minShortened is how much a tool shows at least of a line that is too long for the terminal.
const minShortened = 40

// quoteOf reports false if the line is no longer as the tool saw it.
func quoteOf(source *Source, number int, shown string) (quote, bool) {
	line, exists := source.line(number)
	q := quote{source: source, number: number, line: line, shown: shown}
	whole := withoutSpace(line)
	part := Visible(shown)
	if !exists || part == whole {
		return q, exists
	}
	rest := strings.TrimPrefix(strings.TrimPrefix(part, "..."), "…")
	middle := strings.TrimSuffix(strings.TrimSuffix(rest, "..."), "…")
	q.skipped = strings.Index(whole, middle) - (len(part) - len(rest))
	return q, len(shown) >= minShortened && strings.Count(whole, middle) == 1
}

// after returns the offset in the line that follows the last character before a cell of the quote.
func (q quote) after(cell int) int {
	wanted := q.skipped + len(Visible(q.shown[:offsetOfCell(q.shown, cell)]))
	for offset, char := range q.line {
		if wanted <= 0 {
			return offset
		}
		if !unicode.IsSpace(char) {
			wanted -= utf8.RuneLen(char)
		}
	}
	return len(q.line)
}

// before returns the offset of the first character from a cell on.
func (q quote) before(cell int) int {
	return len(q.line) - len(strings.TrimLeftFunc(q.line[q.after(cell):], unicode.IsSpace))
}

// at returns the offset of the edge between a cell and the one before it.
func (q quote) at(cell int) int {
	offset := offsetOfCell(q.shown, cell)
	if offset == len(q.shown) || offset > 0 && q.shown[offset-1] != ' ' || q.shown[offset] == ' ' {
		return q.after(cell)
	}
	return q.before(cell)
}

// widths ignores the locale, because the tool may have run under another.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

func offsetOfCell(shown string, cell int) int {
	for offset, char := range shown {
		width := widths.RuneWidth(char)
		if cell <= 0 && width > 0 {
			return offset
		}
		cell -= width
	}
	return len(shown)
}

// spelledOut is how clang shows a character that it takes for unprintable.
var spelledOut = lazy.Regexp(`<U\+[0-9A-F]{4,6}>`)

// Visible returns the characters of a quote, as they are in the file.
func Visible(shown string) string {
	if !strings.Contains(shown, "<U+") { // That spares most quotes the pattern.
		return withoutSpace(shown)
	}
	return withoutSpace(spelledOut().ReplaceAllStringFunc(shown, func(spelling string) string {
		code, _ := strconv.ParseInt(strings.Trim(spelling, "<U+>"), 16, 32) // The pattern has checked it.
		return string(rune(code))
	}))
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// run is some cells of a row under a quote.
type run struct{ start, end int }

// runAt returns the cells round one that all hold some of the given marks. It is empty if that one does not.
func runAt(row string, cell int, marks string) run {
	isMark := func(cell int) bool { return cell >= 0 && cell < len(row) && strings.IndexByte(marks, row[cell]) >= 0 }
	r := run{start: cell, end: cell}
	for isMark(r.end) {
		r.end++
	}
	for r.end > cell && isMark(r.start-1) {
		r.start--
	}
	return r
}

func indentation(row string) int { return len(row) - len(strings.TrimLeft(row, " ")) }

// number is zero for text that is no number.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
