package locate

import "bytes"

// notation is how a position is written.
type notation uint8

const (
	colons      notation = iota // path:3:5
	parentheses                 // path(3,5)
	brackets                    // path:[3,5]
	shellStyle                  // path: line 3, path: 3, path (line 3) and path:builtin:3
)

// position is a path and a line number at the start of a line. Its offsets index that line.
type position struct {
	notation                notation
	pathStart, pathEnd      int
	line, column, endColumn int
	rest                    int // where the text after the numbers starts
}

// find reads a position that is first in the text, or follows a program's name and a colon.
func (p *position) find(text []byte) bool {
	colon := colonAfterPath(text, 0)
	if colon <= 0 {
		return false
	}
	if p.readAt(text, 0, colon) {
		return true
	}
	start := colon + 1
	if next := byteAt(text, start); next == ' ' {
		start++
	} else if !isLetter(text[colon-1]) || !isLetter(next) && (next != '/' || byteAt(text, start+1) == '/') {
		return false
	}
	if bytes.IndexByte(text[:colon], ' ') >= 0 {
		return false
	}
	colon = colonAfterPath(text, start)
	return colon > start && p.readAt(text, start, colon)
}

// colonAfterPath returns the first colon from start on that is not that of "file://" or of a drive, or -1.
func colonAfterPath(text []byte, start int) int {
	switch {
	case hasPrefix(text[start:], "file://"):
		start += len("file://")
		if byteAt(text, start+2) == ':' {
			start += len("/C:")
		}
	case byteAt(text, start+1) == ':' && (byteAt(text, start+2) == '\\' || byteAt(text, start+2) == '/'):
		start += len("C:")
	}
	if i := bytes.IndexByte(text[start:], ':'); i >= 0 {
		return start + i
	}
	return -1
}

// readAt reads the position whose path begins at start, given the first colon after that.
func (p *position) readAt(text []byte, start, colon int) (ok bool) {
	if hasSuffix(text[start:colon], ") ") { // Older versions of MSVC write "a.c(3) : error".
		*p = position{pathStart: start, pathEnd: colon}
		return p.readParentheses(text) && p.line > 0
	}
	if !mayEndPath(text[start:colon]) {
		return false
	}
	*p = position{pathStart: start, pathEnd: colon, rest: colon + 1}
	switch next := byteAt(text, colon+1); {
	case text[colon-1] == ')':
		ok = p.readParentheses(text)
	case isDigit(next):
		ok = p.readColons(text)
	case next == '[':
		p.notation = brackets
		ok = p.numberAfter(text, '[', &p.line) && p.numberAfter(text, ',', &p.column) && byteAt(text, p.rest) == ']'
		p.rest++
	case next == ' ':
		p.notation = shellStyle
		hasLine := p.lineInWords(text, " line ") || p.numberAfter(text, ' ', &p.line)
		ok = hasLine && hasPrefix(text[p.rest:], ": ")
	default: // zsh puts the name of a builtin before the number, as in "a.zsh:cd:3: ".
		p.notation = shellStyle
		for isLetter(byteAt(text, p.rest)) || byteAt(text, p.rest) == '.' {
			p.rest++
		}
		ok = p.numberAfter(text, ':', &p.line) && hasPrefix(text[p.rest:], ": ")
	}
	return ok && p.line > 0
}

// mayEndPath turns away times, dates, IP addresses and JSON keys, but not "a.f90".
func mayEndPath(path []byte) bool {
	end := len(path)
	for end > 0 && isDigit(path[end-1]) {
		end--
	}
	last := byteAt(path, end-1)
	if end < len(path) {
		return isLetter(last) && !isDigit(byteAt(path, end-2))
	}
	return last != '"' && last != ' '
}

// numberAfter advances over a separator and a number, if both are next.
func (p *position) numberAfter(text []byte, separator byte, into *int) bool {
	return byteAt(text, p.rest) == separator && p.numberAt(text, p.rest+1, into)
}

// numberAt advances over the number at start, if there is one.
func (p *position) numberAt(text []byte, start int, into *int) bool {
	const maxDigits = 8 // A longer number is an id or a time, and no line.
	value := 0
	end := start
	for ; end < len(text) && isDigit(text[end]); end++ {
		value = value*10 + int(text[end]-'0')
	}
	if end == start || end-start > maxDigits {
		return false
	}
	*into = value
	p.rest = end
	return true
}

// lineInWords advances over the like of " line 3".
func (p *position) lineInWords(text []byte, words string) bool {
	return hasPrefix(text[p.rest:], words) && p.numberAt(text, p.rest+len(words), &p.line)
}

// readColons reads "3", "3:5" and "3.5", and the ranges "3:5:3:9", "3:5-9" and "3.5-4.2".
// Only a range within one line sets endColumn.
func (p *position) readColons(text []byte) bool {
	p.numberAt(text, p.rest, &p.line)
	if p.numberAfter(text, ':', &p.column) || p.numberAfter(text, '.', &p.column) {
		var endLine, last int
		if p.numberAfter(text, ':', &endLine) && p.numberAfter(text, ':', &last) && endLine == p.line {
			p.endColumn = last + 1
		} else if p.numberAfter(text, '-', &last) && !p.numberAfter(text, '.', &last) {
			p.endColumn = last + 1
		}
	}
	switch byteAt(text, p.rest) {
	case ':':
		return true
	case 0, ' ':
		// With no colon after it, only an extension or a name like Dockerfile tells "a.c:3" from "localhost:80".
		return bytes.IndexByte(text[p.pathStart:p.pathEnd], '.') >= 0 || hasSuffix(text[:p.pathEnd], "file")
	}
	return false
}

// readParentheses reads "path(3,5):", "path(3):" and fish's "path (line 3):".
func (p *position) readParentheses(text []byte) bool {
	colon := p.pathEnd
	open := p.pathStart + bytes.LastIndexByte(text[p.pathStart:colon], '(')
	if open <= p.pathStart {
		return false
	}
	p.notation = parentheses
	p.pathEnd = open
	p.rest = open
	if p.lineInWords(text, "(line ") {
		p.notation = shellStyle
		p.pathEnd = open - 1
	} else if p.numberAfter(text, '(', &p.line) {
		p.numberAfter(text, ',', &p.column)
	}
	closed := byteAt(text, p.rest) == ')' || byteAt(text, p.rest) == ','
	p.rest = colon
	return closed
}

// message is the text after the position and its punctuation.
func (p *position) message(text []byte) []byte {
	start := p.rest
	if byteAt(text, start) == ':' {
		start++
	} else if hasPrefix(text[start:], " - ") {
		start += len(" - ")
	}
	return text[skipBlanks(text, start):]
}

// classify guesses cheaply whether a line with this position is an error, a warning or only looks like one.
func (p *position) classify(text []byte) class {
	path := text[p.pathStart:p.pathEnd]
	message := p.message(text)
	c := class{format: &positioned, rank: lookalikeRank, source: hashName(path)}
	switch {
	case p.rest >= len(text), hasPrefix(message, "+0x"), hasPrefix(message, "fp=0x"): // Go's frames end in addresses.
		c.format = &barePosition
		if bytes.IndexByte(path, '/') >= 0 {
			c.rank = errorRank
		}
	case hasPrefix(message, "0x"), hasSuffix(message, "(file)"), hasSuffix(message, "(test)"), hasSuffix(path, ".ex"),
		hasSuffix(path, ".exs"), hasSuffix(path, ".rb") && hasPrefix(message, "in "):
		c.format = &positionedFrame
		c.rank = errorRank
	case hasPrefix(message, "warning"):
		c.rank = warningRank
	case hasPrefix(message, "note"):
	case hasPrefix(message, "error"), hasPrefix(message, "fatal"), // compilers
		hasPrefix(message, "in "), hasSuffix(message, "Error"), // the frames of Ruby and pytest
		hasPrefix(message, "***"),                                           // make
		p.notation != colons, p.column > 0 && byteAt(text, p.rest+1) == ' ': // forms that logs and grep don't use
		c.rank = errorRank
	}
	return c
}
