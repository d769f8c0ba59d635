// Package patch reads the unified diff in a model's reply, and fits it to the files.
//
// Models miscount lines, so a hunk is placed by its text, and its numbers only decide between equal places. Start at
// [Parse], and go on to [Patch.Fit].
package patch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// Patch is the hunks of a diff, in order.
type Patch []Hunk

// Hunk is some lines of one file, with those that are to take their place.
type Hunk struct {
	File  string // as the diff spells it
	Line  int    // where it says that it starts, or 0
	Lines []Line
}

// Line is one of a hunk's. Its sign is ' ', '-' or '+'.
type Line struct {
	Sign byte
	Text string
}

// These keep a patch small enough to be read before it is applied.
const (
	maxFiles        = 5
	maxChangedLines = 200
)

// ErrNone is Parse's error for a reply without a diff.
var ErrNone = errors.New("the reply holds no patch")

var hunkHeader = lazy.Regexp(`^@@(?: -(\d+))?`)

// Parse reads all the hunks in a reply, whatever text or fences are round them.
func Parse(reply string) (Patch, error) {
	var p Patch
	file := ""
	isInHunk := false
	lines := strings.Split(strings.ReplaceAll(reply, "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		switch header := hunkHeader().FindStringSubmatch(line); {
		case strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ "):
			i++
			file = nameIn(lines[i], "b/")
			if nameIn(line, "a/") != file {
				return nil, errors.New("the patch adds, removes or renames a file, and only changes are applied")
			}
			isInHunk = false
		case header != nil && file != "":
			start, _ := strconv.Atoi(header[1]) // It may have none.
			p = append(p, Hunk{File: file, Line: start})
			isInHunk = true
		case !isInHunk, strings.HasPrefix(line, `\`): // That is "\ No newline at end of file".
		case line == "" || strings.ContainsAny(line[:1], " -+"):
			last := &p[len(p)-1]
			last.Lines = append(last.Lines, Line{Sign: (line + " ")[0], Text: line[min(1, len(line)):]})
		default:
			isInHunk = false
		}
	}
	return p.tidied()
}

func nameIn(header, prefix string) string {
	name, _, _ := strings.Cut(header[len("--- "):], "\t")
	return strings.TrimPrefix(strings.Trim(name, ` "`), prefix)
}

// tidied drops the blank lines that only follow a hunk, and the hunks that change nothing. It checks the limits.
func (p Patch) tidied() (tidy Patch, _ error) {
	files := map[string]bool{}
	changed := 0
	for _, h := range p {
		for len(h.Lines) > 0 && h.Lines[len(h.Lines)-1] == (Line{Sign: ' '}) {
			h.Lines = h.Lines[:len(h.Lines)-1]
		}
		if !slices.Equal(h.side('-'), h.side('+')) {
			tidy = append(tidy, h)
			files[h.File] = true
			changed += len(slices.DeleteFunc(slices.Clone(h.Lines), func(line Line) bool { return line.Sign == ' ' }))
		}
	}
	switch {
	case len(tidy) == 0:
		return nil, ErrNone
	case len(files) > maxFiles || changed > maxChangedLines:
		return nil, fmt.Errorf("the patch changes more than %d files or %d lines", maxFiles, maxChangedLines)
	}
	return tidy, nil
}

// side returns the lines before the change, for '-', or those after it.
func (h Hunk) side(sign byte) (lines []string) {
	for _, line := range h.Lines {
		if line.Sign == ' ' || line.Sign == sign {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

// Adds reports whether any new line holds a text.
func (p Patch) Adds(text string) bool {
	return slices.ContainsFunc(p, func(h Hunk) bool {
		addsIt := func(line Line) bool { return line.Sign == '+' && strings.Contains(line.Text, text) }
		return slices.ContainsFunc(h.Lines, addsIt)
	})
}
