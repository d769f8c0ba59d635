package redact

import "strings"

const (
	// These are the widths at which PEM and PGP, and OpenSSH, break the base64 of a key.
	pemWidth     = 64
	openSSHWidth = 70
	// minKeyLines tells a block from a digest that happens to be as long as one line.
	minKeyLines = 2
	// maxLinePrefixLen leaves room for a log's time, level and name before each line.
	maxLinePrefixLen = 100
)

// findKeyMiddles marks full lines of a key whose BEGIN and END lines have both been cut off.
// Those of a certificate look the same, so they stay only if one of its own edges is in sight.
func (s *scan) findKeyMiddles() {
	// Any line of a key holds one of these probes, so most of the text is never read.
	for probe := 0; probe < len(s.text); probe += pemWidth {
		if !isBase64Digit(s.text[probe]) {
			continue
		}
		block, isKeyLine := keyLineAt(s.text, probe)
		if !isKeyLine {
			continue
		}
		lines := []span{block}
		for next, ok := keyLineBelow(s.text, block); ok; next, ok = keyLineBelow(s.text, next) {
			lines = append(lines, next)
		}
		block.end = lines[len(lines)-1].end
		probe = block.end
		if len(lines) >= minKeyLines && !hasArmour(s.text, block) {
			s.markValue(withCutLines(s.text, block), shown)
		}
	}
}

// keyLineAt returns the run of base64 around a place, and whether it could be a full line of a key.
func keyLineAt(text string, at int) (line span, ok bool) {
	line = span{skipBack(text, at, isBase64Digit), skip(cutAfter(text, at), at, isBase64Digit)}
	width := line.end - line.start
	before := byteAt(text, line.start-1)
	isOneWider := width == pemWidth+1 || width == openSSHWidth+1
	// The extra character may be the n of an escaped line break, or the + of a diff.
	if isOneWider && (before == '\\' || text[line.start] == '+') {
		line.start++
		width--
	}
	if width != pemWidth && width != openSSHWidth {
		return line, false
	}
	isDigest := oneOf(before, "-_.=") && isAlnum(byteAt(text, line.start-2)) // An example is sha384-….
	run := line.of(text)
	isMixed := some(run, isUpper) && some(run, isLower)
	return line, isMixed && !isDigest && !isPath(run) && looksRandom(run)
}

// keyLineBelow returns the run of the same width that ends the next line.
func keyLineBelow(text string, above span) (line span, ok bool) {
	width := above.end - above.start
	start := skipBreaks(cutAfter(text, above.end), above.end)
	end := skip(text[:min(len(text), start+maxLinePrefixLen+width)], start, inLine)
	if start == above.end || end-start < width || !strings.ContainsAny(text[above.end:start], "\n\\") {
		return span{}, false
	}
	line, ok = keyLineAt(text, end-1)
	return line, ok && line.end-line.start == width
}

// hasArmour reports whether a BEGIN line is just above a block, or an END line just below it. Then it is public,
// or findKeyBlocks has dealt with it.
func hasArmour(text string, block span) bool {
	const maxDistance = 2 * maxLookahead // PGP's headers, or a line that does not look random, may stand between.
	above := text[max(0, block.start-maxDistance):block.start]
	below := text[block.end:min(len(text), block.end+maxDistance)]
	above = above[strings.LastIndex(above, "\n$ ")+1:]
	below, _, _ = strings.Cut(below, "\n$ ")
	below, _, _ = strings.Cut(below, "-BEGIN ")
	return strings.LastIndex(above, "-BEGIN ") > strings.LastIndex(above, "-END ") || strings.Contains(below, "-END ")
}

// withCutLines widens a block by the line on either side, if that is what a cut left of a line of the key.
func withCutLines(text string, block span) span {
	isRest := func(line string) bool { return all(line, isBase64) && some(line, isUpper) && countBreaks(line) > 1 }
	above := skipBack(text, block.start, isSpace)
	start := skipBack(text, above, isBase64)
	if isLineEnd(byteAt(text, start-1)) && isRest(text[start:above]) {
		block.start = start
	}
	below := skip(cutAfter(text, block.end), block.end, isSpace)
	end := lineEnd(cutAfter(text, below), below)
	if isRest(text[below:end]) {
		block.end = end
	}
	return block
}
