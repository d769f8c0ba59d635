package buffer

import (
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Verbatim collects what a program writes to a pipe, where no screen gives a carriage return or a NUL any meaning. It
// leaves out only the last line end, and escape sequences, which could hide a secret from the patterns that mask it.
type Verbatim struct {
	decoder io.WriteCloser // It replaces bad UTF-8, on which the parser would swallow what follows.
	parser  *ansi.Parser
	pending []byte // the text that has been parsed and not yet kept
	kept    map[int]*excerpt
}

// NewVerbatim returns a collector that keeps an excerpt for each of the limits.
func NewVerbatim(limits ...int) *Verbatim {
	v := &Verbatim{parser: new(ansi.Parser), kept: map[int]*excerpt{}}
	for _, limit := range limits {
		v.kept[limit] = new(newExcerpt(limit))
	}
	v.parser.SetParamsSize(maxParams)
	v.parser.SetDataSize(1)
	v.parser.SetHandler(ansi.Handler{
		Print:   func(char rune) { v.pending = utf8.AppendRune(v.pending, char) },
		Execute: func(b byte) { v.pending = utf8.AppendRune(v.pending, rune(b)) },
	})
	v.decoder = transform.NewWriter(writerFunc(v.parse), unicode.UTF8.NewDecoder())
	return v
}

// Write takes more output. Any chunking gives the same result.
func (v *Verbatim) Write(p []byte) {
	_, _ = v.decoder.Write(p) // Neither the decoder nor parse ever fails.
}

// Close ends a character that the output has left unfinished.
func (v *Verbatim) Close() { v.decoder.Close() }

// Text is [Capture.Text] for one of the limits.
func (v *Verbatim) Text(limit int) (text string, omitted int64) { return v.kept[limit].text() }

func (v *Verbatim) parse(p []byte) {
	for _, b := range p {
		v.parser.Advance(b)
	}
	text := bytes.TrimSuffix(v.pending, []byte("\n"))
	for _, kept := range v.kept {
		kept.write(text)
	}
	v.pending = append(v.pending[:0], v.pending[len(text):]...)
}

type writerFunc func(p []byte)

func (write writerFunc) Write(p []byte) (int, error) {
	write(p)
	return len(p), nil
}
