package buffer

import "bytes"

// transcript reports text as it appears, for readers that can only append.
type transcript struct {
	emit    func(text []byte)
	pending []byte // the text to emit when this Write ends
	sent    []byte // the part of the cursor's row that has been reported
}

// Transcribe makes each Write pass its new text to emit, without escapes and with wraps joined.
// An Exact screen gives it with its tabs and its lines' last blanks.
// A line that is redrawn after being reported is reported again when it ends. A nil emit turns this off.
func (s *Screen) Transcribe(emit func(text []byte)) {
	s.transcript = nil
	if emit != nil {
		s.transcript = &transcript{emit: emit, sent: bytes.Clone(s.asShown(s.row(s.primaryCursor().y).text))}
	}
}

// leave reports the rest of a row as the cursor leaves it.
func (t *transcript) leave(s *Screen) {
	r := s.row(s.cursor.y)
	text := s.asPrinted(r, r.text)
	if !r.wrapped && bytes.Equal(text, bytes.TrimRight(t.sent, " ")) {
		t.sent = t.sent[:len(text)]
	}
	rest, extends := bytes.CutPrefix(text, t.sent)
	if !extends {
		t.pending = append(t.pending, '\n')
	}
	t.pending = append(t.pending, rest...)
	t.sent = t.sent[:0]
	if !r.wrapped {
		t.pending = append(t.pending, '\n')
	}
}

// flush emits what is pending, with the cursor's row as far as the cursor.
func (t *transcript) flush(s *Screen) {
	if !s.alternate {
		r := s.row(s.cursor.y)
		end, _ := r.locate(s.cursor.x)
		text := r.text[:end]
		if s.Exact {
			text = s.asPrinted(r, text)
		}
		if rest, extends := bytes.CutPrefix(text, t.sent); extends {
			t.pending = append(t.pending, rest...)
			t.sent = append(t.sent, rest...)
		}
	}
	if len(t.pending) > 0 {
		t.emit(t.pending)
		t.pending = t.pending[:0]
	}
}
