package buffer

type writer interface{ write(text []byte) }

// joiner joins rows into lines. It holds back spaces and line ends until text follows them, so that
// the result never ends in any, and blank lines at the end cannot push text out of a ring.
type joiner struct{ newlines, spaces int }

// These let a joiner write what it held back without allocating.
var (
	someNewlines = []byte("\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n")
	someSpaces   = []byte("                ")
)

// add writes a row's text to w. If continues is set, the line goes on in the next row.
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
		j.newlines++
		j.spaces = 0
	}
}

// addExact is add for a text that loses nothing but its last line end.
func (j *joiner) addExact(w writer, text []byte, continues bool) {
	if len(text) == 0 && continues {
		return
	}
	w.write(someNewlines[:j.newlines])
	w.write(text)
	j.newlines = 0
	if !continues {
		j.newlines = 1
	}
}
