package history

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/record"
)

// lazily compiles a pattern on first use.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// fleeting matches what differs between two runs that fail alike: temporary names, hashes,
// times, pids and counts.
var fleeting = lazily(`/(?:tmp|var/folders)/[^\s:'"]+|\b(?:0x)?[0-9a-f]{7,}\b|\d+(?:\.\d+)?(?: ?[mµn]?s\b)?`)

// errorOf is the end of the output, where the error is.
func errorOf(c record.Command) string {
	const mostLines, mostBytes = 20, 2048
	text := strings.TrimSpace(c.Output)
	lines := strings.Split(text[max(0, len(text)-mostBytes):], "\n")
	if len(text) > mostBytes && len(lines) > 1 {
		lines = lines[1:]
	}
	return strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
}

// signature is the same for two failures of one line with one exit code and one error.
func signature(failed record.Command) int64 {
	text := errorOf(failed)
	if len(failed.Cwd) > 1 {
		text = strings.ReplaceAll(text, failed.Cwd, ".")
	}
	words := strings.Fields(fleeting().ReplaceAllString(text, "0"))
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %q", *failed.ExitCode, strings.TrimSpace(failed.Line), strings.Join(words, " ")))
	return int64(binary.BigEndian.Uint64(sum[:]))
}
