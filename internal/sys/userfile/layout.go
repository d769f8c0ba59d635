package userfile

import "strings"

// ByteOrderMark starts a file that some editors on Windows have saved.
const ByteOrderMark = "\ufeff"

// WithLineEnds gives an addition the line ends that most of a text has.
func WithLineEnds(text, addition string) string {
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		return strings.ReplaceAll(addition, "\n", "\r\n")
	}
	return addition
}

// IndentAt returns the blanks that start the line which holds an offset.
func IndentAt(text string, at int) string {
	line := text[strings.LastIndexByte(text[:at], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Separator returns the line ends to add so that one empty line follows a text.
func Separator(text string) string {
	text = strings.ReplaceAll(text, "\r", "")
	switch {
	case text == "" || strings.HasSuffix(text, "\n\n"):
		return ""
	case strings.HasSuffix(text, "\n"):
		return "\n"
	}
	return "\n\n"
}

// CutParagraph removes whole lines, and the empty line that parted them from the text before, or else from the rest.
func CutParagraph(text string, start, end int) string {
	before, after := text[:start], text[end:]
	for _, lineEnd := range []string{"\r\n", "\n"} {
		if strings.HasSuffix(before, "\n"+lineEnd) {
			return strings.TrimSuffix(before, lineEnd) + after
		}
		if before == "" && strings.HasPrefix(after, lineEnd) {
			return strings.TrimPrefix(after, lineEnd)
		}
	}
	return before + after
}
