// Package buffer turns the bytes that a program writes to a terminal into the text that a
// person would see there, and keeps limited windows of it. It does no I/O, and none of its
// types is safe for concurrent use.
//
// Start at [Screen.Write], which decodes the bytes (decode.go) and carries out their escape sequences
// (control.go) on the screen's rows. A row that scrolls off the top goes to the scrollback, and to each
// open [Capture], which is how the output of one command is collected.
package buffer

import (
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// Screen models a terminal's text and cursor. It keeps no colours, and of the alternate
// screen only the cursor, unless it is Exact.
type Screen struct {
	// Reply, when set, receives the answers to the program's queries.
	Reply func(answer string)
	// Exact, if set before the first Write, makes the screen one that a program reads, and no person. It then keeps
	// what [Screen.CaptureExact], [Screen.FullScreen] and an exact transcript need.
	Exact bool

	cols        int
	rows        []row // a ring, so that scrolling moves nothing
	first       int   // the ring's index of the top row
	cursor      position
	saved       position // where the program has saved the cursor
	primary     position // where the cursor returns to from the alternate screen
	top, bottom int      // the first and last rows of the scrolling region
	lastPrinted rune     // what a request to repeat a character repeats

	// These are the modes that a program can set.
	alternate bool // the alternate screen
	noWrap    bool // overwriting the last column, in place of wrapping
	insert    bool // pushing text to the right, in place of overwriting it
	paste     bool // bracketed paste
	noCursor  bool // a hidden cursor
	appArrows bool // the arrow keys' other codes

	parser  ansi.Parser
	mode    mode
	skipped int    // the length so far of an OSC or other string
	partial []byte // the start of a character that the last write cut

	scrollback ring
	joiner     joiner
	clock      uint64 // a count of the captures begun, by which a row tells whose text it holds
	captures   []*Capture
	transcript *transcript
	emulator   *vt.Emulator // of the alternate screen
}

const (
	// minCols lets a wide character fit a row.
	minCols = 2
	// maxParams is more than any sequence that the screen acts on has.
	maxParams = 16
)

// position is a place on the screen. x is cols after a row has been filled and before it wraps.
type position struct{ x, y int }

// NewScreen returns a blank screen that remembers at most maxBytes of text.
func NewScreen(cols, rows, maxBytes int) *Screen {
	s := &Screen{cols: max(cols, minCols), rows: make([]row, max(rows, 1)), scrollback: ring{limit: maxBytes}}
	s.bottom = len(s.rows) - 1
	s.parser.SetParamsSize(maxParams)
	s.parser.SetDataSize(1) // Strings are skipped before they reach the parser.
	s.parser.SetHandler(ansi.Handler{Execute: s.control, HandleCsi: s.csi, HandleEsc: s.esc})
	return s
}

// BracketedPaste reports whether the program has asked for pastes to be marked.
func (s *Screen) BracketedPaste() bool { return s.paste }

// CursorHidden reports whether the program has hidden the cursor, as menus do.
func (s *Screen) CursorHidden() bool { return s.noCursor }

// ApplicationArrows reports whether the program wants the arrow keys as ESC O, in place of ESC [.
func (s *Screen) ApplicationArrows() bool { return s.appArrows }

// Alternate reports whether a full-screen program has the screen.
func (s *Screen) Alternate() bool { return s.alternate }

// LeaveAlternate returns to the primary screen, for when a full-screen program died without doing so.
func (s *Screen) LeaveAlternate() { s.setAlternate(false) }

// AtLineStart reports whether the cursor is in the first column.
func (s *Screen) AtLineStart() bool { return s.cursor.x == 0 }

// FreshLine moves the cursor to the start of a row below all the text.
func (s *Screen) FreshLine() {
	s.setAlternate(false)
	s.resetRegion()
	s.cursor.x = 0
	if last := s.lastUsed(); last >= s.cursor.y {
		s.cursor.y = last
		s.lineFeed()
	}
}

// Resize changes the screen's size. Rows keep their text, however wide it is.
func (s *Screen) Resize(cols, rows int) {
	cols = max(cols, minCols)
	rows = max(rows, 1)
	if s.alternate { // The text belongs to the primary screen, so that cursor must move with it.
		s.cursor, s.primary = s.primary, s.cursor
	}
	if s.emulator != nil {
		s.emulator.Resize(cols, rows)
	}
	s.resetRegion()
	for excess := max(s.cursor.y, s.lastUsed()) + 1 - rows; excess > 0; excess-- {
		s.scrollUp()
		s.cursor.y = max(s.cursor.y-1, 0)
	}
	resized := make([]row, rows)
	for y := range min(rows, len(s.rows)) {
		resized[y] = *s.row(y)
	}
	s.cols = cols
	s.rows = resized
	s.first = 0
	s.bottom = rows - 1
	for _, p := range []*position{&s.cursor, &s.primary} {
		p.x = min(p.x, cols)
		p.y = min(p.y, rows-1)
	}
	if s.alternate {
		s.cursor, s.primary = s.primary, s.cursor
	}
}

// Text returns the newest text, at most maxChars characters of it, and whether there was more.
func (s *Screen) Text(maxChars int) (text string, truncated bool) {
	all := s.scrollback.clone()
	join := s.joiner
	for y := range s.lastUsed() + 1 {
		r := s.row(y)
		join.add(&all, s.asShown(r.text), r.wrapped)
	}
	whole := fromRuneStart(all.bytes())
	kept := lastChars(whole, maxChars)
	return string(kept), all.dropped() > 0 || len(kept) < len(whole)
}

func (s *Screen) row(y int) *row {
	y += s.first
	if y >= len(s.rows) {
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
	if x == r.width { // Nearly all text is added at the end of its row.
		r.text = append(r.text, text...)
		r.width += width
		return
	}
	r.redrawn = r.redrawn || x < r.width
	s.extendCaptures(x)
	if s.insert {
		r.replace(x, x, text, width)
		r.cut(s.cols)
	} else {
		r.replace(x, x+width, text, width)
	}
}

// wrapIfNeeded wraps when a character of the given width no longer fits the row.
func (s *Screen) wrapIfNeeded(width int) {
	switch {
	case s.cursor.x+width <= s.cols:
	case s.noWrap:
		s.cursor.x = s.cols - width
	default:
		if !s.alternate {
			r := s.row(s.cursor.y)
			r.wrapped = true
			r.stamp = s.clock
		}
		s.cursor.x = 0
		s.lineFeed()
	}
}

func (s *Screen) lineFeed() {
	if s.transcript != nil && !s.alternate {
		s.transcript.leave(s)
	}
	switch {
	case s.cursor.y == s.bottom:
		if !s.alternate {
			s.scrollUp()
		}
	case s.cursor.y < len(s.rows)-1:
		s.cursor.y++
	}
}

// scrollUp scrolls the region by a row, and hands the row that leaves to the scrollback and the captures.
func (s *Screen) scrollUp() {
	r := s.row(s.top)
	s.joiner.add(&s.scrollback, s.asShown(r.text), r.wrapped)
	for _, c := range s.captures {
		c.take(r, s.top)
	}
	s.deleteRow(s.top)
}

// deleteRow removes a row of the region, and adds a blank one at the region's bottom.
func (s *Screen) deleteRow(at int) {
	s.row(at).clear()
	if at == 0 && s.bottom == len(s.rows)-1 {
		s.first++
		if s.first == len(s.rows) {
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

// extendCaptures notes that the cursor's row changes from column x on. A capture that began further right in
// that row now begins at x.
func (s *Screen) extendCaptures(x int) {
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
		s.dropEmulator()
	}
	s.alternate = on
	s.resetRegion()
}

// resetRegion makes the whole screen scroll.
func (s *Screen) resetRegion() {
	s.top = 0
	s.bottom = len(s.rows) - 1
}

func (s *Screen) moveTo(x, y int) {
	s.cursor = position{x: max(0, min(x, s.cols-1)), y: max(0, min(y, len(s.rows)-1))}
}
