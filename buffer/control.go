package buffer

import (
	"bytes"
	"fmt"

	"github.com/charmbracelet/x/ansi"
)

const tabWidth = 8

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
	if stop := (s.cursor.x/tabWidth + 1) * tabWidth; stop < s.cols {
		s.cursor.x = stop
	} else if s.cursor.x >= s.cols-1 {
		s.printASCII([]byte{' '})
	} else {
		s.cursor.x = s.cols - 1
	}
}

func (s *Screen) esc(cmd ansi.Cmd) {
	if cmd.Intermediate() != 0 {
		return
	}
	switch cmd.Final() {
	case '7':
		s.saved = s.cursor
	case '8':
		s.restoreCursor()
	case 'D':
		s.control('\n')
	case 'E':
		s.cursor.x = 0
		s.lineFeed()
	case 'M':
		if s.cursor.y != s.top {
			s.moveTo(s.cursor.x, s.cursor.y-1)
		} else if !s.alternate {
			s.insertRow(s.top)
		}
	case 'c':
		s.setAlternate(false)
		s.top, s.bottom, s.noWrap, s.insert, s.paste = 0, len(s.rows)-1, false, false, false
		s.cursor = position{}
		s.eraseDisplay(2)
		s.eraseDisplay(3)
	}
}

func (s *Screen) restoreCursor() {
	s.cursor = position{min(s.saved.x, s.cols), min(s.saved.y, len(s.rows)-1)}
}

// maxCount bounds the work that one sequence can ask for.
const maxCount = 1 << 12

func param(params ansi.Params, index int) int {
	value, _, _ := params.Param(index, 0)
	return max(0, min(value, maxCount))
}

func (s *Screen) csi(cmd ansi.Cmd, params ansi.Params) {
	final, first := cmd.Final(), param(params, 0)
	switch {
	case cmd.Intermediate() != 0:
	case final == 'c' || final == 'n' || final == 't':
		s.answer(cmd, first)
	case final == 'h' || final == 'l':
		for i := range params {
			s.setMode(cmd.Prefix(), param(params, i), final == 'h')
		}
	case cmd.Prefix() != 0:
	case s.move(final, max(first, 1), param(params, 1)):
	case !s.alternate:
		s.edit(final, first)
	}
}

func (s *Screen) setMode(prefix byte, mode int, on bool) {
	switch {
	case prefix == 0 && mode == 4:
		s.insert = on
	case prefix != '?':
	case mode == 7:
		s.noWrap = !on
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
	switch prefix, final := cmd.Prefix(), cmd.Final(); {
	case final == 'c' && prefix == 0 && first == 0:
		s.Reply("\x1b[?62;22c")
	case final == 'c' && prefix == '>' && first == 0:
		s.Reply("\x1b[>1;10;0c")
	case prefix != 0:
	case final == 'n' && first == 5:
		s.Reply("\x1b[0n")
	case final == 'n' && first == 6:
		s.Reply(fmt.Sprintf("\x1b[%d;%dR", s.cursor.y+1, min(s.cursor.x+1, s.cols)))
	case final == 't' && first == 18:
		s.Reply(fmt.Sprintf("\x1b[8;%d;%dt", len(s.rows), s.cols))
	}
}

// move carries out a sequence that moves the cursor, and reports whether it was one.
func (s *Screen) move(final byte, n, second int) bool {
	x, y := min(s.cursor.x, s.cols-1), s.cursor.y
	up, down := y-n, y+n
	if y >= s.top {
		up = max(up, s.top)
	}
	if y <= s.bottom {
		down = min(down, s.bottom)
	}
	switch final {
	case 'A':
		s.moveTo(x, up)
	case 'B', 'e':
		s.moveTo(x, down)
	case 'C', 'a':
		s.moveTo(x+n, y)
	case 'D':
		s.moveTo(x-n, y)
	case 'E':
		s.moveTo(0, down)
	case 'F':
		s.moveTo(0, up)
	case 'G', '`':
		s.moveTo(n-1, y)
	case 'H', 'f':
		s.moveTo(second-1, n-1)
	case 'I':
		s.moveTo((x/tabWidth+n)*tabWidth, y)
	case 'Z':
		s.moveTo(((x+tabWidth-1)/tabWidth-n)*tabWidth, y)
	case 'd':
		s.moveTo(x, n-1)
	case 'b':
		for ; n > 0 && s.lastPrinted != 0; n-- {
			s.printRune(s.lastPrinted)
		}
	case 'r':
		if second == 0 || second > len(s.rows) {
			second = len(s.rows)
		}
		if n < second {
			s.top, s.bottom, s.cursor = n-1, second-1, position{}
		}
	case 's':
		s.saved = s.cursor
	case 'u':
		s.restoreCursor()
	default:
		return false
	}
	return true
}

func (s *Screen) edit(final byte, first int) {
	n, x, y := max(first, 1), s.cursor.x, s.cursor.y
	inRegion := y >= s.top && y <= s.bottom
	switch final {
	case 'J':
		s.eraseDisplay(first)
	case 'K':
		s.eraseLine(first)
	case 'X':
		s.blank(x, x+n)
	case 'P':
		if r := s.row(y); x < r.width {
			s.change(x).replace(x, x+n, nil, 0)
		}
	case '@':
		if r := s.row(y); x < r.width {
			n = min(n, s.cols)
			s.change(x).replace(x, x, spaces(n), n)
			r.cut(s.cols)
		}
	}
	for range min(n, len(s.rows)) {
		switch {
		case final == 'L' && inRegion:
			s.insertRow(y)
		case final == 'M' && inRegion:
			s.deleteRow(y)
		case final == 'S':
			s.retireTop()
		case final == 'T':
			s.insertRow(s.top)
		default:
			return
		}
	}
}

// change returns the cursor's row, about to be edited from column x on.
func (s *Screen) change(x int) *row {
	s.rewrite(x)
	r := s.row(s.cursor.y)
	r.stamp = s.clock
	return r
}

// blank erases columns of the cursor's row. Erasing to its end also ends the line there.
func (s *Screen) blank(from, to int) {
	switch r := s.row(s.cursor.y); {
	case from >= r.width:
	case to >= r.width || to >= s.cols:
		s.change(from).cut(from)
		r.wrapped = false
	default:
		s.change(from).replace(from, to, spaces(to-from), to-from)
	}
}

func (s *Screen) eraseLine(part int) {
	switch part {
	case 0:
		s.blank(s.cursor.x, s.cols)
	case 1:
		s.blank(0, s.cursor.x+1)
	case 2:
		s.blank(0, s.cols)
	}
}

func (s *Screen) eraseDisplay(part int) {
	switch {
	case part == 2 || part == 0 && s.cursor == position{}:
		s.clearRows(0, len(s.rows))
		for _, c := range s.captures {
			c.start = position{0, len(s.rows)} // it starts again wherever text is next written
			c.lines.clear()
		}
	case part == 0:
		s.eraseLine(0)
		s.clearRows(s.cursor.y+1, len(s.rows))
	case part == 1:
		s.eraseLine(1)
		s.clearRows(0, s.cursor.y)
	case part == 3:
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
