package buffer

import (
	"slices"
	"unicode/utf8"
)

// ring keeps the last limit bytes written to it. It grows only as far as it is filled.
type ring struct {
	limit int
	data  []byte
	next  int   // the index of the oldest byte, once data is full
	total int64 // all the bytes that were ever written
}

func (r *ring) write(text []byte) {
	r.total += int64(len(text))
	if room := r.limit - len(r.data); room > 0 {
		n := min(room, len(text))
		if need := len(r.data) + n; need > cap(r.data) {
			r.data = append(make([]byte, 0, min(2*need, r.limit)), r.data...)
		}
		r.data = append(r.data, text[:n]...)
		text = text[n:]
	}
	for len(text) > 0 && r.limit > 0 {
		n := copy(r.data[r.next:], text)
		text = text[n:]
		r.next += n
		if r.next == r.limit {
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

// bytes returns a copy of the contents, oldest first. Its first character may have lost its start.
func (r *ring) bytes() []byte { return slices.Concat(r.data[r.next:], r.data[:r.next]) }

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
