package buffer

import "bytes"

// A screen that is Exact keeps a tab in its row, so that it can give the text back as it was printed. The tab has
// the first of the columns that it crosses, and a tabFiller each of the others.
const tabFiller = 0x1f

var tabCells = append([]byte{'\t'}, bytes.Repeat([]byte{tabFiller}, tabWidth-1)...)

// ClearMark is the line that an exact capture has where the program cleared the screen.
const ClearMark = "[… the screen was cleared …]"

// keepScreen has an exact capture take the rows that are about to be erased, and marks the place.
func (c *Capture) keepScreen() {
	if !c.exact {
		return
	}
	for y := range c.screen.lastUsed() + 1 {
		c.take(c.screen.row(y), y)
	}
	c.started = false
	if c.kept.length() > c.markedAt {
		c.joiner.newlines = 1
		c.joiner.addExact(&c.kept, []byte(ClearMark), false)
		c.markedAt = c.kept.length()
	}
}

// Tidy undoes what an earlier program may have left to spoil the next one's output: its modes, its scrolling
// region, and its text below the cursor.
func (s *Screen) Tidy() {
	s.resetModes()
	s.eraseLine(eraseToEnd)
	s.clearRows(s.cursor.y+1, len(s.rows))
}

// putTab adds a tab to the end of the cursor's row. At the right edge it wraps, so that none is lost.
func (s *Screen) putTab() {
	s.wrapIfNeeded(1)
	width := min(tabWidth-s.cursor.x%tabWidth, s.cols-s.cursor.x)
	s.put(tabCells[:width], width)
}

// asShown returns some text of a row as a person sees it, with spaces for its tabs.
func (s *Screen) asShown(text []byte) []byte {
	if !s.Exact {
		return text
	}
	text = bytes.Clone(text)
	for i, b := range text {
		if b == '\t' || b == tabFiller {
			text[i] = ' '
		}
	}
	return text
}

// asPrinted returns some text of a row with its tabs and its last blanks. In a row that has been drawn over, as by
// a progress bar, those are only what is left of earlier text.
func (s *Screen) asPrinted(r *row, text []byte) []byte {
	switch {
	case s.Exact && !r.redrawn:
		return bytes.ReplaceAll(text, []byte{tabFiller}, nil)
	case r.wrapped:
		return s.asShown(text)
	}
	return bytes.TrimRight(s.asShown(text), " ")
}
