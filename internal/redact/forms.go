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
	// reachBelow is for a form of several lines. It takes in a Kubernetes secret with a chain of certificates.
	reachBelow = 32 << 10
)

// findListedForms marks the secrets that the table's forms find.
func (s *scan) findListedForms() {
	searchGates(loadTable().forms, s.text, func(f *form, keyword, line span) int {
		switch {
		case f.flags != nil:
			return s.markArguments(f, keyword.end)
		case f.multiline:
			return s.markMatches(f, f.pattern(), span{line.start, min(len(s.text), line.end+reachBelow)})
		}
		return s.markMatches(f, f.pattern(), line)
	})
}

// searchGates calls visit for each form in each line that holds one of its keywords. visit returns how far it
// has read, and is not called for the same form before there.
func searchGates(gates *dictionary[[]gate], text string, visit func(f *form, keyword, line span) int) {
	lower := lowerASCII(text)
	done := map[*form]int{}
	var line span
	served := 0 // keywords before this share the line
	gates.search(lower, func(keyword span, opened []gate) {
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
			if g.flags == nil {
				done[g.form] = served
			}
			holds := func(needle string) bool { return strings.Contains(line.of(lower), needle) }
			if g.needles == nil || slices.ContainsFunc(g.needles, holds) {
				done[g.form] = max(done[g.form], visit(g.form, keyword, line))
			}
		}
	})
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
		s.markValue(value, j.stated)
	}
}
