// Package buffer turns the bytes that a program writes to a terminal into the text that a
// person would see there, and keeps limited windows of it. It does no I/O, and none of its
// types is safe for concurrent use.
package buffer

import "github.com/charmbracelet/x/ansi"

// Screen models a terminal's text and cursor. It keeps no colours, and of the alternate
// screen only the cursor.
type Screen struct {
	// Reply, when set, receives the answers to the program's queries.
	Reply func(answer string)

	cols        int
	rows        []row // a ring, so that scrolling moves nothing
	first       int   // the ring's index of the top row
	cursor      position
	saved       position
	primary     position // where the cursor returns to from the alternate screen
	top, bottom int      // the scrolling region
	alternate   bool
	noWrap      bool
	insert      bool
	paste       bool
	lastPrinted rune

	parser  ansi.Parser
	mode    mode
	skipped int    // bytes of the open string
	partial []byte // the start of a character that the last write cut

	scrollback ring
	joiner     joiner
	clock      uint64 // advances with each capture, to tell whose text a row holds
	captures   []*Capture
	transcript *transcript
}

// position is a place on the screen. x is cols after a row has been filled and before it wraps.
type position struct{ x, y int }

// NewScreen returns a blank screen that remembers at most maxBytes of text.
func NewScreen(cols, rows, maxBytes int) *Screen {
	s := &Screen{cols: max(cols, 2), rows: make([]row, max(rows, 1)), scrollback: ring{limit: maxBytes}}
	s.bottom = len(s.rows) - 1
	s.parser.SetParamsSize(16)
	s.parser.SetDataSize(1) // strings are skipped before they reach the parser
	s.parser.SetHandler(ansi.Handler{Execute: s.control, HandleCsi: s.csi, HandleEsc: s.esc})
	return s
}

// BracketedPaste reports whether the program has asked for pastes to be marked.
func (s *Screen) BracketedPaste() bool { return s.paste }

// Alternate reports whether a full-screen program has the screen.
func (s *Screen) Alternate() bool { return s.alternate }

// LeaveAlternate returns to the primary screen, for when a full-screen program died without doing so.
func (s *Screen) LeaveAlternate() { s.setAlternate(false) }

// AtLineStart reports whether the cursor is in the first column.
func (s *Screen) AtLineStart() bool { return s.cursor.x == 0 }

// FreshLine moves the cursor to the start of a row below all the text.
func (s *Screen) FreshLine() {
	s.setAlternate(false)
	s.top, s.bottom, s.cursor.x = 0, len(s.rows)-1, 0
	if last := s.lastUsed(); last >= s.cursor.y {
		s.cursor.y = last
		s.lineFeed()
	}
}

// Resize changes the screen's size. Rows keep their text, however wide it is.
func (s *Screen) Resize(cols, rows int) {
	cols, rows = max(cols, 2), max(rows, 1)
	if s.alternate {
		s.cursor, s.primary = s.primary, s.cursor
	}
	s.top, s.bottom = 0, len(s.rows)-1
	for excess := max(s.cursor.y, s.lastUsed()) + 1 - rows; excess > 0; excess-- {
		s.retireTop()
		s.cursor.y = max(s.cursor.y-1, 0)
	}
	resized := make([]row, rows)
	for y := range min(rows, len(s.rows)) {
		resized[y] = *s.row(y)
	}
	s.cols, s.rows, s.first, s.bottom = cols, resized, 0, rows-1
	for _, p := range []*position{&s.cursor, &s.primary} {
		p.x, p.y = min(p.x, cols), min(p.y, rows-1)
	}
	if s.alternate {
		s.cursor, s.primary = s.primary, s.cursor
	}
}

// Text returns the newest text, at most maxChars characters of it, and whether there was more.
func (s *Screen) Text(maxChars int) (text string, truncated bool) {
	all, join := s.scrollback.clone(), s.joiner
	for y := range s.lastUsed() + 1 {
		r := s.row(y)
		join.add(&all, r.text, r.wrapped)
	}
	whole := all.bytes()
	kept := lastChars(whole, maxChars)
	return string(kept), all.dropped() > 0 || len(kept) < len(whole)
}

func (s *Screen) row(y int) *row {
	if y += s.first; y >= len(s.rows) {
		y -= len(s.rows)
	}
	return &s.rows[y]
}

// lastUsed is the lowest row that holds text, or -1.
func (s *Screen) lastUsed() int {
	y := len(s.rows) - 1
	for y >= 0 && len(s.row(y).text) == 0 {
		y--
	}
	return y
}

// put writes text of the given width at the cursor. It must fit the row.
func (s *Screen) put(text []byte, width int) {
	x := s.cursor.x
	s.cursor.x += width
	if s.alternate {
		return
	}
	r := s.row(s.cursor.y)
	r.stamp = s.clock
	if x == r.width {
		r.text = append(r.text, text...)
		r.width += width
		return
	}
	s.rewrite(x)
	if s.insert {
		r.replace(x, x, text, width)
		r.cut(s.cols)
	} else {
		r.replace(x, x+width, text, width)
	}
}

// makeRoom wraps when a character of the given width no longer fits the row.
func (s *Screen) makeRoom(width int) {
	switch {
	case s.cursor.x+width <= s.cols:
	case s.noWrap:
		s.cursor.x = s.cols - width
	default:
		if !s.alternate {
			r := s.row(s.cursor.y)
			r.wrapped, r.stamp = true, s.clock
		}
		s.cursor.x = 0
		s.lineFeed()
	}
}

func (s *Screen) lineFeed() {
	if s.transcript != nil && !s.alternate {
		s.transcript.leave(s.row(s.cursor.y))
	}
	switch {
	case s.cursor.y == s.bottom:
		if !s.alternate {
			s.retireTop()
		}
	case s.cursor.y < len(s.rows)-1:
		s.cursor.y++
	}
}

// retireTop scrolls the region up by a row, and hands the row that leaves to the windows.
func (s *Screen) retireTop() {
	r := s.row(s.top)
	s.joiner.add(&s.scrollback, r.text, r.wrapped)
	for _, c := range s.captures {
		c.take(r, s.top)
	}
	s.deleteRow(s.top)
}

// deleteRow removes a row of the region, and adds a blank one at the region's bottom.
func (s *Screen) deleteRow(at int) {
	s.row(at).clear()
	if at == 0 && s.bottom == len(s.rows)-1 {
		if s.first++; s.first == len(s.rows) {
			s.first = 0
		}
	} else {
		for y := at; y < s.bottom; y++ {
			*s.row(y), *s.row(y + 1) = *s.row(y + 1), *s.row(y)
		}
	}
	for _, c := range s.captures {
		if c.start.y == at {
			c.start.x = 0
		} else if c.start.y > at && c.start.y <= s.bottom {
			c.start.y--
		}
	}
}

// insertRow adds a blank row to the region, and drops the region's last.
func (s *Screen) insertRow(at int) {
	s.row(s.bottom).clear()
	for y := s.bottom; y > at; y-- {
		*s.row(y), *s.row(y - 1) = *s.row(y - 1), *s.row(y)
	}
	for _, c := range s.captures {
		if c.start.y > at && c.start.y < s.bottom {
			c.start.y++
		}
	}
}

// rewrite notes that the cursor's row changes from column x on, which may be left of where a capture began.
func (s *Screen) rewrite(x int) {
	for _, c := range s.captures {
		if c.start.y == s.cursor.y {
			c.start.x = min(c.start.x, x)
		}
	}
}

func (s *Screen) setAlternate(on bool) {
	if on == s.alternate {
		return
	}
	if on {
		s.primary = s.cursor
	} else {
		s.cursor = s.primary
	}
	s.alternate, s.top, s.bottom = on, 0, len(s.rows)-1
}

func (s *Screen) moveTo(x, y int) {
	s.cursor = position{max(0, min(x, s.cols-1)), max(0, min(y, len(s.rows)-1))}
}
