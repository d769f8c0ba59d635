package buffer

import (
	"bytes"
	"fmt"
	"strings"
)

// excerpt keeps the head and the tail of a text. The tail gets three quarters, because errors come last.
type excerpt struct {
	head      []byte
	headLimit int
	tail      ring
}

func newExcerpt(limit int) excerpt {
	return excerpt{headLimit: limit / 4, tail: ring{limit: limit - limit/4}}
}

func (e *excerpt) write(text []byte) {
	if room := e.headLimit - len(e.head); room > 0 {
		n := min(room, len(text))
		e.head = append(e.head, text[:n]...)
		text = text[n:]
	}
	e.tail.write(text)
}

// length counts all that has been written.
func (e *excerpt) length() int64 { return int64(len(e.head)) + e.tail.total }

const (
	gapFormat = "\n[… %d bytes omitted …]\n"
	// gapRoom is enough for gapFormat with the longest int64 in it.
	gapRoom = len(gapFormat) + 20
	// lineSearch is how far from the gap a line end is looked for, to cut there instead.
	lineSearch = 512
)

// text returns the excerpt, within its limit, with any gap marked.
func (e *excerpt) text() (text string, omitted int64) {
	head := e.head
	tail := e.tail.bytes()
	if e.tail.dropped() == 0 {
		return string(head) + string(tail), 0
	}
	head = bytes.ToValidUTF8(head[:max(0, len(head)-gapRoom)], nil)
	if end := bytes.LastIndexByte(head, '\n'); end >= 0 && len(head)-end <= lineSearch {
		head = head[:end]
	}
	tail = fromRuneStart(tail)
	if end := bytes.IndexByte(tail, '\n'); end >= 0 && end < min(lineSearch, len(tail)/2) {
		tail = tail[end+1:]
	}
	omitted = int64(len(e.head)-len(head)-len(tail)) + e.tail.total
	return fmt.Sprintf("%s"+gapFormat+"%s", head, omitted, tail), omitted
}

// Length returns how long a capture's text was before its middle was cut out. It takes what [Capture.Text] returns.
func Length(text string, omitted int64) int64 {
	if omitted == 0 {
		return int64(len(text))
	}
	gap := fmt.Sprintf(gapFormat, omitted)
	if !strings.Contains(text, gap) {
		gap = ""
	}
	return int64(len(text)-len(gap)) + omitted
}

// Offset takes what [Capture.Text] returns, and gives the offset for [After] of an index in that text.
func Offset(text string, omitted int64, index int) int64 {
	if head := text[:index]; strings.Contains(head, fmt.Sprintf(gapFormat, omitted)) {
		return Length(head, omitted)
	}
	return int64(index)
}

// After takes what [Capture.Text] returns, and gives the part from an offset on in the same form.
// The offset counts the bytes that were omitted too.
func After(text string, omitted, offset int64) (rest string, missing int64) {
	head := ""
	tail := text
	if before, after, cut := strings.Cut(text, fmt.Sprintf(gapFormat, omitted)); cut && omitted > 0 {
		head = before
		tail = after
	}
	from := func(text string, offset int64) string {
		return string(fromRuneStart([]byte(text[min(max(offset, 0), int64(len(text))):])))
	}
	missing = min(omitted, int64(len(head))+omitted-offset)
	switch {
	case offset <= 0:
		return text, omitted
	case missing <= 0:
		return from(tail, -missing), 0
	}
	return from(head, offset) + fmt.Sprintf(gapFormat, missing) + tail, missing
}
