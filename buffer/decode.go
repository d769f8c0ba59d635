package buffer

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi/parser"
)

// mode says what the next byte belongs to. Only escape sequences go through x/ansi's parser. It is too slow
// for text and colours, and it would let bad UTF-8 or an unclosed string swallow an ESC.
type mode uint8

const (
	inText mode = iota
	inSequence
	inOSC    // a string that BEL ends too
	inString // DCS, APC, PM and SOS
)

// These are the control characters, by their ASCII names.
const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f

	// afterC1 is the first printable character after DEL and the C1 controls.
	afterC1 = 0xa0
)

// Write interprets a program's output. Any chunking gives the same result.
func (s *Screen) Write(p []byte) {
	for len(s.partial) > 0 && len(p) > 0 {
		if utf8.RuneStart(p[0]) {
			s.flushPartial()
			break
		}
		s.partial = append(s.partial, p[0])
		if s.alternate && s.Exact {
			s.emulate(p[:1])
		}
		p = p[1:]
		if utf8.FullRune(s.partial) {
			s.flushPartial()
		}
	}
	for len(p) > 0 {
		used := 1
		switch b := p[0]; {
		case s.mode == inSequence:
			used = s.sequence(p)
		case s.mode != inText:
			used = s.skipString(p)
		case b >= ' ' && b < del:
			used = plainRun(p)
			s.printASCII(p[:used])
		case b == esc:
			used = colourCode(p)
			if used == 0 {
				s.mode = inSequence
			}
		case b < utf8.RuneSelf:
			s.control(b)
		default:
			used = s.printRunes(p)
		}
		if s.alternate && s.Exact {
			s.emulate(p[:used])
		}
		p = p[used:]
	}
	if s.transcript != nil {
		s.transcript.flush(s)
	}
}

// Interrupt ends any unfinished character or sequence. It stands in for an escape sequence
// that the caller took out of the stream.
func (s *Screen) Interrupt() {
	s.flushPartial()
	s.parser.Reset()
	s.mode = inText
}

// flushPartial prints the bytes of a cut character. If they are incomplete, each becomes U+FFFD.
func (s *Screen) flushPartial() {
	for rest := s.partial; len(rest) > 0; {
		char, size := utf8.DecodeRune(rest)
		s.printRune(char)
		rest = rest[size:]
	}
	s.partial = s.partial[:0]
}

// plainRun counts the printable ASCII at the start of p, eight bytes at a time.
func plainRun(p []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(p); n += 8 {
		word := binary.LittleEndian.Uint64(p[n:])
		// The three terms set a byte's high bit if it is below a space, is DEL, or is not ASCII.
		// A borrow or carry only spoils bytes after the first such byte.
		if stops := ((word - ' '*ones) | (word + ones) | word) & highs; stops != 0 {
			return n + bits.TrailingZeros64(stops)/8
		}
	}
	for n < len(p) && p[n] >= ' ' && p[n] < del {
		n++
	}
	return n
}

// colourCode measures the whole SGR sequence at the start of p, or returns 0.
func colourCode(p []byte) int {
	if len(p) < 3 || p[1] != '[' {
		return 0
	}
	for i := 2; i < len(p); i++ {
		if p[i] == 'm' {
			return i + 1
		}
		if p[i] < '0' || p[i] > ';' {
			break
		}
	}
	return 0
}

// sequence gives the parser bytes until an escape sequence ends, and returns how many it took.
func (s *Screen) sequence(p []byte) int {
	for i, b := range p {
		if b >= utf8.RuneSelf {
			s.Interrupt()
			return i
		}
		s.parser.Advance(b)
		switch s.parser.State() {
		case parser.GroundState:
			s.mode = inText
		case parser.OscStringState:
			s.mode = inOSC
		case parser.DcsEntryState, parser.SosStringState, parser.PmStringState, parser.ApcStringState:
			s.mode = inString
		default:
			continue
		}
		s.parser.Reset()
		s.skipped = 0
		return i + 1
	}
	return len(p)
}

// maxStringBytes is the length from which a string that was never closed ends with its line, so that
// it cannot swallow the rest of the output.
const maxStringBytes = 1 << 20

// skipString passes over the contents of a string, such as a window's title, and returns their length.
func (s *Screen) skipString(p []byte) int {
	for i, b := range p {
		switch {
		case b == esc, b == can, b == sub,
			b == bel && s.mode == inOSC,
			b == '\r' && s.skipped+i > maxStringBytes:
			s.mode = inText
			return i
		}
	}
	s.skipped += len(p)
	return len(p)
}

func (s *Screen) printASCII(text []byte) {
	s.lastPrinted = rune(text[len(text)-1])
	for len(text) > 0 {
		if s.cursor.x >= s.cols {
			s.wrapIfNeeded(1)
		}
		n := min(len(text), s.cols-s.cursor.x)
		s.put(text[:n], n)
		text = text[n:]
	}
}

// printRunes prints the characters outside ASCII at the start of p, and returns their length.
func (s *Screen) printRunes(p []byte) int {
	used := 0
	width := 0
	for used < len(p) && p[used] >= utf8.RuneSelf {
		char, size := utf8.DecodeRune(p[used:])
		columns := runeWidth(char)
		// Bad UTF-8, a control, a combining mark and a character that wraps are left to printRune.
		if size == 1 || char < afterC1 || columns == 0 || s.cursor.x+width+columns > s.cols {
			break
		}
		used += size
		width += columns
		s.lastPrinted = char
	}
	if used > 0 {
		s.put(p[:used], width)
		return used
	}
	if !utf8.FullRune(p) {
		s.partial = append(s.partial, p...)
		return len(p)
	}
	char, size := utf8.DecodeRune(p)
	s.printRune(char)
	return size
}

// maxBytesPerColumn stops endless combining marks from growing a row.
const maxBytesPerColumn = 16

func (s *Screen) printRune(char rune) {
	width := runeWidth(char)
	switch {
	case char >= del && char < afterC1:
		return
	case width > 0:
		s.lastPrinted = char
		s.wrapIfNeeded(width)
	case s.cursor.x == 0 || len(s.row(s.cursor.y).text) > maxBytesPerColumn*s.cols:
		return
	}
	var encoded [utf8.UTFMax]byte
	s.put(utf8.AppendRune(encoded[:0], char), width)
}
