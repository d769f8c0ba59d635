package buffer

import "bytes"

// A screen that is Exact keeps a tab in its row, so that it can give the text back as it was printed. The tab has
// the first of the columns that it crosses, and a tabFiller each of the others.
const tabFiller = 0x1f

var tabCells = append([]byte{'\t'}, bytes.Repeat([]byte{tabFiller}, tabWidth-1)...)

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
