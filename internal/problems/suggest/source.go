package suggest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/record"
)

// Source is a file that changes can be made for.
type Source struct {
	Path    string
	Lines   []string // without their ends
	lineEnd string
}

// NewSource takes a file's text, without any byte order mark.
func NewSource(path, text string) *Source {
	s := &Source{Path: path, Lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), lineEnd: "\n"}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		s.lineEnd = "\r\n"
	}
	return s
}

// line returns a line by its number, from 1.
func (s *Source) line(number int) (text string, exists bool) {
	if s == nil || number < 1 || number > len(s.Lines) {
		return "", false
	}
	return s.Lines[number-1], true
}

// shows reports whether a tool's quote is of a whole line.
func (s *Source) shows(number int, shown string) bool {
	text, exists := s.line(number)
	return exists && Visible(shown) == withoutSpace(text)
}

// replace changes a span of a line that exists.
func (s *Source) replace(number, start, end int, text string) record.Change {
	place := record.Place{Path: s.Path, Line: number, Start: start, End: end, Text: strings.Clone(s.Lines[number-1])}
	return record.Change{Place: place, NewText: strings.Clone(strings.ReplaceAll(text, "\n", s.lineEnd))}
}

// ReplaceLines puts other lines in the place of some, which may be none. first counts from 1.
func (s *Source) ReplaceLines(first, count int, lines []string) (changes []record.Change) {
	text := strings.Join(lines, "\n")
	switch last := len(s.Lines); {
	case count == 0 && len(lines) == 0:
	case count == 0 && first > last:
		changes = append(changes, s.replace(last, len(s.Lines[last-1]), len(s.Lines[last-1]), "\n"+text))
	case count == 0:
		change := s.replace(first, 0, 0, text+"\n")
		change.Copies = change.CopiesIn(s.Lines)
		changes = append(changes, change)
	}
	for number := first; number < first+count; number++ {
		change := s.replace(number, 0, len(s.Lines[number-1]), "")
		if number == first+count-1 && len(lines) > 0 {
			change = s.replace(number, 0, change.End, text)
		} else {
			change.TakesLineEnd = true
		}
		changes = append(changes, change)
	}
	return changes
}

// rewrite makes some lines read as a tool has shown them, and keeps the file's own tabs.
func (s *Source) rewrite(first, count int, shown []string) (changes []record.Change) {
	if first < 1 || first-1+count > len(s.Lines) {
		return nil
	}
	old := s.Lines[first-1 : first-1+count]
	if count == len(shown) {
		for i, line := range old {
			start, end, text := difference(line, shown[i])
			if isShownOtherwise(line[start:end]) {
				return nil
			}
			if line[start:end] != text {
				changes = append(changes, s.replace(first+i, start, end, text))
			}
		}
		return changes
	}
	if slices.ContainsFunc(old, func(line string) bool { return isShownOtherwise(strings.TrimSpace(line)) }) {
		return nil
	}
	lines := slices.Clone(shown)
	if slices.ContainsFunc(s.Lines, func(line string) bool { return strings.HasPrefix(line, "\t") }) {
		for i, line := range lines {
			lines[i] = withTabs(line)
		}
	}
	for len(old) > 0 && len(lines) > 0 && old[len(old)-1] == lines[len(lines)-1] {
		old = old[:len(old)-1]
		lines = lines[:len(lines)-1]
	}
	for len(old) > 0 && len(lines) > 0 && old[0] == lines[0] {
		old = old[1:]
		lines = lines[1:]
		first++
	}
	return s.ReplaceLines(first, len(old), lines)
}

// isShownOtherwise reports whether a text has characters that would be lost if it were copied from a screen.
func isShownOtherwise(text string) bool {
	return strings.ContainsFunc(text, func(char rune) bool { return !unicode.IsPrint(char) })
}

// withTabs undoes what rustc does to an indentation.
func withTabs(line string) string {
	const tab = "    "
	text := strings.TrimLeft(line, " ")
	return strings.ReplaceAll(line[:len(line)-len(text)], tab, "\t") + text
}

// difference returns the span of a line that differs from what a tool has shown, and the text that belongs there.
func difference(line, shown string) (start, end int, text string) {
	line = strings.TrimRight(line, " \t")
	start, from := commonStart([]byte(line), []byte(shown))
	lineTail, shownTail := commonStart(reversed(line[start:]), reversed(shown[from:]))
	end, to := len(line)-lineTail, len(shown)-shownTail
	// Whole words read better in a title, and no character is cut in two.
	for start > 0 && isInWord(line[start-1]) && (startsWord(line[start:end]) || startsWord(shown[from:to])) {
		start--
		from--
	}
	for end < len(line) && isInWord(line[end]) && (endsWord(line[start:end]) || endsWord(shown[from:to])) {
		end++
		to++
	}
	return start, end, shown[from:to]
}

// commonStart returns how many bytes of each text are the same, where blanks may stand for the line's tabs.
func commonStart(line, shown []byte) (inLine, inShown int) {
	for inLine < len(line) && inShown < len(shown) {
		switch blanks := leadingBlanks(line[inLine:]); {
		case slices.Contains(line[inLine:inLine+blanks], '\t') && shown[inShown] == ' ':
			inLine += blanks
			inShown += leadingBlanks(shown[inShown:])
		case line[inLine] == shown[inShown]:
			inLine++
			inShown++
		default:
			return inLine, inShown
		}
	}
	return inLine, inShown
}

func leadingBlanks(text []byte) (count int) {
	for count < len(text) && (text[count] == ' ' || text[count] == '\t') {
		count++
	}
	return count
}

func reversed(text string) []byte {
	bytes := []byte(text)
	slices.Reverse(bytes)
	return bytes
}

// isInWord takes every byte of a character beyond ASCII for a letter's.
func isInWord(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
}

func startsWord(text string) bool { return text != "" && isInWord(text[0]) }
func endsWord(text string) bool   { return text != "" && isInWord(text[len(text)-1]) }

// editOf returns no edit if there are no changes. advice is the title of one that is too large to describe.
func editOf(advice string, changes ...record.Change) []record.Edit {
	if len(changes) == 0 {
		return nil
	}
	title := advice
	if len(changes) == 1 {
		title = cmp.Or(describe(changes[0]), advice)
	}
	return []record.Edit{{Title: strings.Clone(title), Changes: changes}}
}

func describe(change record.Change) string {
	const maxBytes = 72
	old := strings.TrimSpace(change.Text[change.Start:change.End])
	text := strings.TrimSpace(change.NewText)
	switch {
	case len(old)+len(text) > maxBytes || strings.Contains(text, "\n") || old == text:
		return ""
	case strings.HasSuffix(change.NewText, "\n"):
		return "Add `" + text + "`"
	case old == "":
		return "Insert `" + text + "`"
	case text == "":
		return "Remove `" + old + "`"
	}
	return "Change `" + old + "` to `" + text + "`"
}
