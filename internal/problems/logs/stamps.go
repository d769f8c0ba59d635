package logs

import "bytes"

// This file knows what GitHub Actions, GitLab, Jenkins and the like put round a line. It runs for every line of a
// gigabyte, so it uses no pattern, and allocates nothing.

// cleaner follows one log.
type cleaner struct {
	exitCode *int
	plain    []byte // the last line that had colours, without them
}

// outcomes are how a service starts the line that says how a job has ended.
var outcomes = []struct {
	start    string
	exitCode int
}{
	{"Process completed with exit code ", 1}, // GitHub says so only of a failure.
	{"ERROR: Job failed", 1},
	{"Job succeeded", 0},
	{"Finished: FAILURE", 1},
	{"Finished: UNSTABLE", 1},
	{"Finished: SUCCESS", 0},
}

// ownLines are how the lines start that no tool has printed.
var ownLines = []string{"##[endgroup]", "::endgroup::", "[Pipeline] ", "section_start:", "section_end:"}

// startsOwnLine has the first bytes of both tables, which spares most lines a look at them.
var startsOwnLine = func() (table [256]bool) {
	for _, start := range ownLines {
		table[start[0]] = true
	}
	for _, outcome := range outcomes {
		table[outcome.start[0]] = true
	}
	return table
}()

// clean reports false for a line that is the service's own.
func (c *cleaner) clean(line []byte) (text []byte, isOutput bool) {
	line = bytes.TrimRight(line, "\r")
	if bytes.IndexByte(line, escape) >= 0 || bytes.Contains(line, spelledEscape) {
		c.plain = appendPlain(c.plain[:0], line)
		line = bytes.TrimRight(c.plain, "\r")
	}
	line = withoutComposeTime(line[stampWidth(line):])
	if bytes.IndexByte(line, '\r') >= 0 { // A progress bar, or GitLab's section, has been drawn over.
		line = line[bytes.LastIndexByte(line, '\r')+1:]
	}
	if len(line) == 0 || !startsOwnLine[line[0]] {
		return line, true
	}
	for _, start := range ownLines {
		if hasPrefix(line, start) {
			return nil, false
		}
	}
	if hasPrefix(line, "##[") { // ##[error], ##[warning], ##[group] and the like
		line = line[bytes.IndexByte(line, ']')+1:]
	}
	for _, outcome := range outcomes {
		if hasPrefix(line, outcome.start) && (c.exitCode == nil || *c.exitCode == 0) {
			c.exitCode = new(outcome.exitCode)
		}
	}
	return line, true
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && text[0] == prefix[0] && string(text[:len(prefix)]) == prefix
}

const byteOrderMark = "\ufeff"

// stampWidth measures the time before a line, with what a service puts round that.
func stampWidth(line []byte) int {
	if width := timeWidth(line); width > 0 {
		return width
	}
	// gh puts the job and the step first, each with a tab.
	job := bytes.IndexByte(line, '\t') + 1
	if job == 0 {
		return 0
	}
	step := job + bytes.IndexByte(line[job:], '\t') + 1
	if width := timeWidth(line[step:]); step > job && width > 0 {
		return step + width
	}
	return 0
}

// withoutComposeTime takes out the time that docker compose puts after its label. It writes over the line.
func withoutComposeTime(line []byte) []byte {
	const maxLabelBytes = 48
	label := bytes.IndexByte(line[:min(len(line), maxLabelBytes)], '|') + len("| ")
	if label < len("| ") || label > len(line) || !fits(line[label:], "0000-00-00T") {
		return line
	}
	width := timeWidth(line[label:])
	copy(line[width:], line[:label])
	return line[width:]
}

// timeWidth knows "2026-01-05T10:00:00.123Z " and "10:00:00 ", each perhaps in brackets.
func timeWidth(line []byte) int {
	at := 0
	if hasPrefix(line, byteOrderMark) { // Each step's file has one.
		at += len(byteOrderMark)
	}
	isBracketed := hasPrefix(line[at:], "[")
	if isBracketed {
		at++
	}
	hasDate := fits(line[at:], "0000-00-00T") || isBracketed && fits(line[at:], "0000-00-00 ")
	if hasDate {
		at += len("0000-00-00T")
	}
	if !fits(line[at:], "00:00:00") {
		return 0
	}
	for at < len(line) && isInTime[line[at]] {
		at++
	}
	if isBracketed && !hasPrefix(line[at:], "]") {
		return 0
	} else if isBracketed {
		at++
	}
	switch rest := line[at:]; {
	case len(rest) == 0:
		return at
	case rest[0] != ' ':
		return 0
	case hasDate && isGitLabStream(rest):
		return min(len(line), at+len(" 01O "))
	case !hasDate && !isBracketed && hasPrefix(rest, "  "): // Jenkins sets its clock off with two spaces.
		return at + len("  ")
	}
	return at + len(" ")
}

var isInTime = func() (table [256]bool) {
	for _, b := range []byte("0123456789:.,+-Z") {
		table[b] = true
	}
	return table
}()

// isGitLabStream knows " 01O ": the stream's number, O or E for which it is, and a + if the line goes on from the last.
func isGitLabStream(text []byte) bool {
	return (fits(text, " 00O") || fits(text, " 00E")) && (len(text) == len(" 00O") || text[4] == ' ' || text[4] == '+')
}

// fits reports whether a text starts with a shape, in which 0 stands for any digit.
func fits(text []byte, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || text[i]-'0' > 9) {
			return false
		}
	}
	return true
}

const escape = 0x1b

// spelledEscape is how gh prints the start of a colour, so that no log can command its terminal.
var spelledEscape = []byte("^[[")

// indexOfSpelledColour passes over the like of ^[[:space:]] in quoted source. It is -1 if there is none.
func indexOfSpelledColour(line []byte) int {
	for from := 0; ; {
		at := bytes.Index(line[from:], spelledEscape)
		if at < 0 {
			return -1
		}
		at += from
		from = at + len(spelledEscape)
		if rest := bytes.TrimLeft(line[from:], "0123456789;"); hasPrefix(rest, "m") || hasPrefix(rest, "K") {
			return at
		}
	}
}

// jenkinsNote starts the data that Jenkins hides in a line, up to the next escape.
const jenkinsNote = "8mha:"

// appendPlain adds a line without its colours, links and hidden notes. The libraries that do this would take ten
// times as long as all else.
func appendPlain(plain, line []byte) []byte {
	for {
		at := bytes.IndexByte(line, escape)
		width := 1
		if at < 0 {
			at = indexOfSpelledColour(line)
			width = len("^[")
		}
		if at < 0 || at+width == len(line) {
			return append(plain, line...)
		}
		plain = append(plain, line[:at]...)
		kind := line[at+width]
		line = line[at+width+1:]
		end := 0
		switch {
		case kind == ']', kind == '[' && hasPrefix(line, jenkinsNote):
			for end < len(line) && line[end] != escape && line[end] != '\a' {
				end++
			}
			if hasPrefix(line[end:], "\a") {
				end++
			}
		case kind == '[':
			for end < len(line) && line[end] < '@' {
				end++
			}
			end++
		case kind == '(':
			end++
		}
		line = line[min(end, len(line)):]
	}
}
