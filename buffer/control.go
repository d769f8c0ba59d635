package buffer

import (
	"bytes"
	"fmt"

	"github.com/charmbracelet/x/ansi"
)

// This file carries out control characters and escape sequences. The names in capitals are those of
// ECMA-48 and of xterm's documentation.

const tabWidth = 8

// These are the parameters of the sequences that erase in a line (EL) or in the display (ED).
const (
	eraseToEnd = iota
	eraseToStart
	eraseAll
	eraseScrollback
)

func (s *Screen) control(b byte) {
	switch b {
	case '\r':
		s.cursor.x = 0
	case '\n', '\v', '\f':
		s.cursor.x = min(s.cursor.x, s.cols-1)
		s.lineFeed()
	case '\b':
		s.moveTo(min(s.cursor.x, s.cols-1)-1, s.cursor.y)
	case '\t':
		s.tab()
	}
}

// tab moves to the next stop. At the right edge a terminal would show the words on both sides
// of it as one; the row's last cell is left blank instead, so that they stay apart when joined.
func (s *Screen) tab() {
	if s.Exact && !s.alternate && s.cursor.x >= s.row(s.cursor.y).width {
		s.putTab()
	} else if stop := (s.cursor.x/tabWidth + 1) * tabWidth; stop < s.cols {
		s.cursor.x = stop
	} else if s.cursor.x >= s.cols-1 {
		s.printASCII([]byte{' '})
	} else {
		s.cursor.x = s.cols - 1
	}
}

// esc carries out a sequence of ESC and one character.
func (s *Screen) esc(cmd ansi.Cmd) {
	if cmd.Intermediate() != 0 {
		return
	}
	switch cmd.Final() {
	case '7': // DECSC
		s.saved = s.cursor
	case '8': // DECRC
		s.restoreCursor()
	case 'D': // IND
		s.control('\n')
	case 'E': // NEL
		s.cursor.x = 0
		s.lineFeed()
	case 'M': // RI moves up a row, and scrolls at the top.
		if s.cursor.y != s.top {
			s.moveTo(s.cursor.x, s.cursor.y-1)
		} else if !s.alternate {
			s.insertRow(s.top)
		}
	case 'c': // RIS
		s.reset()
	}
}

func (s *Screen) reset() {
	s.setAlternate(false)
	s.resetModes()
	s.paste = false
	s.cursor = position{}
	s.eraseDisplay(eraseAll)
	s.eraseDisplay(eraseScrollback)
}

func (s *Screen) resetModes() {
	s.resetRegion()
	s.noWrap = false
	s.insert = false
	s.noCursor = false
	s.appArrows = false
}

func (s *Screen) restoreCursor() {
	s.cursor = position{x: min(s.saved.x, s.cols), y: min(s.saved.y, len(s.rows)-1)}
}

// maxCount bounds the work that one sequence can ask for.
const maxCount = 1 << 12

// param returns a sequence's parameter, or 0 if it is missing.
func param(params ansi.Params, index int) int {
	value, _, _ := params.Param(index, 0)
	return max(0, min(value, maxCount))
}

// csi carries out a sequence that starts with ESC [.
func (s *Screen) csi(cmd ansi.Cmd, params ansi.Params) {
	if cmd.Intermediate() != 0 {
		return
	}
	final := cmd.Final()
	first := param(params, 0)
	switch {
	case final == 'c' || final == 'n' || final == 't':
		s.answer(cmd, first)
	case final == 'h' || final == 'l':
		for i := range params {
			s.setMode(cmd.Prefix(), param(params, i), final == 'h')
		}
	case cmd.Prefix() == 0:
		moved := s.move(final, max(first, 1), param(params, 1))
		if !moved && !s.alternate {
			s.edit(final, first)
		}
	}
}

func (s *Screen) setMode(prefix byte, mode int, on bool) {
	switch {
	case prefix == 0 && mode == 4:
		s.insert = on
	case prefix != '?':
	case mode == 1:
		s.appArrows = on
	case mode == 7:
		s.noWrap = !on
	case mode == 25:
		s.noCursor = !on
	case mode == 47 || mode == 1047 || mode == 1049:
		s.setAlternate(on)
	case mode == 2004:
		s.paste = on
	}
}

// answer replies to the queries that shells wait for. No reply repeats text that a program chose.
func (s *Screen) answer(cmd ansi.Cmd, first int) {
	if s.Reply == nil {
		return
	}
	prefix := cmd.Prefix()
	switch final := cmd.Final(); {
	case final == 'c' && prefix == 0 && first == 0: // DA1 asks what the terminal can do.
		s.Reply("\x1b[?62;22c")
	case final == 'c' && prefix == '>' && first == 0: // DA2 asks for its version.
		s.Reply("\x1b[>1;10;0c")
	case prefix != 0:
	case final == 'n' && first == 5: // DSR 5 asks whether it works.
		s.Reply("\x1b[0n")
	case final == 'n' && first == 6: // DSR 6 asks where the cursor is.
		s.Reply(fmt.Sprintf("\x1b[%d;%dR", s.cursor.y+1, min(s.cursor.x+1, s.cols)))
	case final == 't' && first == 18: // XTWINOPS 18 asks for the size.
		s.Reply(fmt.Sprintf("\x1b[8;%d;%dt", len(s.rows), s.cols))
	}
}

// move carries out a sequence that moves the cursor, and reports whether it was one.
func (s *Screen) move(final byte, n, second int) bool {
	x := min(s.cursor.x, s.cols-1)
	y := s.cursor.y
	up := y - n
	down := y + n
	if y >= s.top {
		up = max(up, s.top)
	}
	if y <= s.bottom {
		down = min(down, s.bottom)
	}
	switch final {
	case 'A': // CUU
		s.moveTo(x, up)
	case 'B', 'e': // CUD, VPR
		s.moveTo(x, down)
	case 'C', 'a': // CUF, HPR
		s.moveTo(x+n, y)
	case 'D': // CUB
		s.moveTo(x-n, y)
	case 'E': // CNL
		s.moveTo(0, down)
	case 'F': // CPL
		s.moveTo(0, up)
	case 'G', '`': // CHA, HPA
		s.moveTo(n-1, y)
	case 'H', 'f': // CUP, HVP
		s.moveTo(second-1, n-1)
	case 'I': // CHT
		s.moveTo((x/tabWidth+n)*tabWidth, y)
	case 'Z': // CBT
		s.moveTo(((x+tabWidth-1)/tabWidth-n)*tabWidth, y)
	case 'd': // VPA
		s.moveTo(x, n-1)
	case 'b': // REP repeats the last character.
		for ; n > 0 && s.lastPrinted != 0; n-- {
			s.printRune(s.lastPrinted)
		}
	case 'r': // DECSTBM sets the scrolling region.
		if second == 0 || second > len(s.rows) {
			second = len(s.rows)
		}
		if n < second {
			s.top = n - 1
			s.bottom = second - 1
			s.cursor = position{}
		}
	case 's': // SCOSC
		s.saved = s.cursor
	case 'u': // SCORC
		s.restoreCursor()
	default:
		return false
	}
	return true
}

// edit carries out a sequence that changes the text.
func (s *Screen) edit(final byte, first int) {
	n := max(first, 1)
	x := s.cursor.x
	y := s.cursor.y
	inRegion := y >= s.top && y <= s.bottom
	switch final {
	case 'J': // ED
		s.eraseDisplay(first)
	case 'K': // EL
		s.eraseLine(first)
	case 'X': // ECH
		s.blank(x, x+n)
	case 'P': // DCH deletes characters.
		if r := s.row(y); x < r.width {
			s.editRow(x).replace(x, x+n, nil, 0)
		}
	case '@': // ICH inserts blanks.
		if r := s.row(y); x < r.width {
			n = min(n, s.cols)
			s.editRow(x).replace(x, x, spaces(n), n)
			r.cut(s.cols)
		}
	}
	for range min(n, len(s.rows)) {
		switch {
		case final == 'L' && inRegion: // IL
			s.insertRow(y)
		case final == 'M' && inRegion: // DL
			s.deleteRow(y)
		case final == 'S': // SU
			s.scrollUp()
		case final == 'T': // SD
			s.insertRow(s.top)
		default:
			return
		}
	}
}

// editRow returns the cursor's row, about to be edited from column x on.
func (s *Screen) editRow(x int) *row {
	s.extendCaptures(x)
	r := s.row(s.cursor.y)
	r.stamp = s.clock
	r.redrawn = true
	return r
}

// blank erases columns of the cursor's row. Erasing to its end also ends the line there.
func (s *Screen) blank(from, to int) {
	switch r := s.row(s.cursor.y); {
	case from >= r.width:
	case to >= r.width || to >= s.cols:
		s.editRow(from).cut(from)
		r.wrapped = false
	default:
		s.editRow(from).replace(from, to, spaces(to-from), to-from)
	}
}

func (s *Screen) eraseLine(part int) {
	switch part {
	case eraseToEnd:
		s.blank(s.cursor.x, s.cols)
	case eraseToStart:
		s.blank(0, s.cursor.x+1)
	case eraseAll:
		s.blank(0, s.cols)
	}
}

func (s *Screen) eraseDisplay(part int) {
	switch {
	case part == eraseAll || part == eraseToEnd && s.cursor == position{}:
		for _, c := range s.captures {
			c.observeScreen()
			c.keepScreen()
		}
		s.clearRows(0, len(s.rows))
		for _, c := range s.captures {
			c.start = position{y: len(s.rows)} // The capture starts again wherever text is next written.
			c.lines.clear()
		}
	case part == eraseToEnd:
		s.eraseLine(eraseToEnd)
		s.clearRows(s.cursor.y+1, len(s.rows))
	case part == eraseToStart:
		s.eraseLine(eraseToStart)
		s.clearRows(0, s.cursor.y)
	case part == eraseScrollback:
		s.scrollback.reset()
		s.joiner = joiner{}
		for _, c := range s.captures {
			c.forget()
		}
	}
}

func (s *Screen) clearRows(from, to int) {
	for y := from; y < to; y++ {
		s.row(y).clear()
	}
}

func spaces(n int) []byte { return bytes.Repeat([]byte{' '}, n) }
