package buffer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

type writer interface{ write(text []byte) }

// joiner makes lines of rows. It holds back spaces and line ends until text follows them, so
// none trails, and no run of blank lines pushes the last words out of a window.
type joiner struct{ newlines, spaces int }

var (
	someNewlines = []byte("\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n")
	someSpaces   = []byte("                ")
)

func (j *joiner) add(w writer, text []byte, continues bool) {
	end := len(text)
	for end > 0 && text[end-1] == ' ' {
		end--
	}
	if end > 0 {
		for ; j.newlines > 0; j.newlines -= len(someNewlines) {
			w.write(someNewlines[:min(j.newlines, len(someNewlines))])
		}
		for ; j.spaces > 0; j.spaces -= len(someSpaces) {
			w.write(someSpaces[:min(j.spaces, len(someSpaces))])
		}
		w.write(text[:end])
		*j = joiner{}
	}
	if continues {
		j.spaces += len(text) - end
	} else {
		j.newlines, j.spaces = j.newlines+1, 0
	}
}

// ring keeps the last limit bytes written to it. It grows only as far as it is filled.
type ring struct {
	limit int
	data  []byte
	next  int // the oldest byte, once data is full
	total int64
}

func (r *ring) write(text []byte) {
	r.total += int64(len(text))
	if room := r.limit - len(r.data); room > 0 {
		n := min(room, len(text))
		if need := len(r.data) + n; need > cap(r.data) {
			r.data = append(make([]byte, 0, min(2*need, r.limit)), r.data...)
		}
		r.data, text = append(r.data, text[:n]...), text[n:]
	}
	for len(text) > 0 && r.limit > 0 {
		n := copy(r.data[r.next:], text)
		if text, r.next = text[n:], r.next+n; r.next == r.limit {
			r.next = 0
		}
	}
}

func (r *ring) reset() { *r = ring{limit: r.limit} }

func (r *ring) dropped() int64 { return r.total - int64(len(r.data)) }

func (r *ring) clone() ring {
	copied := *r
	copied.data = slices.Clone(r.data)
	return copied
}

// bytes returns the contents, less any character whose start was overwritten.
func (r *ring) bytes() []byte {
	return fromRuneStart(slices.Concat(r.data[r.next:], r.data[:r.next]))
}

func fromRuneStart(text []byte) []byte {
	for len(text) > 0 && !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	return text
}

func lastChars(text []byte, count int) []byte {
	start := len(text)
	for ; count > 0 && start > 0; count-- {
		_, size := utf8.DecodeLastRune(text[:start])
		start -= size
	}
	return text[start:]
}

// excerpt keeps the head and the tail of a text. The tail gets more: errors come last.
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
		e.head, text = append(e.head, text[:n]...), text[n:]
	}
	e.tail.write(text)
}

const (
	gapFormat = "\n[… %d bytes omitted …]\n"
	gapRoom   = len(gapFormat) + 20
	// lineSearch is how far from the gap a line end is looked for, to cut there instead.
	lineSearch = 512
)

// text returns the excerpt, within its limit, with any gap marked.
func (e *excerpt) text() (text string, omitted int64) {
	head, tail := e.head, slices.Concat(e.tail.data[e.tail.next:], e.tail.data[:e.tail.next])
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

// Length is how long a text was before its middle was cut out.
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

// After returns what follows an offset in a text whose middle was cut out, and how much of that is missing.
func After(text string, omitted, offset int64) (rest string, missing int64) {
	head, tail := "", text
	if before, after, cut := strings.Cut(text, fmt.Sprintf(gapFormat, omitted)); cut && omitted > 0 {
		head, tail = before, after
	}
	from := func(text string, offset int64) string {
		return string(fromRuneStart([]byte(text[min(max(offset, 0), int64(len(text))):])))
	}
	switch missing = min(omitted, int64(len(head))+omitted-offset); {
	case offset <= 0:
		return text, omitted
	case missing <= 0:
		return from(tail, -missing), 0
	}
	return from(head, offset) + fmt.Sprintf(gapFormat, missing) + tail, missing
}
