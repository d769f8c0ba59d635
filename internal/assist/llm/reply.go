package llm

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Servers that do not know a reasoning model's template leave its thinking at the start of the text, between these
// tags. Where the template itself ends with the first, the text has only the second.
const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
)

type replyPhase int

const (
	opening replyPhase = iota // Too little has arrived to tell thinking from an answer.
	thinking
	afterThinking
	doubtful // It reads like an answer, but a closing tag may yet show that it was thinking.
	answering
)

// reply collects the answer and passes it on, less the thinking that comes first.
type reply struct {
	onText func(string)
	// expectsUntagged holds a doubtful text back, for a model that has been seen to think with no opening tag.
	expectsUntagged bool
	wasUntagged     bool

	phase    replyPhase
	held     string
	text     strings.Builder
	hasShown bool
}

func (r *reply) add(piece string) {
	r.held += piece
	if r.phase == opening {
		start := strings.TrimLeftFunc(r.held, unicode.IsSpace)
		switch {
		case strings.HasPrefix(start, thinkOpen):
			r.phase = thinking
		case !strings.HasPrefix(thinkOpen, start):
			r.phase = doubtful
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
	if r.phase == doubtful {
		r.addDoubtful()
	}
	if r.phase == afterThinking {
		r.held = strings.TrimLeftFunc(r.held, unicode.IsSpace)
		if r.held != "" {
			r.phase = answering
		}
	}
	if r.phase == answering {
		r.take(len(r.held))
	}
}

// addDoubtful takes the text up to a closing tag, or up to what may be the start of one.
func (r *reply) addDoubtful() {
	for {
		at := strings.Index(r.held, thinkClose)
		if at < 0 {
			r.take(lengthBeforeStartOf(thinkClose, r.held))
			return
		}
		r.take(at)
		if endsThinking(r.text.String()) {
			r.held = strings.TrimPrefix(r.held, thinkClose)
			r.text.Reset()
			r.wasUntagged = true
			r.phase = afterThinking
			return
		}
		r.take(len(thinkClose))
	}
}

// lengthBeforeStartOf returns the length of a text, less an end of it with which the tag starts.
func lengthBeforeStartOf(tag, text string) int {
	if at := strings.LastIndexByte(text, tag[0]); at >= 0 && strings.HasPrefix(tag, text[at:]) {
		return at
	}
	return len(text)
}

// endsThinking reports whether a closing tag after some text is the model's own, and not one that an answer speaks of.
// The model's own stands at the start of a line, or straight after a sentence.
func endsThinking(before string) bool {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	last, _ := utf8.DecodeLastRuneInString(line)
	isInCode := strings.Count(before, "```")%2 == 1 || strings.Count(line, "`")%2 == 1
	return (line == "" || strings.ContainsRune(".!?。", last)) && !isInCode && !strings.Contains(before, thinkOpen)
}

// take moves the start of what is held to the answer.
func (r *reply) take(length int) {
	piece := r.held[:length]
	r.held = r.held[length:]
	r.text.WriteString(piece)
	if r.phase != doubtful || !r.expectsUntagged {
		r.show(piece)
	}
}

func (r *reply) show(piece string) {
	if piece != "" {
		r.hasShown = true
		r.onText(piece)
	}
}

// finish passes on what was held back for a tag that has not come.
func (r *reply) finish() {
	if r.phase != doubtful {
		return
	}
	r.take(len(r.held))
	if r.expectsUntagged {
		r.show(r.text.String())
	}
}

// restart forgets a failed attempt, of which nothing has been shown.
func (r *reply) restart() {
	*r = reply{onText: r.onText, expectsUntagged: r.expectsUntagged}
}
