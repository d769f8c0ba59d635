package redact

import (
	"regexp"
	"slices"
	"strings"
)

// A pattern sees this much on either side of its keyword, which keeps the time linear on very long lines.
const (
	bytesBefore = 1 << 10
	bytesAfter  = 4 << 10
	// bytesFromKeyword is for a form that starts at its keyword. It takes in a sentence and a value.
	bytesFromKeyword = 400
	// bytesBelow is for a form of several lines. It takes in a Kubernetes secret with a chain of certificates.
	bytesBelow = 32 << 10
)

// findListedForms marks the secrets that the table's forms find.
func (s *scan) findListedForms() {
	searchTriggers(loadTable().forms, s.text, func(f *form, keyword, line span) int {
		switch {
		case f.flags != nil:
			return s.markArguments(f, keyword)
		case f.labels != "":
			return s.markNearby(f, keyword, line)
		case f.anchored && isParserToken(s.text, keyword):
			return keyword.end
		case f.anchored:
			return s.markMatches(f, f.pattern(), span{keyword.start, min(len(s.text), keyword.end+bytesFromKeyword)})
		case f.multiline:
			return s.markMatches(f, f.pattern(), span{line.start, min(len(s.text), line.end+bytesBelow)})
		}
		return s.markMatches(f, f.pattern(), line)
	})
}

// isParserToken is true for the keyword in "unexpected token" and the like.
func isParserToken(text string, keyword span) bool {
	return strings.HasPrefix(keyword.of(text), "token") && inList(wordBefore(text, keyword.start), plainTokenKinds)
}

// searchTriggers calls visit for each form in each line that holds one of its keywords. visit returns how far it
// has read, and is not called for the same form before there.
func searchTriggers(triggers *dictionary[[]trigger], text string, visit func(f *form, keyword, line span) int) {
	lower := lowerASCII(text)
	done := map[*form]int{}
	var line span
	lineKnownUntil := 0 // A keyword before this offset is in the same line as the last.
	triggers.search(lower, func(keyword span, found []trigger) {
		if isInFileName(text, keyword) {
			return
		}
		for _, g := range found {
			if !g.withinWords && isAlnum(text[keyword.start]) && !startsName(text, keyword.start) {
				continue
			}
			if keyword.start >= lineKnownUntil {
				line = lineAround(text, keyword.start)
				lineKnownUntil = min(line.end, keyword.start+bytesAfter/2)
			}
			if keyword.start < done[g.form] {
				continue
			}
			holds := func(needle string) bool { return strings.Contains(line.of(lower), needle) }
			applies := g.alsoInLine == nil || slices.ContainsFunc(g.alsoInLine, holds)
			readsWholeLine := g.pattern != nil && !g.anchored
			if !applies || readsWholeLine { // Another keyword in this line would change nothing.
				done[g.form] = lineKnownUntil
			}
			if applies {
				done[g.form] = max(done[g.form], visit(g.form, keyword, line))
			}
		}
	})
}

// isInFileName is true for the keywords in auth/ and token.go, which compilers print on every line.
func isInFileName(text string, keyword span) bool {
	if !isAlnum(text[keyword.end-1]) {
		return false
	}
	end := skip(cutAfter(text, keyword.end), keyword.end, isWord)
	extension := skip(cutAfter(text, end), min(len(text), end+1), isAlnum)
	return byteAt(text, end) == '/' || byteAt(text, end) == '.' && inList(text[end+1:extension], fileExtensions)
}

// startsName reports whether a program's name, or a word of a longer name, can start here.
func startsName(text string, at int) bool {
	return !isAlnum(byteAt(text, at-1)) || byteAt(text, at-2) == '\\'
}

// lineAround returns the line at a place, with the lines that backslashes join to it.
func lineAround(text string, at int) span {
	isBreak := func(i int) bool {
		isJoined := strings.HasSuffix(text[:i], `\`) || strings.HasSuffix(text[:i], "\\\r")
		return isLineEnd(text[i]) && !isJoined
	}
	line := span{at, at}
	for line.start > max(0, at-bytesBefore) && (text[line.start-1] > '\r' || !isBreak(line.start-1)) {
		line.start--
	}
	for line.end < min(len(text), at+bytesAfter) && (text[line.end] > '\r' || !isBreak(line.end)) {
		line.end++
	}
	return line
}

// markNearby judges each word near a keyword, and returns how far it has read.
func (s *scan) markNearby(f *form, keyword, line span) int {
	const maxDistance = 80 // This is about a sentence, or the rest of a command.
	isPart := func(c byte) bool { return c > ' ' && !isQuote(c) && !oneOf(c, `,;:=()[]{}<>|\`) }
	at := skipBack(s.text, keyword.start, isPart)
	after := skip(cutAfter(s.text, at), at, isPart)
	if byteAt(s.text, at-1) == ':' && byteAt(s.text, after) == ':' { // It is part of a name, as in arn:…:secret:name.
		return at
	}
	label := ""
	for at < min(line.end, keyword.end+maxDistance) {
		end := skip(s.text, at, isPart)
		if end == at {
			at++
			continue
		}
		word := strings.TrimRight(s.text[at:end], ".")
		if at >= keyword.end && f.judge.accepts(word) && !endsInLabel(label, f.labels) {
			s.markJudged(f.judge, certain, span{at, skipPadding(s.text, at+len(word))})
		}
		label = s.text[at:end]
		at = end
	}
	return at
}

// endsInLabel reports whether a name's last word is one of the labels, as "id" is in request_id.
func endsInLabel(name, labels string) bool {
	words := splitWords(cutAfter(name, 0))
	return len(words) > 0 && inList(words[len(words)-1], labels)
}

// markMatches marks what a pattern of the form captures in a region, and returns the end of the last match.
func (s *scan) markMatches(f *form, pattern *regexp.Regexp, region span) (end int) {
	names := pattern.SubexpNames()
	for _, match := range pattern.FindAllStringSubmatchIndex(region.of(s.text), -1) {
		level := certain
		for group := 1; group < len(names); group++ {
			if match[2*group] < 0 {
				continue
			}
			captured := span{region.start + match[2*group], region.start + match[2*group+1]}
			switch {
			case names[group] == "name":
				level = secrecyOf(captured.of(s.text))
			case f.rows != nil && pattern != f.rows():
				s.markMatches(f, f.rows(), captured)
			default:
				s.markJudged(f.judge, level, s.capturedValue(captured, region))
			}
		}
		end = region.start + match[1]
	}
	return end
}

// capturedValue takes the quotes off a captured word, and follows one that the end of the region has cut.
func (s *scan) capturedValue(captured, region span) span {
	value, quoted := quotedValue(s.text[:captured.end], captured.start)
	if quoted && value.end < captured.end && strings.Trim(s.text[value.end:captured.end], `\"'`) == "" {
		return value
	}
	if captured.end == region.end {
		captured.end = skip(s.text, captured.end, isTokenChar)
	}
	return captured
}

// markJudged marks a value if it is no placeholder, and both the level of its name and the judge accept it.
func (s *scan) markJudged(j judge, level secrecy, value span) {
	text := value.of(s.text)
	if !isPlaceholder(text) && level.allows(text) && j.accepts(text) {
		s.markValue(value, j.evidence)
	}
}
