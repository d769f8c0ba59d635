package locate

import "bytes"

// maxDecorationBytes is how far into a line the end of a label is looked for.
const maxDecorationBytes = 48

// decorationWidth measures the label that a runner puts before each line of the tool it runs.
func decorationWidth(line []byte) int {
	start := line[:min(len(line), maxDecorationBytes)]
	switch first := byteAt(start, 0); {
	case first == '[':
		return bracketWidth(start)
	case first == '#':
		return buildStepWidth(start)
	case first >= 'a' && first <= 'z' || first == '@':
		return serviceWidth(start)
	}
	return 0
}

// bracketWidth knows Maven's "[ERROR] " and concurrently's "[0] ", but not a time in brackets.
func bracketWidth(start []byte) int {
	end := bytes.IndexByte(start, ']')
	if end < len("[0") || isDigit(start[1]) && end > len("[99") {
		return 0
	}
	return throughSpace(start, end+1)
}

// buildStepWidth knows docker build's "#8 0.345 ".
func buildStepWidth(start []byte) int {
	step := skipDigits(start, 1)
	seconds := skipDigits(start, step+1)
	if step == 1 || byteAt(start, step) != ' ' || byteAt(start, seconds) != '.' {
		return 0
	}
	return throughSpace(start, skipDigits(start, seconds+1))
}

// serviceWidth knows docker compose's "web-1  | " and Turborepo's "web:build: ".
func serviceWidth(start []byte) int {
	end := bytes.IndexByte(start, ' ')
	if end < 0 {
		end = len(start)
	}
	if end < len("a-1") {
		return 0
	}
	name := start[:end]
	if bar := skipBlanks(start, end); byteAt(start, bar) == '|' && isDigit(name[end-1]) {
		return throughSpace(start, bar+1)
	}
	endsInTask := name[end-1] == ':' && isLetter(name[end-2])
	if endsInTask && bytes.Count(name, []byte{':'}) == 2 && bytes.IndexByte(name, '.') < 0 {
		return throughSpace(start, end)
	}
	return 0
}

// throughSpace is the width of a label that ends at end, if a space or nothing follows it.
func throughSpace(start []byte, end int) int {
	switch {
	case end == len(start):
		return end
	case byteAt(start, end) == ' ':
		return end + 1
	}
	return 0
}
