package buffer

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/acarl005/stripansi"
)

// unknownToStripansi matches the sequences of which stripansi would leave debris, or eat a letter.
var unknownToStripansi = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\x1b(?:[\\]P^_X][^\x07\x1b\n]*\x07?|\\[[0-?]*[:<=> ][0-?]*[ -/]*[@-~]|[78=>\\\\])")
})

// Plain cleans a whole string that is no PTY stream, such as a selection or a model's reply.
// Escape sequences and control characters go; line feeds and tabs stay.
func Plain(text string) string {
	if strings.ContainsRune(text, esc) {
		text = stripansi.Strip(unknownToStripansi().ReplaceAllString(text, ""))
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
