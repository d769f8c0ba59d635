package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"
)

// maxPieceBytes keeps a line under langchaingo's limit of 64 KiB, even when
// JSON spends six bytes on each one.
const maxPieceBytes = 8 << 10

// framing is the smallest stream that langchaingo accepts from a provider.
type framing struct {
	head  string
	piece string // a format, with %s for a JSON string
	tail  string
}

// relay is the response body that langchaingo reads: the text of the real
// stream, in a well-formed one. Given the real one, langchaingo would log
// unknown events, fail on unknown blocks and long lines, pass tool calls as
// text, and panic on a negative index in a goroutine that we cannot recover.
type relay struct {
	io.Closer
	source  *stream
	framing framing
	pending bytes.Buffer
	ended   bool
}

func newRelay(source *stream, f framing, body io.Closer) *relay {
	r := &relay{Closer: body, source: source, framing: f}
	r.pending.WriteString(f.head)
	return r
}

// Read ends cleanly even after a failure, which the source keeps.
func (r *relay) Read(p []byte) (int, error) {
	if r.pending.Len() == 0 && !r.ended {
		r.refill()
	}
	return r.pending.Read(p)
}

func (r *relay) refill() {
	text := r.source.next()
	if text == "" {
		r.pending.WriteString(r.framing.tail)
		r.ended = true
	}
	for text != "" {
		size := min(len(text), maxPieceBytes)
		for size < len(text) && !utf8.RuneStart(text[size]) {
			size--
		}
		quoted, _ := json.Marshal(text[:size]) // A string always marshals.
		fmt.Fprintf(&r.pending, r.framing.piece, quoted)
		text = text[size:]
	}
}
