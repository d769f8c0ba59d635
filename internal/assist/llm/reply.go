package llm

import (
	"strings"
	"unicode"
)

// Servers that do not know a reasoning model's template leave its thinking at
// the start of the text, between these tags.
const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
)

type replyPhase int

const (
	opening replyPhase = iota // Too little has arrived to tell thinking from an answer.
	thinking
	afterThinking
	answering
)

// reply collects the answer and passes it on, less a leading <think> block.
type reply struct {
	onText func(string)
	text   strings.Builder
	phase  replyPhase
	held   string
}

func (r *reply) add(piece string) {
	r.held += piece
	if r.phase == opening {
		start := strings.TrimLeftFunc(r.held, unicode.IsSpace)
		switch {
		case strings.HasPrefix(start, thinkOpen):
			r.phase = thinking
		case !strings.HasPrefix(thinkOpen, start):
			r.phase = answering
		}
	}
	if r.phase == thinking {
		if _, rest, closed := strings.Cut(r.held, thinkClose); closed {
			r.phase = afterThinking
			r.held = rest
		} else {
			// The closing tag may be split between this piece and the next.
			r.held = r.held[max(0, len(r.held)-len(thinkClose)):]
		}
	}
	if r.phase == afterThinking {
		r.held = strings.TrimLeftFunc(r.held, unicode.IsSpace)
		if r.held != "" {
			r.phase = answering
		}
	}
	if r.phase == answering && r.held != "" {
		r.text.WriteString(r.held)
		r.onText(r.held)
		r.held = ""
	}
}

// empty reports whether nothing but space and thinking has arrived.
func (r *reply) empty() bool {
	return r.text.Len() == 0
}

// restart forgets what a failed attempt left held back.
func (r *reply) restart() {
	r.phase = opening
	r.held = ""
}
