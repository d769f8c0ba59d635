package shellint

import "bytes"

// These control characters end a mark's body. BEL and ESC \ are its terminators, and CAN and SUB cancel it.
const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
)

const (
	// maxMarkBytes bounds a mark. The longest real ones hold a pasted script.
	maxMarkBytes = 1 << 20
	// maxReusedBytes is the largest buffer that is kept for the next mark, so that one paste does not pin memory.
	maxReusedBytes = 1 << 10
)

var (
	oscStart = []byte("\x1b]")
	// openings are the ways in which a mark starts. Any other OSC is text.
	openings = [][]byte{[]byte("\x1b]633;"), []byte("\x1b]133;"), []byte("\x1b]7;")}
)

// Handler receives a stream's parts in order. The bytes are valid during the call only.
type Handler interface {
	// Text receives everything that is not a mark, other escape sequences included.
	Text(p []byte)
	// Mark receives a mark and the bytes that carried it. One that was cut short or
	// is too long has the kind Other and no bytes.
	Mark(mark Mark, raw []byte)
}

// Scanner splits a terminal's output into marks and the rest. Any chunking gives the same
// marks and the same text. The zero value is ready to use.
type Scanner struct {
	held     []byte // what may be the start of a mark, or the mark so far
	inMark   bool   // held starts with a whole opening.
	overlong bool   // The mark has outgrown maxMarkBytes, and its rest is dropped.
	closing  bool   // An ESC has ended the mark's body, and a backslash will make it a terminator.
}

// Scan feeds the next chunk. Each of the scan methods below reads what it can, and returns the rest.
func (s *Scanner) Scan(p []byte, h Handler) {
	for len(p) > 0 {
		switch {
		case s.closing:
			p = s.scanTerminator(p, h)
		case s.inMark:
			p = s.scanBody(p, h)
		case len(s.held) > 0:
			p = s.scanOpening(p, h)
		default:
			p = s.scanText(p, h)
		}
	}
}

// scanText passes on all before the next possible mark, and holds that mark's ESC.
func (s *Scanner) scanText(p []byte, h Handler) []byte {
	end := textLength(p)
	if end > 0 {
		h.Text(p[:end])
	}
	if end == len(p) {
		return nil
	}
	s.held = append(s.held, esc)
	return p[end+1:]
}

// textLength returns how many bytes at the start of p cannot belong to a mark.
func textLength(p []byte) int {
	for end := 0; ; end += len(oscStart) {
		at := indexOSC(p[end:])
		if at < 0 {
			break
		}
		end += at
		if whole, partial := matchOpening(p[end:]); whole || partial {
			return end
		}
	}
	if p[len(p)-1] == esc { // The next chunk may make a mark of it.
		return len(p) - 1
	}
	return len(p)
}

// indexOSC returns the index of the first "ESC ]", or -1. It looks for the bracket, since coloured text
// is full of ESC.
func indexOSC(p []byte) int {
	for from := 1; from < len(p); from++ {
		skipped := bytes.IndexByte(p[from:], ']')
		if skipped < 0 {
			break
		}
		from += skipped
		if p[from-1] == esc {
			return from - 1
		}
	}
	return -1
}

// matchOpening reports whether p starts with a whole opening, and whether p is the start of one.
func matchOpening(p []byte) (whole, partial bool) {
	for _, opening := range openings {
		whole = whole || bytes.HasPrefix(p, opening)
		partial = partial || bytes.HasPrefix(opening, p)
	}
	return whole, partial
}

// scanOpening adds a byte to what is held. If that can no longer become a mark, it is text after all.
func (s *Scanner) scanOpening(p []byte, h Handler) []byte {
	s.held = append(s.held, p[0])
	whole, partial := matchOpening(s.held)
	s.inMark = whole
	if whole || partial {
		return p[1:]
	}
	h.Text(s.held[:len(s.held)-1])
	s.held = s.held[:0]
	return p
}

// scanBody holds a mark's bytes, up to the control character that ends them.
func (s *Scanner) scanBody(p []byte, h Handler) []byte {
	end := 0
	for end < len(p) && p[end] != bel && p[end] != esc && p[end] != can && p[end] != sub {
		end++
	}
	s.overlong = s.overlong || len(s.held)+end > maxMarkBytes
	if !s.overlong {
		s.held = append(s.held, p[:end]...)
	}
	if end == len(p) {
		return nil
	}
	switch p[end] {
	case bel:
		s.finish("\a", h)
	case esc:
		s.closing = true
	default:
		s.finish("", h)
	}
	return p[end+1:]
}

// scanTerminator reads the byte after the ESC that ended a mark's body.
func (s *Scanner) scanTerminator(p []byte, h Handler) []byte {
	if p[0] == '\\' {
		s.finish("\x1b\\", h)
		return p[1:]
	}
	s.finish("", h)
	s.held = append(s.held, esc) // That ESC starts another sequence, perhaps a mark.
	return p
}

// finish delivers the held mark. Without a terminator it was cut short, and says nothing.
func (s *Scanner) finish(terminator string, h Handler) {
	raw := s.held
	broken := terminator == "" || s.overlong
	*s = Scanner{}
	if cap(raw) <= maxReusedBytes {
		s.held = raw[:0]
	}
	if broken {
		h.Mark(Mark{}, nil)
		return
	}
	h.Mark(parse(string(raw[len(oscStart):])), append(raw, terminator...))
}

// Unsigned returns a mark's bytes without its nonce, fit to be shown to others.
func Unsigned(mark Mark, raw []byte) []byte {
	if mark.Nonce == "" {
		return raw
	}
	return bytes.Replace(raw, []byte(signature+mark.Nonce), nil, 1)
}
