package hook

import (
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// cutMarker matches what the agents put where they have left output out: "... [812 characters truncated] ..." from
// Claude Code, and "…812 tokens truncated…" or "... 812 bytes omitted ..." from Codex.
var cutMarker = lazy.Regexp(`(?:\.\.\. \[?|…)\d+ (?:characters|chars|lines|tokens|bytes) ` +
	`(?:truncated|omitted)(?:\]? \.\.\.|…)`)

// withoutHalfLines drops the lines on both sides of each cut. Half a path may name another file, and half a secret
// is not recognised.
func withoutHalfLines(output string) (_ string, wasCut bool) {
	if !strings.Contains(output, " truncated") && !strings.Contains(output, " omitted") { // The pattern is slow.
		return output, false
	}
	markers := cutMarker().FindAllString(output, -1)
	pieces := cutMarker().Split(output, -1)
	for i, marker := range markers {
		pieces[i] = wholeLines(strings.TrimRight(pieces[i], "\n")) + "\n" + marker + "\n\n"
		_, pieces[i+1], _ = strings.Cut(strings.TrimLeft(pieces[i+1], "\n"), "\n")
	}
	return strings.Join(pieces, ""), len(markers) > 0
}

// wholeLines drops what follows the last line end.
func wholeLines(text string) string { return text[:strings.LastIndexByte(text, '\n')+1] }
