package prompt

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/files"
)

const (
	maxSources = 5
	around     = 4
	maxShown   = 200 // bytes of one line
)

// Sources shows the lines round the first few locations. Each file goes through redact whole,
// so that a secret of several lines is seen for what it is.
func Sources(locations []record.Location, cwd string, redact func(string) string) string {
	var text strings.Builder
	shown := map[string][]int{}
	count := 0
next:
	for _, location := range locations {
		for _, line := range shown[location.Path] {
			if line-around <= location.Line && location.Line <= line+around {
				continue next
			}
		}
		source := files.Text(location.Path)
		lines := strings.Split(source, "\n")
		if count == maxSources || location.Line > len(lines) {
			continue
		}
		first, last := max(1, location.Line-around), min(len(lines), location.Line+around)
		clean := redact(source)
		var excerpt strings.Builder
		for number := first; number <= last; number++ {
			line := strings.TrimRight(lines[number-1], "\r")
			if !strings.Contains(clean, line) {
				if line = redact(line); !strings.Contains(clean, line) {
					line = "[REDACTED]"
				}
			}
			marker := map[bool]string{true: ">", false: " "}[number == location.Line]
			fmt.Fprintf(&excerpt, "%s%4d | %s\n", marker, number, strings.ToValidUTF8(line[:min(len(line), maxShown)], ""))
		}
		name := location.Path
		if relative, err := filepath.Rel(cwd, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
		fence := fenceFor(excerpt.String())
		fmt.Fprintf(&text, "\n## Source of %q, line %d\n%s\n%s%s\n", redact(name), location.Line, fence, excerpt.String(), fence)
		shown[location.Path], count = append(shown[location.Path], location.Line), count+1
	}
	return text.String()
}

// wholeSections drops sections from the end until the rest fits, so that no fence is left open.
func wholeSections(text string, budget clip.Budget) string {
	for text != "" && budget.Clip(text) != text {
		text = text[:max(0, strings.LastIndex(text, "\n## "))]
	}
	return text
}
