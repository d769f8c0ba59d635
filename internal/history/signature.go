package history

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// volatileText matches what differs between two runs that fail alike: temporary names, hashes,
// times, pids and counts.
var volatileText = lazy.Regexp(`/(?:tmp|var/folders)/[^\s:'"]+|\b(?:0x)?[0-9a-f]{7,}\b|\d+(?:\.\d+)?(?: ?[mµn]?s\b)?`)

// errorOf returns the end of the output, where the error is.
func errorOf(c record.Command) string {
	const maxLines = 20
	const maxBytes = 2048
	text := strings.TrimSpace(c.Output)
	lines := strings.Split(text[max(0, len(text)-maxBytes):], "\n")
	if len(text) > maxBytes && len(lines) > 1 {
		lines = lines[1:] // The first may have lost its start.
	}
	return strings.Join(lines[max(0, len(lines)-maxLines):], "\n")
}

// signature is the same for two failures of one line with one exit code and one error. It is
// stored, so a change to it needs a migration.
func signature(failed record.Command) int64 {
	text := errorOf(failed)
	if len(failed.Cwd) > 1 {
		text = strings.ReplaceAll(text, failed.Cwd, ".")
	}
	words := strings.Fields(volatileText().ReplaceAllString(text, "0"))
	key := fmt.Appendf(nil, "%d %q %q", *failed.ExitCode, strings.TrimSpace(failed.Line), strings.Join(words, " "))
	sum := sha256.Sum256(key)
	return int64(binary.BigEndian.Uint64(sum[:]))
}
