package redact

import "strings"

const (
	// minLiteralLen is the least length that can be told from the abbreviations and numbers in any output.
	minLiteralLen = 4
	// minWordLen keeps a short value from masking every word that holds it, and a short word from being learnt.
	minWordLen = 6
	// maxWordLen is longer than nearly any name of a project, and shorter than most passphrases.
	maxWordLen = 16
	// maxLiteralLen bounds the cost of a comparison. A longer value is known by its lines and by its start.
	maxLiteralLen = 4096
)

// scope says where a known value is masked.
type scope int

const (
	// nowhere is for `postgres` or `8080`, whose masking would spoil more than it hides.
	nowhere scope = iota
	// asWord is for `shopapp` or `x7Kq`, which is masked where it is a word of its own and names no file.
	asWord
	// outsideDisk is for `shop2024`, which is masked within words too, unless they name a file.
	outsideDisk
	// everywhere is for a value that looks generated.
	everywhere
	// asBase64 is for a value's spelling in base64, which is masked with all the base64 around it.
	asBase64
)

func scopeOf(value string) scope {
	switch {
	case len(value) < minLiteralLen, isOrdinary(value), inList(value, nonValues), !some(value, isAlnumOrWide):
		return nowhere
	case len(value) < minWordLen:
		if isShortPassword(value) {
			return asWord
		}
		return nowhere
	case looksRandom(value):
		return everywhere
	case len(value) <= maxWordLen && (isPlainWord(value) || all(value, isDigit)):
		return asWord
	}
	return outsideDisk
}

// literals is a set of known values, in each of the spellings in which programs print them.
type literals = dictionary[scope]

func newLiterals(values []string) *literals {
	scopes := map[string]scope{}
	for _, value := range values {
		value = strings.TrimSpace(value)
		// A terminal changes line ends, and a window cuts between lines.
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if line != value && isOpaque(line) {
				scopes[line] = everywhere
			}
		}
		addSpellings(scopes, value[:min(len(value), maxLiteralLen)])
	}
	return newDictionary(scopes)
}

func addSpellings(scopes map[string]scope, value string) {
	valueScope := scopeOf(value)
	if valueScope == nowhere || scopes[value] == valueScope {
		return
	}
	scopes[value] = valueScope
	for _, spelling := range escapedSpellings(value) {
		scopes[spelling] = valueScope
	}
	for _, spelling := range base64Spellings(value) {
		scopes[spelling] = asBase64
	}
}

// findLiterals marks the known values, as far as each one reaches.
func (s *scan) findLiterals(known *literals, paths *pathChecker) {
	if len(known.words) == 0 {
		return
	}
	encodedEnd := 0
	known.search(s.text, func(place span, valueScope scope) {
		switch {
		case valueScope == asBase64:
			if place.end > encodedEnd {
				place = base64Around(s.text, place)
				encodedEnd = place.end
				s.markValue(place, shown)
			}
		case valueScope == everywhere, isUsedAsSecret(s.text, place):
			s.markValue(place, shown)
		case valueScope == asWord && !standsAlone(s.text, place):
		case !paths.isInPath(s.text, place):
			s.markValue(place, shown)
		}
	})
	s.findShortened(known)
}

// findShortened marks what is left of a known value whose middle or end was cut, as in pytest's 'plum7tr...4valley'.
func (s *scan) findShortened(known *literals) {
	const (
		minHeadLen    = 3  // pytest keeps at least so many.
		minShownLen   = 10 // This is more than the prefix that all the tokens of a service share.
		maxCandidates = 32 // This bounds the work when many values start alike.
	)
	isShown := func(c byte) bool { return c > ' ' && !isQuote(c) && c != '=' }
	for _, ellipsis := range []string{"...", "…"} {
		s.each(ellipsis, func(at int) int {
			start := skipBack(s.text, at, isShown)
			if at-start < minHeadLen {
				return at
			}
			after := at + len(ellipsis)
			tail := s.text[after:skip(cutAfter(s.text, after), after, isShown)]
			for _, value := range known.startingWith(s.text[start:at], maxCandidates) {
				end := after + longestCommonEdge(value, tail)
				shown := s.text[start:at] + s.text[after:end]
				isTelling := end-after >= minHeadLen || len(shown) >= minShownLen && looksChosen(shown)
				if isTelling && known.values[value] >= outsideDisk {
					s.mark(start, end)
				}
			}
			return after + len(tail)
		})
	}
}

// longestCommonEdge returns the length of the longest end of value that text starts with.
func longestCommonEdge(value, text string) int {
	length := len(text)
	for !strings.HasSuffix(value, text[:length]) {
		length--
	}
	return length
}
