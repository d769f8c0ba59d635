// Package digest shortens a long output to what an agent needs of it.
package digest

import (
	"fmt"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// Problem is one that termlsp has parsed from the output. All of its text is redacted already.
type Problem struct {
	File         string // relative
	Line, Column int
	Severity     record.Severity
	Message      string // may have many lines
	Test         string
	Heading      string
}

// Output is what a command has printed.
type Output struct {
	Text      string // exact and redacted, as the terminal shows it
	FirstLine int    // the number of Text's first line within the whole output, from 1
	Problems  []Problem
	Failed    bool // the command has exited with a failure
}

// Make returns what an agent is shown of an output, in at most about maxBytes, and whether that is the whole text.
func Make(output Output, maxBytes int) (text string, isWhole bool) {
	if len(output.Text) <= maxBytes {
		return output.Text, true
	}
	head, tail := output.Text[:maxBytes/2], output.Text[len(output.Text)-maxBytes/2:]
	first := output.FirstLine + strings.Count(head, "\n")
	last := output.FirstLine + strings.Count(output.Text, "\n") - strings.Count(tail, "\n")
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[lines %d-%d left out]\n%s", head, first, last, tail), ""), false
}
