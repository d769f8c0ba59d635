package redact

import "strings"

const (
	// shortestLiteral is the least that can be told from the abbreviations and numbers in any output.
	shortestLiteral = 4
	// shortestWord keeps a short value from masking every word that holds it, and a short word from being learnt.
	shortestWord = 6
	// longestWord is longer than nearly any name of a project, and shorter than most passphrases.
	longestWord = 16
	// longestLiteral bounds the cost of a comparison. A longer value is known by its lines and by its start.
	longestLiteral = 4096
)

// reach says where a known value is masked.
type reach int

const (
	nowhere     reach = iota // `postgres`, `8080`: masking it would spoil more than it hides
	asWord                   // `shopapp`, `x7Kq`: as a word of its own that is not on the disk
	outsideDisk              // `shop2024`: also within words, unless they are on the disk
	everywhere               // what looks generated
	asBase64                 // part of the base64 of a value: with the rest of that base64
)

func reachOf(value string) reach {
	switch {
	case len(value) < shortestLiteral, isOrdinary(value), listed(value, nonValues), !some(value, isAlnumOrWide):
		return nowhere
	case len(value) < shortestWord:
		if isShortPassword(value) {
			return asWord
		}
		return nowhere
	case looksRandom(value):
		return everywhere
	case len(value) <= longestWord && (isPlainWord(value) || all(value, isDigit)):
		return asWord
	}
	return outsideDisk
}

// literals is a set of known values, in each of the spellings in which programs print them.
type literals = dictionary[reach]

func newLiterals(values []string) *literals {
	reaches := map[string]reach{}
	for _, value := range values {
		value = strings.TrimSpace(value)
		// A terminal changes line ends, and a window cuts between lines.
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if line != value && isOpaque(line) {
				reaches[line] = everywhere
			}
		}
		addSpellings(reaches, value[:min(len(value), longestLiteral)])
	}
	return newDictionary(reaches)
}

func addSpellings(reaches map[string]reach, value string) {
	valueReach := reachOf(value)
	if valueReach == nowhere || reaches[value] == valueReach {
		return
	}
	reaches[value] = valueReach
	for _, spelling := range escapedSpellings(value) {
		reaches[spelling] = valueReach
	}
	for _, spelling := range base64Spellings(value) {
		reaches[spelling] = asBase64
	}
}

// findLiterals marks the known values, as far as each one reaches.
func (s *scan) findLiterals(known *literals, disk *disk) {
	if len(known.words) == 0 {
		return
	}
	encodedEnd := 0
	known.search(s.text, func(place span, valueReach reach) {
		switch {
		case valueReach == asBase64:
			if place.end > encodedEnd {
				place = base64Around(s.text, place)
				encodedEnd = place.end
				s.markValue(place, shown)
			}
		case valueReach == everywhere, isUsedAsSecret(s.text, place):
			s.markValue(place, shown)
		case valueReach == asWord && !standsAlone(s.text, place):
		case !disk.holds(s.text, place):
			s.markValue(place, shown)
		}
	})
	s.findShortened(known)
}

// findShortened marks what is left of a known value whose middle or end was cut, as in pytest's 'plum7tr...4valley'.
func (s *scan) findShortened(known *literals) {
	const (
		shortestHead  = 3  // as many as pytest keeps at the least
		shortestShown = 10 // more than the prefix that all the tokens of a service share
		maxCandidates = 32
	)
	isShown := func(c byte) bool { return c > ' ' && !isQuote(c) && c != '=' }
	for _, ellipsis := range []string{"...", "…"} {
		s.each(ellipsis, func(at int) int {
			start := skipBack(s.text, at, isShown)
			if at-start < shortestHead {
				return at
			}
			after := at + len(ellipsis)
			tail := s.text[after:skip(nearby(s.text, after), after, isShown)]
			for _, value := range known.startingWith(s.text[start:at], maxCandidates) {
				end := after + longestCommonEdge(value, tail)
				shown := s.text[start:at] + s.text[after:end]
				isTelling := end-after >= shortestHead || len(shown) >= shortestShown && looksChosen(shown)
				if isTelling && known.meanings[value] >= outsideDisk {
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
