package render

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// Box streams a model's Markdown as plain words, wrapped behind a border. It is drawn from the
// top down and never redrawn, so it is right in any scrollback.
type Box struct {
	screen  *Screen
	open    bool
	word    string // the unfinished one
	column  int    // of the row's text; -1 before its border
	gap     string // the white space before the word
	blanks  int    // line ends that no word has followed yet
	heading bool   // its sign has been dropped, and the space after it goes too
	fenced  bool
	inCode  bool
	skip    bool // the rest of a fence's line
}

const maxBoxWidth = 100

// Box shows that an answer is awaited, until its first word.
func (s *Screen) Box(remark string) *Box {
	s.write(s.paint(dim, runewidth.Truncate("termlsp: asking the model; "+remark, s.width-1, "…")))
	return &Box{screen: s, column: -1}
}

func (b *Box) width() int { return min(b.screen.width, maxBoxWidth) - 1 }

func (b *Box) rule(start string) string {
	return b.screen.paint(dim, start+strings.Repeat("─", max(0, b.width()-runewidth.StringWidth(start)))) + b.screen.lineEnd
}

// Add takes the next piece of the answer.
func (b *Box) Add(piece string) {
	var out strings.Builder
	for _, r := range piece {
		if r != ' ' && r != '\t' && r != '\n' {
			if b.word += string(r); runewidth.StringWidth(Printable(b.word)) >= b.width()-len("│ ") { // a language without spaces
				b.put(&out)
			}
			continue
		}
		if b.put(&out); r != '\n' {
			b.gap += " "
			continue
		}
		if !b.skip {
			b.blanks++
		}
		b.gap, b.skip, b.inCode = "", false, false
	}
	b.screen.write(out.String())
}

func (b *Box) put(out *strings.Builder) {
	s, word := b.screen, Printable(b.word)
	first := b.blanks > 0 || !b.open
	if b.word = ""; strings.HasPrefix(word, "```") && first {
		b.fenced, b.skip = !b.fenced, true
	}
	if word == "" || b.skip {
		return
	} else if first && !b.fenced && strings.Trim(word, "#") == "" { // a heading's sign
		b.heading = true
		return
	}
	if !b.open {
		out.WriteString("\r\x1b[K" + b.rule("╭─ termlsp "))
		b.open, b.blanks = true, 0
	}
	if b.heading {
		b.gap, b.heading = "", false
	}
	painted, width := b.styled(word)
	switch border := s.paint(dim, "│"); {
	case b.blanks > 0:
		out.WriteString(s.lineEnd + strings.Repeat(border+s.lineEnd, min(b.blanks, 2)-1))
		b.column = -1
	case b.column >= 0 && len("│")+b.column+len(b.gap)+width > b.width():
		out.WriteString(s.lineEnd)
		b.column, b.gap = -1, ""
	}
	if b.column < 0 {
		out.WriteString(s.paint(dim, "│ "))
		if b.column = 0; b.fenced {
			b.gap += "  "
		}
		b.gap = b.gap[:min(len(b.gap), max(0, b.width()-len("│")-width))] // an indent gives way to a long word
	}
	out.WriteString(b.gap + painted)
	b.column, b.gap, b.blanks = b.column+len(b.gap)+width, "", 0
}

// styled turns code into colour, and drops the signs of emphasis.
func (b *Box) styled(word string) (painted string, width int) {
	if b.fenced {
		return b.screen.paint(bold, word), runewidth.StringWidth(word)
	} else if !b.screen.coloured {
		return word, runewidth.StringWidth(word)
	}
	for i, part := range strings.Split(word, "`") {
		if b.inCode = b.inCode != (i > 0); b.inCode {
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
	if b.put(&out); b.open {
		out.WriteString(b.screen.lineEnd + b.rule("╰"))
	} else {
		out.WriteString("\r\x1b[K")
	}
	b.screen.write(out.String())
}
