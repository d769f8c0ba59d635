package render

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// Box streams a model's Markdown as plain words, wrapped behind a border. It is drawn from the
// top down and never redrawn, so it is right in any scrollback.
type Box struct {
	screen       *Screen
	isOpen       bool   // The top rule has been drawn.
	word         string // the word that is still arriving
	gap          string // the white space before that word
	lineEnds     int    // the line ends before that word
	column       int    // the width of the row's text so far, or noBorder
	afterHeading bool   // A heading's sign has been dropped, and the space after it goes too.
	inFence      bool
	inCode       bool // The text is between backticks.
	skipLine     bool // The rest of a fence's line is dropped.
}

const (
	// maxBoxWidth keeps lines short enough to read on a wide terminal.
	maxBoxWidth = 100
	// noBorder is the column of a row whose border has not been drawn yet.
	noBorder = -1
	// margin is how much narrower than the box its text is: two columns for the border, and one to spare.
	margin = 3
)

// Box shows that an answer is awaited, until its first word.
func (s *Screen) Box(remark string) *Box {
	s.write(s.paint(dim, runewidth.Truncate("termlsp: asking the model; "+remark, s.width-1, "…")))
	return &Box{screen: s, column: noBorder}
}

// width leaves the terminal's last column free, so that no row wraps.
func (b *Box) width() int { return min(b.screen.width, maxBoxWidth) - 1 }

func (b *Box) rule(start string) string {
	rest := strings.Repeat("─", max(0, b.width()-runewidth.StringWidth(start)))
	return b.screen.paint(dim, start+rest) + b.screen.lineEnd
}

// Add takes the next piece of the answer.
func (b *Box) Add(piece string) {
	var out strings.Builder
	for _, r := range piece {
		switch r {
		case ' ', '\t':
			b.endWord(&out)
			b.gap += " "
		case '\n':
			b.endWord(&out)
			if !b.skipLine {
				b.lineEnds++
			}
			b.gap = ""
			b.skipLine = false
			b.inCode = false
		default:
			b.word += string(r)
			// A word that fills a row ends there, since some languages have no spaces.
			if runewidth.StringWidth(Printable(b.word)) >= b.width()-margin-1 {
				b.endWord(&out)
			}
		}
	}
	b.screen.write(out.String())
}

// endWord draws the word that has arrived, unless it is only Markdown's syntax.
func (b *Box) endWord(out *strings.Builder) {
	word := Printable(b.word)
	b.word = ""
	startsLine := b.lineEnds > 0 || !b.isOpen
	switch {
	case startsLine && strings.HasPrefix(word, "```"):
		b.inFence = !b.inFence
		b.skipLine = true
	case word == "" || b.skipLine:
	case startsLine && !b.inFence && strings.Trim(word, "#") == "":
		b.afterHeading = true
	default:
		b.draw(out, word)
	}
}

// draw writes a word, on a new row if it starts a line or does not fit.
func (b *Box) draw(out *strings.Builder, word string) {
	s := b.screen
	if !b.isOpen {
		out.WriteString(eraseLine + b.rule("╭─ termlsp "))
		b.isOpen = true
		b.lineEnds = 0
	}
	if b.afterHeading {
		b.gap = ""
		b.afterHeading = false
	}
	painted, width := b.styled(word)
	room := b.width() - margin - width
	switch {
	case b.lineEnds > 0:
		out.WriteString(s.lineEnd)
		if b.lineEnds > 1 { // Any number of blank lines is shown as one.
			out.WriteString(s.paint(dim, "│") + s.lineEnd)
		}
		b.column = noBorder
	case b.column != noBorder && b.column+len(b.gap) > room:
		out.WriteString(s.lineEnd)
		b.column = noBorder
		b.gap = ""
	}
	if b.column == noBorder {
		out.WriteString(s.paint(dim, "│ "))
		b.column = 0
		if b.inFence {
			b.gap += "  "
		}
		b.gap = b.gap[:min(len(b.gap), max(0, room))] // An indent gives way to a long word.
	}
	out.WriteString(b.gap + painted)
	b.column += len(b.gap) + width
	b.gap = ""
	b.lineEnds = 0
}

// styled turns code into colour, and drops the signs of emphasis.
func (b *Box) styled(word string) (painted string, width int) {
	if b.inFence || !b.screen.coloured {
		return b.screen.paint(bold, word), runewidth.StringWidth(word)
	}
	for i, part := range strings.Split(word, "`") {
		if i > 0 {
			b.inCode = !b.inCode
		}
		if b.inCode {
			painted += b.screen.paint(cyan, part)
		} else {
			part = strings.ReplaceAll(part, "**", "")
			painted += part
		}
		width += runewidth.StringWidth(part)
	}
	return painted, width
}

// Close ends the box, or takes away the remark if no word came.
func (b *Box) Close() {
	var out strings.Builder
	b.endWord(&out)
	if b.isOpen {
		out.WriteString(b.screen.lineEnd + b.rule("╰"))
	} else {
		out.WriteString(eraseLine)
	}
	b.screen.write(out.String())
}
