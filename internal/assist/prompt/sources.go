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
		name := location.Path
		if relative, err := filepath.Rel(cwd, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
		fence := fenceFor(lines)
		fmt.Fprintf(&text, "\n## Source of %q, line %d\n%s\n%s%s\n", redact(name), location.Line, fence, lines, fence)
		shown = append(shown, location)
	}
	return text.String()
}

// excerpt numbers the lines around one line of a source, and marks that one. It fails if the source is too short.
func excerpt(source string, marked int, redact func(string) string) (text string, ok bool) {
	lines := strings.Split(source, "\n")
	if marked > len(lines) {
		return "", false
	}
	// One line of a secret such as a private key looks harmless alone. So the whole source is redacted,
	// and a line is shown only in a form that is still to be found in the result.
	clean := redact(source)
	var out strings.Builder
	for number := max(1, marked-contextLines); number <= min(len(lines), marked+contextLines); number++ {
		line := strings.TrimRight(lines[number-1], "\r")
		if !strings.Contains(clean, line) {
			line = redact(line)
		}
		if !strings.Contains(clean, line) {
			line = "[REDACTED]"
		}
		marker := " "
		if number == marked {
			marker = ">"
		}
		fmt.Fprintf(&out, "%s%4d | %s\n", marker, number, strings.ToValidUTF8(line[:min(len(line), maxLineBytes)], ""))
	}
	return out.String(), true
}

// wholeSections drops sections from the end until the rest fits, so that no fence is left open.
func wholeSections(text string, budget clip.Budget) string {
	for text != "" && budget.Clip(text) != text {
		text = text[:max(0, strings.LastIndex(text, "\n## "))]
	}
	return text
}
