package locate

import (
	"bytes"
	"math"
	"slices"
	"sync"

	"github.com/termlsp/termlsp/internal/problems/verdict"
)

// class is what the scanner needs to know of a line.
type class struct {
	format *format // nil for ordinary text
	rank   rank
	source uint8 // a hash of the file that it names
}

// lineStart is one of the texts that a format's lines start with.
type lineStart struct {
	text   string
	format *format
}

// startIndex holds the starts of all formats by their first byte.
type startIndex struct {
	byFirst [256][]lineStart
	// seconds has a bit for each second byte, modulo 64, that a start with some first byte has. It turns most
	// lines away at once.
	seconds [256]uint64
	// timed has only the restarts, which alone may follow a time of day.
	timed *startIndex
}

var indexedStarts = sync.OnceValue(func() *startIndex {
	index := new(startIndex)
	index.add(restarts, &restart)
	index.timed = new(startIndex)
	index.timed.add(slices.Concat(restarts, timedRestarts), &restart)
	for i := range formats {
		index.add(formats[i].starts, &formats[i])
	}
	for _, f := range lineFormats {
		index.add(f.starts, &prose)
	}
	for _, header := range sectionHeaders {
		if header.isKept {
			index.add(header.clues, &sectionHeader)
		}
	}
	needed, routine := verdict.Starts()
	index.add(needed, &sign)
	index.add(routine, &routineSign)
	return index
})

func (index *startIndex) add(starts []string, f *format) {
	for _, text := range starts {
		index.byFirst[text[0]] = append(index.byFirst[text[0]], lineStart{text: text, format: f})
		if len(text) > 1 {
			index.seconds[text[0]] |= 1 << (text[1] % 64)
		} else {
			index.seconds[text[0]] = math.MaxUint64
		}
	}
}

// find returns the format that has a start of the text, or nil.
func (index *startIndex) find(text []byte) *format {
	if len(text) < 2 || index.seconds[text[0]]&(1<<(text[1]%64)) == 0 {
		return nil
	}
	for _, start := range index.byFirst[text[0]] {
		// Comparing the second byte first saves a call for nearly every candidate.
		if len(start.text) > 1 && start.text[1] != text[1] {
			continue
		}
		if hasPrefix(text, start.text) && start.confirms(text) {
			return start.format
		}
	}
	return nil
}

// confirms looks at the rest of a line whose start alone says too little.
func (s lineStart) confirms(text []byte) bool {
	if s.text == pytestTitleStart {
		return isPytestTitle(text)
	}
	return s.format.contains == "" || bytes.Contains(text, []byte(s.format.contains))
}

// classify finds a line's format. It runs for every line of a flood, so it looks only at the line's two ends
// and its first colons, and never allocates.
func (index *startIndex) classify(line []byte) class {
	const (
		shortestLine       = len("a.c:1")
		shortestAfterDigit = 12 // A shorter line that starts with a digit is a count, as seq prints them.
	)
	if len(line) < shortestLine || len(line) < shortestAfterDigit && isDigit(line[0]) {
		return class{}
	}
	if (line[0] == '[' || isDigit(line[0])) && index.restartsAfterClock(line) {
		return class{format: &restart}
	}
	line = line[decorationWidth(line):]
	text := line[skipBlanks(line, 0):]
	f := index.find(text)
	switch {
	case f == nil || f.weak:
	case f.oneSource:
		return class{format: f, rank: f.rank}
	default:
		return class{format: f, rank: f.rank, source: hashName(text)}
	}
	if p := new(position); p.find(text) {
		return p.classify(text)
	}
	indented := len(text) < len(line)
	switch {
	case len(text) == 0:
		return class{}
	case indented && isListRow(text):
		return class{format: &listRow, rank: rankOfRow(text)}
	case endsInLineNumber(text):
		return class{format: &prose, rank: errorRank, source: hashName(text)}
	case f != nil:
		return class{format: f, rank: f.rank, source: hashName(text)}
	case verdict.HasSignShape(text):
		return classOfSign(text)
	}
	return class{}
}

func classOfSign(text []byte) class {
	switch {
	case hasSuffix(text, " FAILED"):
		return class{format: &sectionHeader, rank: errorRank, source: hashName(text)}
	case isDigit(text[0]) || text[0] == '=':
		return class{format: &sign, rank: verdictRank}
	}
	return class{format: &routineSign, rank: routineRank, source: hashName(text)}
}

// pytestTitleStart is a single underscore, because pytest puts no more than that around a long title.
const pytestTitleStart = "_"

// isPytestTitle is true for "___ test_name ___", and false for the "_ _ _" between two frames.
func isPytestTitle(text []byte) bool {
	return text[len(text)-1] == '_' && !hasPrefix(text, "_ _ ") && bytes.Contains(text, []byte("_ "))
}

// isListRow is true for a text that starts like "3:5 ".
func isListRow(text []byte) bool {
	colon := skipDigits(text, 0)
	if colon == 0 || byteAt(text, colon) != ':' {
		return false
	}
	end := skipDigits(text, colon+1)
	return end > colon+1 && byteAt(text, end) == ' '
}

func rankOfRow(text []byte) rank {
	if bytes.Contains(text, []byte(" error ")) {
		return errorRank
	}
	return warningRank
}

// endsInLineNumber is true for a text that ends like "line 3", "line 3.", "line 3)" or "(3:5)".
func endsInLineNumber(text []byte) bool {
	end := len(text)
	for end > 0 && (text[end-1] == '.' || text[end-1] == ':' || text[end-1] == ')') {
		end--
	}
	start := end
	for start > 0 && isDigit(text[start-1]) {
		start--
	}
	if start == end {
		return false
	}
	if byteAt(text, end) == ')' && byteAt(text, start-1) == ':' {
		for start--; start > 0 && isDigit(text[start-1]); {
			start--
		}
		return hasSuffix(text[:start], " (")
	}
	return hasSuffix(text[:start], "line ")
}

// hashName hashes the start of a name without its digits, so that names such as gen1.c and gen2.c count as one.
func hashName(name []byte) uint8 {
	const maxBytes = 48 // Hashing more would slow a flood down.
	var sum uint8
	for _, b := range name[:min(len(name), maxBytes)] {
		sum += b * (b >> 6) // Digits and most punctuation are below 64, so they add nothing.
	}
	return sum
}
