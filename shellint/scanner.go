package shellint

import "bytes"

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b

	// maxMark bounds a mark. The longest honest ones hold a pasted script.
	maxMark = 1 << 20
)

var (
	oscStart = []byte("\x1b]")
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
	inMark   bool
	overlong bool
	closing  bool // an ESC has ended the mark's body; a backslash makes it a terminator
}

// Scan feeds the next chunk.
func (s *Scanner) Scan(p []byte, h Handler) {
	for len(p) > 0 {
		switch {
		case s.closing:
			p = s.close(p, h)
		case s.inMark:
			p = s.body(p, h)
		case len(s.held) > 0:
			p = s.opening(p, h)
		default:
			p = s.text(p, h)
		}
	}
}

// text passes on all before the next possible mark.
func (s *Scanner) text(p []byte, h Handler) []byte {
	end := 0
	for {
		at := indexOSC(p[end:])
		if at < 0 {
			if end = len(p); p[end-1] == esc {
				end--
			}
			break
		}
		end += at
		if whole, partial := opens(p[end:]); whole || partial {
			break
		}
		end += len(oscStart)
	}
	if end > 0 {
		h.Text(p[:end])
	}
	if end == len(p) {
		return nil
	}
	s.held = append(s.held, esc)
	return p[end+1:]
}

// indexOSC looks for the bracket first, since coloured text is full of ESC.
func indexOSC(p []byte) int {
	for from := 1; from < len(p); from++ {
		skipped := bytes.IndexByte(p[from:], ']')
		if from += skipped; skipped < 0 {
			break
		} else if p[from-1] == esc {
			return from - 1
		}
	}
	return -1
}

// opens reports whether p starts with a mark's opening, or is the beginning of one.
func opens(p []byte) (whole, partial bool) {
	for _, opening := range openings {
		whole = whole || bytes.HasPrefix(p, opening)
		partial = partial || bytes.HasPrefix(opening, p)
	}
	return whole, partial
}

func (s *Scanner) opening(p []byte, h Handler) []byte {
	s.held = append(s.held, p[0])
	whole, partial := opens(s.held)
	if s.inMark = whole; whole || partial {
		return p[1:]
	}
	h.Text(s.held[:len(s.held)-1])
	s.held = s.held[:0]
	return p
}

func (s *Scanner) body(p []byte, h Handler) []byte {
	end := 0
	for end < len(p) && p[end] != bel && p[end] != esc && p[end] != can && p[end] != sub {
		end++
	}
	if s.overlong = s.overlong || len(s.held)+end > maxMark; !s.overlong {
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

func (s *Scanner) close(p []byte, h Handler) []byte {
	if p[0] == '\\' {
		s.finish("\x1b\\", h)
		return p[1:]
	}
	s.finish("", h)
	s.held = append(s.held, esc) // it starts another sequence, perhaps a mark
	return p
}

// finish delivers the held mark. Without a terminator it was cut short, and says nothing.
func (s *Scanner) finish(terminator string, h Handler) {
	raw, broken := s.held, terminator == "" || s.overlong
	*s = Scanner{}
	if cap(raw) <= 1<<10 {
		s.held = raw[:0]
	}
	if broken {
		h.Mark(Mark{}, nil)
	} else {
		h.Mark(parse(string(raw[len(oscStart):])), append(raw, terminator...))
	}
}

// Unsigned returns a mark's bytes without its nonce, fit to be shown to others.
func Unsigned(mark Mark, raw []byte) []byte {
	if mark.Nonce == "" {
		return raw
	}
	return bytes.Replace(raw, []byte(signature+mark.Nonce), nil, 1)
}
