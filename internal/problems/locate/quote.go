package locate

import (
	"strings"

	"github.com/termlsp/termlsp/internal/problems/suggest"
)

// quote is a source line as a tool showed it. It tells files of one name apart, and its underline
// gives a span whatever unit the tool counts in.
type quote struct {
	text       string // without white space
	start, end int    // the underline, as byte offsets in text
}

var (
	gutterRow = &expression{source: `^ *[>❱]? *(\d*) *[|│]`}
	carets    = &expression{source: `~*\^[~^]*|~+`}
	underline = &expression{source: `^[ ~^]*[~^]$`}
)

// newQuote takes a source line and the line under it, which need not be an underline.
func newQuote(source, under string) quote {
	if source == gap {
		return quote{}
	}
	if !underline.matches(under) {
		under = ""
	}
	return quoteWithMarks(source, under)
}

// quoteWithMarks takes a source line, and the line of ^ and ~ under it.
func quoteWithMarks(source, marks string) quote {
	q := quote{text: suggest.Visible(source)}
	var marked []int
	for _, run := range carets.regexp().FindAllStringIndex(marks, -1) {
		if marked == nil || !strings.Contains(marks[marked[0]:marked[1]], "^") {
			marked = run // The run with a ^ wins, because the others mark operands.
		}
	}
	if marked == nil {
		return q
	}
	q.start = len(suggest.Visible(source[:cells.offset(source, marked[0]+1)]))
	q.end = len(suggest.Visible(source[:cells.offset(source, marked[1]+1)]))
	q.end = max(q.end, q.start+1)
	return q
}

func (q quote) underlined() bool { return q.end > q.start }

// fits reports whether the quote could be of this line. Tools shorten long lines.
func (q quote) fits(line string) bool {
	return strings.Contains(withoutSpace(line), strings.Trim(q.text, ".…"))
}

// quoteAfter reads the source that a tool shows under a message, and says how many lines that took.
func (p *parser) quoteAfter(line int) (quote, int) {
	if q, used := p.quoteInGutter(1, line); used > 0 {
		return q, used
	}
	if underline.matches(p.line(2)) {
		return newQuote(p.line(1), p.line(2)), 2
	}
	// tsc leaves a blank line, and puts the line's number before it.
	for offset := 1; offset < linesAfterPosition; offset++ {
		source := p.line(offset)
		digits, _, _ := strings.Cut(p.trimmed(offset), " ")
		if number(digits) == line && underline.matches(p.line(offset+1)) {
			source = strings.Replace(source, digits, strings.Repeat(" ", len(digits)), 1)
			return newQuote(source, p.line(offset+1)), offset + 1
		}
		if offset > 1 && source != "" && indentation(source) == 0 {
			break
		}
	}
	return quote{}, 0
}

// quoteInGutter finds "3 | source" among the numbered lines from an offset on.
func (p *parser) quoteInGutter(from, line int) (quote, int) {
	if p.line(from) == "" {
		from++
	}
	for offset := from; offset <= from+linesAfterPosition; offset++ {
		m := gutterRow.groups(p.line(offset))
		if m == nil && p.trimmed(offset) != "Line |" && p.line(offset) != "..." {
			break
		}
		if m == nil || number(m[1]) != line {
			continue
		}
		source := p.line(offset)[len(m[0]):]
		if strings.HasPrefix(source, " / ") || strings.HasPrefix(source, " | ") {
			source = "  " + source[2:] // rustc draws a bracket there for a span of several lines.
		}
		if under := gutterRow.groups(p.line(offset + 1)); under != nil && under[1] == "" {
			return quoteWithMarks(source, p.line(offset + 1)[len(under[0]):]), offset + 1
		}
		return quoteWithMarks(source, ""), offset
	}
	return quote{}, 0
}
