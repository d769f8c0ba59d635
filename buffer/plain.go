package buffer

import (
	"strings"
	"unicode"

	"github.com/acarl005/stripansi"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// unknownToStripansi matches the sequences of which stripansi would leave debris, or eat a letter.
var unknownToStripansi = lazy.Regexp(
	"\x1b(?:[\\]P^_X][^\x07\x1b\n]*\x07?|\\[[0-?]*[:<=> ][0-?]*[ -/]*[@-~]|[78=>\\\\])")

// Plain removes escape sequences and control characters, but not line feeds or tabs. It is for text that does
// not come from a PTY, such as a selection or a model's reply.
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
