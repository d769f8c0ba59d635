package locate

import (
	"cmp"
	"slices"
	"strings"
)

// This file makes a finding's message. Its first line is enough for a list, and the failure's block follows.

// These bound the block.
const (
	maxDetailLines = 30
	maxDetailBytes = 2000
	maxGistBytes   = 80 // of each value that is repeated in the first line
)

var (
	// drawing is a line of nothing but carets, rulers or the sides of a box.
	drawing = &expression{source: `^[\s^~─━│╭╮╰╯┬·⎯╷╵]*$|^[-=_*]{8,}$`}
	// filler is a line that helps only at a prompt.
	filler = &expression{source: `^(?:Use -v+ to |stacktrace:$|FAIL$|stack backtrace:|note: run with |Failure/Error:|` +
		`\^[-~^ ]|exit status \d+$|\(compared using |Omitting \d+ identical|\.\.\.Full output truncated|` +
		`[\w./-]+\.\w+:\d+$)`}
)

// isSource reports whether the line at an offset quotes the source, or underlines such a quote.
func (p *parser) isSource(offset int) bool {
	text := p.trimmed(offset)
	isDiff := strings.HasPrefix(text, "+ ") || strings.HasPrefix(text, "- ")
	isUnderlined := !isDiff && underline.matches(p.line(offset+1))
	return text != "" && (isUnderlined || gutterRow.matches(text) || drawing.matches(text))
}

// block returns the lines from one offset up to another, without quoted source.
func (p *parser) block(from, to int) (lines []string) {
	for i := from; i < to && len(lines) <= maxDetailLines; i++ {
		if p.line(i) == gap {
			return append(lines, "…")
		}
		if p.trimmed(i) == "+ expected - actual" && slices.Contains(lines, "+ actual - expected") {
			break // mocha repeats Node's diff, the other way round.
		}
		if !p.isSource(i) && !filler.matches(p.trimmed(i)) {
			lines = append(lines, p.line(i))
		}
	}
	return lines
}

// endOfIndented returns the offset after the lines, from an offset on, that are indented by more than margin.
// Blank lines count if more such lines follow. It stops at a line that is a report of its own.
func (p *parser) endOfIndented(from, margin int) int {
	end := from
	for i := from; i < from+2*maxDetailLines; i++ {
		if p.line(i) == "" {
			continue
		}
		if p.line(i) == gap || indentation(p.line(i)) <= margin || p.startsWithPosition(i) {
			break
		}
		end = i + 1
	}
	return end
}

func (p *parser) startsWithPosition(offset int) bool {
	at := new(position)
	text := p.trimmed(offset)
	return at.find([]byte(text)) && !strings.Contains(text[:at.pathEnd], " ")
}

// endOfParagraph returns the offset of the first line, from an offset on, that is blank or a report of its own.
func (p *parser) endOfParagraph(from int) int {
	end := from
	for end < from+maxDetailLines && p.line(end) != "" && !p.isReport(end) {
		end++
	}
	return end
}

// setBlock takes the first line with text as the message, and the others as details.
func (f *finding) setBlock(lines []string) {
	first := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first >= 0 {
		f.message = strings.TrimSpace(lines[first])
		f.details = lines[first+1:]
	}
}

// text returns the whole message. source is the lines round the marked one, which some tools quote with no sign
// that they do, or with only a number.
func (f *finding) text(source []string) string {
	details := tidy(slices.DeleteFunc(slices.Clone(f.details), func(line string) bool {
		unnumbered := strings.TrimLeft(line, " 0123456789:")
		isQuoted := func(sourceLine string) bool { return withoutSpace(sourceLine) == withoutSpace(unnumbered) }
		// A line of a diff may well equal a line of the test.
		mayBeSource := f.test == "" || isDigit(strings.TrimSpace(line + ".")[0])
		return unnumbered != "" && mayBeSource && slices.ContainsFunc(source, isQuoted)
	}))
	first := cmp.Or(f.message, "error")
	if f.kind == "" || f.test != "" || f.stack {
		first = withGist(first, details, f.test != "")
	}
	if len(details) > 0 && strings.HasSuffix(first, " "+strings.TrimSpace(details[0])) && len(details) == 1 {
		details = nil
	}
	if f.test != "" {
		first = f.test + ": " + first
	}
	return strings.Join(append([]string{first}, details...), "\n")
}

// tidy takes off the margin that all lines share, and spare blank lines. It bounds what is left.
func tidy(lines []string) (tidied []string) {
	margin := maxLineBytes
	for _, line := range lines {
		if strings.TrimSpace(line) != "" && line != "…" {
			margin = min(margin, indentation(line))
		}
	}
	size := 0
	for _, line := range lines {
		line = strings.TrimRight(line[min(margin, indentation(line)):], " ")
		if line == "" && (len(tidied) == 0 || tidied[len(tidied)-1] == "") {
			continue
		}
		if len(tidied) == maxDetailLines || size+len(line) > maxDetailBytes {
			return append(tidied, "…")
		}
		size += len(line)
		tidied = append(tidied, line)
	}
	for len(tidied) > 0 && tidied[len(tidied)-1] == "" {
		tidied = tidied[:len(tidied)-1]
	}
	return tidied
}

var (
	// vague is a first line that does not say what differed.
	vague = &expression{source: `(?i)^(?:\w*error: )?expect\(|:$|\bfailed(?:$|: )|…|\.\.\.|not equal|mismatch|` +
		`^value of`}
	// comparison is one side of a failed assertion, and difference a line that has both.
	comparison = &expression{source: `(?i)^(?:expected|received|actual|left|right|got|want|which is)\b[\w ]{0,12}: *\S`}
	difference = &expression{source: `^\{.* != |^At index \d+ diff`}
	diffLegend = &expression{source: `^[-+] (?:Expected|Received|actual|expected|Snapshot)\b|^(?:---|\+\+\+) `}
)

// withGist adds to a first line what the details say differed, unless it says that itself.
func withGist(first string, details []string, isTest bool) string {
	lacksGist := strings.HasSuffix(first, ":") || isTest && (vague.matches(first) || comparison.matches(first))
	if len(details) == 0 || !lacksGist {
		return first
	}
	var compared, changed []string
	for _, line := range details {
		line = strings.TrimSpace(line)
		if difference.matches(line) { // It says more than the values, which were cut short.
			class, _, _ := strings.Cut(first, "assert ")
			return strings.TrimSpace(strings.TrimSpace(class) + " " + shorten(line, 2*maxGistBytes))
		}
		line = shorten(strings.Join(strings.Fields(line), " "), maxGistBytes)
		isChange := len(line) > 1 && (line[0] == '-' || line[0] == '+') && !diffLegend.matches(line)
		switch {
		case comparison.matches(line) && len(compared) < 2:
			compared = append(compared, line)
		case isChange && (changed == nil || len(changed) == 1 && changed[0][0] != line[0]):
			changed = append(changed, strings.TrimSuffix(line, ","))
		}
	}
	switch {
	case compared != nil && comparison.matches(first):
		return first + ", " + compared[0]
	case compared != nil:
		return strings.TrimSuffix(first, ":") + " (" + strings.Join(compared, ", ") + ")"
	case changed != nil:
		return strings.TrimSuffix(first, ":") + " (" + strings.Join(changed, ", ") + ")"
	case strings.HasSuffix(first, ":"):
		return first + " " + shorten(strings.TrimSpace(details[0]), 2*maxGistBytes)
	}
	return first
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return clip(text, limit) + "…"
}
