package prompt

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/files"
)

// These keep the excerpts small enough for a small model's window.
const (
	maxSources   = 5
	contextLines = 4 // before and after the line of a location
	maxLineBytes = 200
)

// Sources shows the lines around the first few locations. It skips a location whose line is already shown.
func Sources(locations []record.Location, cwd string, redact func(string) string) string {
	var text strings.Builder
	var shown []record.Location
	for _, location := range locations {
		if len(shown) == maxSources {
			break
		}
		isShown := slices.ContainsFunc(shown, func(earlier record.Location) bool {
			distance := max(earlier.Line-location.Line, location.Line-earlier.Line)
			return earlier.Path == location.Path && distance <= contextLines
		})
		if isShown {
			continue
		}
		lines, ok := excerpt(files.Text(location.Path), location.Line, redact)
		if !ok {
			continue
		}
		name := nameFrom(cwd, location.Path)
		fence := fenceFor(lines)
		fmt.Fprintf(&text, "\n## Source of %q, line %d\n%s\n%s%s\n", redact(name), location.Line, fence, lines, fence)
		shown = append(shown, location)
	}
	return text.String()
}

// nameFrom spells a file as seen from a directory.
func nameFrom(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// excerpt numbers the lines around one line of a source, and marks that one. It fails if the source is too short.
func excerpt(source string, marked int, redact func(string) string) (text string, ok bool) {
	first := max(1, marked-contextLines)
	lines := releasedLines(source, first, marked+contextLines, redact)
	var out strings.Builder
	for i, line := range lines {
		marker := " "
		if first+i == marked {
			marker = ">"
		}
		fmt.Fprintf(&out, "%s%4d | %s\n", marker, first+i, strings.ToValidUTF8(line[:min(len(line), maxLineBytes)], ""))
	}
	return out.String(), first+len(lines) > marked
}

// Mask is what stands for a secret.
const Mask = "[REDACTED]"

// releasedLines returns those of the lines from first to last that a source has, masked.
func releasedLines(source string, first, last int, redact func(string) string) (released []string) {
	lines := strings.Split(source, "\n")
	// One line of a secret such as a private key looks harmless alone. So the whole source is redacted,
	// and a line is shown only in a form that is still to be found in the result.
	clean := redact(source)
	for number := max(1, first); number <= min(len(lines), last); number++ {
		line := strings.TrimRight(lines[number-1], "\r")
		if !strings.Contains(clean, line) {
			line = redact(line)
		}
		if !strings.Contains(clean, line) {
			line = Mask
		}
		released = append(released, line)
	}
	return released
}

// wholeSections drops sections from the end until the rest fits, so that no fence is left open.
func wholeSections(text string, budget clip.Budget) string {
	for text != "" && budget.Clip(text) != text {
		text = text[:max(0, strings.LastIndex(text, "\n## "))]
	}
	return text
}
