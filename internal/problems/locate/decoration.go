package locate

import (
	"bytes"
	"slices"
	"strings"
)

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
	case first == '=':
		return processWidth(start)
	case first == box[0] && hasPrefix(start, box):
		return throughSpace(start, len(box))
	case isDigit(first):
		return buildNodeWidth(start)
	case first >= 'a' && first <= 'z' || first == '@':
		return serviceWidth(start)
	}
	return 0
}

// bracketWidth knows Maven's "[ERROR] " and concurrently's "[0] ", but not a time, a share
// or a padded word in brackets.
func bracketWidth(start []byte) int {
	end := bytes.IndexByte(start, ']')
	if end < len("[0") || isDigit(start[1]) && end > len("[99") || start[1] == ' ' || start[end-1] == '%' {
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
	if width := packageWidth(start, end); width > 0 {
		return width
	}
	endsInTask := name[end-1] == ':' && isLetter(name[end-2])
	if endsInTask && bytes.Count(name, []byte{':'}) == 2 && bytes.IndexByte(name, '.') < 0 {
		return throughSpace(start, end)
	}
	return 0
}

// packageWidth knows pnpm's "packages/web build: ", whose directory ends at the given offset.
func packageWidth(start []byte, directory int) int {
	script := start[min(directory+1, len(start)):]
	switch string(script[:min(len(script), 4)]) {
	case "buil", "test", "lint", "type", "chec", "dev:", "star", "tsc:", "comp":
	default:
		return 0
	}
	end := bytes.IndexByte(script, ' ')
	if end < 0 {
		end = len(script)
	}
	if script[end-1] != ':' || start[directory-1] == ':' {
		return 0
	}
	return throughSpace(start, directory+1+end)
}

// box is the left side of the boxes that Terraform and rich draw.
const box = "│"

// processWidth knows Valgrind's "==1234== ".
func processWidth(start []byte) int {
	end := skipDigits(start, len("=="))
	if end == len("==") || byteAt(start, 1) != '=' || !hasPrefix(start[min(end, len(start)):], "==") {
		return 0
	}
	return throughSpace(start, end+len("=="))
}

// buildNodeWidth knows MSBuild's "1>".
func buildNodeWidth(start []byte) int {
	if end := skipDigits(start, 0); end <= len("99") && byteAt(start, end) == '>' {
		return end + 1
	}
	return 0
}

// streamOf returns the process that a label names, or "" if it names a level, or is no name at all.
func streamOf(label string) string {
	if severityOf(label) != 0 || slices.Contains(harmlessLevels, strings.ToLower(label)) || label == box ||
		strings.HasPrefix(label, "gw") { // pytest's workers print as one.
		return ""
	}
	if strings.HasPrefix(label, "#") {
		step, _, _ := strings.Cut(label, " ")
		return step
	}
	return label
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
