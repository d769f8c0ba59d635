package digest

import (
	"strings"
)

// line is one line of the output, or several in a row that are the same.
type line struct {
	raw    string // without its line feed
	number int
	count  int
	alarm  alarm

	// These are set only for an output that may become a report.
	text          string // as a report shows it
	body          string // the text without a runner's label, and with blanks for tabs
	kind          kind
	place         string // the file and line of a frame
	precedesError bool   // The frame is one of a stack that ends with its error, as Python's do.
	test          string // the test whose result it gives
	title         int    // the index, plus one, of the line that must come before it to make it clear
	owner         *entry // the problem in whose report it stands
}

// end returns the number of the line that follows.
func (l *line) end() int { return l.number + l.count }

// These bound the lines that get a close look, and so the time that an output of any size takes.
const (
	edgeLines   = 3000 // at each end
	middleLines = 6000 // round the alarms between
	linesBefore = 5
	linesAfter  = 30
	maxPerShape = 10 // alarms that differ only in their numbers
)

// readLines returns the lines at both ends of a text and, if asked, those round the alarms between.
func readLines(text string, number int, seeksAlarms bool) []line {
	var kept, recent []line
	var last *line
	wanted := edgeLines
	shapes := map[uint64]int{}
	for raw := range strings.Lines(text) {
		next := line{raw: strings.TrimSuffix(raw, "\n"), number: number, count: 1}
		number++
		if last != nil && last.raw == next.raw {
			last.count++
			continue
		}
		if seeksAlarms {
			next.alarm = alarmOf(next.raw)
		}
		if hasRoomFor(next.alarm, len(kept)) && shapes[shapeOf(next.raw)] < maxPerShape && !isPassing(next.raw) {
			shapes[shapeOf(next.raw)]++
			kept = append(kept, recent[max(0, len(recent)-linesBefore):]...)
			recent = recent[:0]
			wanted = max(wanted, linesAfter)
		}
		if wanted > 0 {
			wanted--
			kept = append(kept, next)
			last = &kept[len(kept)-1]
			continue
		}
		if len(recent) == 2*edgeLines {
			recent = recent[:copy(recent, recent[edgeLines:])]
		}
		recent = append(recent, next)
		last = &recent[len(recent)-1]
	}
	return append(kept, recent[max(0, len(recent)-edgeLines):]...)
}

// hasRoomFor keeps most of the room for sure alarms, since a log may have any number of the others.
func hasRoomFor(a alarm, kept int) bool {
	return a == sure && kept < edgeLines+middleLines || a == faint && kept < edgeLines+middleLines/3
}

// shapeOf hashes a text without its numbers and blanks, so that near-identical lines have one shape. Hexadecimal
// digits that follow a digit are taken for a part of its number.
func shapeOf(text string) uint64 {
	const prime = 1099511628211 // of the hash FNV
	var hash uint64
	inNumber := false
	for i := range len(text) {
		c := text[i]
		inNumber = isDigit(c) || inNumber && (c >= 'a' && c <= 'f' || c == 'x' || c == '-')
		if !inNumber && c != ' ' {
			hash = (hash ^ uint64(c)) * prime
		}
	}
	return hash
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func indentation(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

// isDiff reports whether an output is a patch, whose lines may say anything, and whose command fails as a rule.
func isDiff(text string) bool {
	first, rest, _ := strings.Cut(text, "\n")
	return strings.HasPrefix(first, "diff ") || strings.HasPrefix(first, "--- ") && strings.HasPrefix(rest, "+++ ")
}
