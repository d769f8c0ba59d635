// Package render draws termlsp's own few lines in a terminal: notes, hints and streamed answers.
package render

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/termlsp/termlsp/internal/record"
)

// Screen writes whole lines.
type Screen struct {
	// MidLine says that the cursor is not in the first column, so a line end must come first.
	MidLine bool

	out      io.Writer
	width    int
	lineEnd  string
	coloured bool
}

const (
	// minWidth leaves room for a border and a few words, however narrow the terminal is.
	minWidth = 20
	// eraseLine clears the line that the cursor is on, and goes to its start.
	eraseLine = "\r\x1b[K"
)

// ColourWanted reports whether the environment allows colour on a terminal.
func ColourWanted() bool { return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" }

// New returns a screen of a width. A raw terminal does not add carriage returns itself.
func New(out io.Writer, width int, raw bool) *Screen {
	s := &Screen{out: out, width: max(width, minWidth), lineEnd: "\n", coloured: ColourWanted()}
	if raw {
		s.lineEnd = "\r\n"
	}
	return s
}

// These are SGR parameters.
const (
	bold = "1"
	dim  = "2"
	cyan = "36"
)

func (s *Screen) paint(style, text string) string {
	if !s.coloured || text == "" {
		return text
	}
	return "\x1b[0;" + style + "m" + text + "\x1b[0m"
}

func (s *Screen) write(text string) {
	if s.MidLine {
		text = s.lineEnd + text
		s.MidLine = false
	}
	_, _ = io.WriteString(s.out, text) // If the terminal has gone, nobody is left to tell.
}

// Printable replaces what could move the cursor or hide text.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Note writes a remark of termlsp's.
func (s *Screen) Note(text string) { s.write(s.paint(dim, "termlsp: "+Printable(text)) + s.lineEnd) }

// Command writes one line about an earlier command.
func (s *Screen) Command(command record.Command) {
	var status string
	if command.Failed() {
		status = fmt.Sprint("  exit ", *command.ExitCode)
	}
	const indent = "  "
	line := runewidth.Truncate(Printable(command.Line), s.width-len(indent)-len(status)-1, "…")
	s.write(s.paint(dim, indent+line+status) + s.lineEnd)
}

// Hint writes a fix with the way to take it, and its reason if there is room. The fix is never cut.
func (s *Screen) Hint(fix record.Fix, how string) {
	line := Printable(fix.Title)
	tail := "  " + how
	reason := " · " + Printable(fix.Description)
	isObvious := fix.Description == "" || strings.Contains(fix.Description, " → ")
	if !isObvious && runewidth.StringWidth("fix: "+line+tail+reason) < s.width {
		tail += reason
	}
	s.write(s.paint(dim, "fix: ") + s.paint(cyan, line) + s.paint(dim, tail) + s.lineEnd)
}

// Offer writes what a key or a command would do, after the count of the problems if there are any.
func (s *Screen) Offer(tally, how, what string) {
	if tally != "" {
		tally += " · "
	}
	s.write(s.paint(dim, tally+how+" "+what) + s.lineEnd)
}
