package record

import (
	"slices"
	"strings"
)

// Edit is a way to mend a problem in the source. Its changes are applied together, or not at all.
type Edit struct {
	Title   string
	Changes []Change
}

// SaysTheSame reports whether two edits would do the same, even if their lines have moved.
func (e Edit) SaysTheSame(other Edit) bool {
	return slices.EqualFunc(e.Changes, other.Changes, func(a, b Change) bool {
		a.Line = b.Line
		return a == b
	})
}

// Change puts a text in the place of a span, which may be empty.
type Change struct {
	Place
	NewText string `json:",omitempty"` // with the file's own line ends
	// TakesLineEnd says that the span goes on to the start of the next line.
	TakesLineEnd bool `json:",omitempty"`
	// Copies is what CopiesIn gave when the change was made. One more shows that it has been applied.
	Copies int `json:",omitempty"`
}

// CopiesIn counts the lines of a file that equal the first which the change adds. It is 0 if it adds no whole line.
func (c Change) CopiesIn(lines []string) (count int) {
	if c.End > 0 || !strings.HasSuffix(c.NewText, "\n") {
		return 0
	}
	added, _, _ := strings.Cut(strings.TrimSpace(c.NewText), "\n")
	for _, line := range lines {
		if strings.TrimSpace(line) == strings.TrimSpace(added) {
			count++
		}
	}
	return count
}
