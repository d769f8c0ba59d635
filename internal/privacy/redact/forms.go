package redact

import (
	"regexp"
	"slices"
	"strings"
)

// A pattern sees this much on either side of its keyword, which keeps the time linear on very long lines.
const (
	reachBefore = 1 << 10
	reachAfter  = 4 << 10
	// reachFrom is for a form that starts at its keyword. It takes in a sentence and a value.
	reachFrom = 400
	// reachBelow is for a form of several lines. It takes in a Kubernetes secret with a chain of certificates.
	reachBelow = 32 << 10
)

// findListedForms marks the secrets that the table's forms find.
func (s *scan) findListedForms() {
	searchGates(loadTable().forms, s.text, func(f *form, keyword, line span) int {
		switch {
		case f.flags != nil:
			return s.markArguments(f, keyword)
		case f.labels != "":
			return s.markNearby(f, keyword, line)
		case f.anchored && isParserToken(s.text, keyword):
			return keyword.end
		case f.anchored:
			return s.markMatches(f, f.pattern(), span{keyword.start, min(len(s.text), keyword.end+reachFrom)})
		case f.multiline:
			return s.markMatches(f, f.pattern(), span{line.start, min(len(s.text), line.end+reachBelow)})
		}
		return s.markMatches(f, f.pattern(), line)
	})
}

// isParserToken is true for the keyword in "unexpected token" and the like.
func isParserToken(text string, keyword span) bool {
	return strings.HasPrefix(keyword.of(text), "token") && listed(wordBefore(text, keyword.start), plainTokenKinds)
}

// searchGates calls visit for each form in each line that holds one of its keywords. visit returns how far it
// has read, and is not called for the same form before there.
func searchGates(gates *dictionary[[]gate], text string, visit func(f *form, keyword, line span) int) {
	lower := lowerASCII(text)
	done := map[*form]int{}
	var line span
	served := 0 // keywords before this share the line
	gates.search(lower, func(keyword span, opened []gate) {
		if isInFileName(text, keyword) {
			return
		}
		for _, g := range opened {
			if !g.withinWords && isAlnum(text[keyword.start]) && !startsName(text, keyword.start) {
				continue
			}
			if keyword.start >= served {
				line = lineAround(text, keyword.start)
				served = min(line.end, keyword.start+reachAfter/2)
			}
			if keyword.start < done[g.form] {
				continue
			}
			holds := func(needle string) bool { return strings.Contains(line.of(lower), needle) }
			isOpen := g.needles == nil || slices.ContainsFunc(g.needles, holds)
			if !isOpen || g.pattern != nil && !g.anchored { // Another keyword in this line would change nothing.
				done[g.form] = served
			}
			if isOpen {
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
	end := skip(nearby(text, keyword.end), keyword.end, isWord)
	extension := skip(nearby(text, end), min(len(text), end+1), isAlnum)
	return byteAt(text, end) == '/' || byteAt(text, end) == '.' && listed(text[end+1:extension], fileExtensions)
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
	for line.start > max(0, at-reachBefore) && (text[line.start-1] > '\r' || !isBreak(line.start-1)) {
		line.start--
	}
	for line.end < min(len(text), at+reachAfter) && (text[line.end] > '\r' || !isBreak(line.end)) {
		line.end++
	}
	return line
}

// markNearby judges each word near a keyword, and returns how far it has read.
func (s *scan) markNearby(f *form, keyword, line span) int {
	const sight = 80 // about a sentence, or the rest of a command
	isPart := func(c byte) bool { return c > ' ' && !isQuote(c) && !among(c, `,;:=()[]{}<>|\`) }
	at := skipBack(s.text, keyword.start, isPart)
	after := skip(nearby(s.text, at), at, isPart)
	if byteAt(s.text, at-1) == ':' && byteAt(s.text, after) == ':' { // arn:…:secret:name
		return at
	}
	label := ""
	for at < min(line.end, keyword.end+sight) {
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

func endsInLabel(name, labels string) bool {
	words := splitWords(nearby(name, 0))
	return len(words) > 0 && listed(words[len(words)-1], labels)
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

func (s *scan) markJudged(j judge, level secrecy, value span) {
	text := value.of(s.text)
	if !isPlaceholder(text) && level.allows(text) && j.accepts(text) {
		s.markValue(value, j.evidence)
	}
}
