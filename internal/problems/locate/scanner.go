package locate

import (
	"bytes"
	"strings"
)

const (
	// maxLineBytes is how much of a line is looked at. A position and its message come at the start.
	maxLineBytes = 2 << 10
	// recentBytes bounds the newest lines, from which a format takes those before its own.
	recentBytes = 16 << 10
	// maxEarlier is how many builds may begin and end between two scans, and still be read.
	maxEarlier = 3
)

// Scanner keeps the lines of one command that may name a location, and their neighbours.
// It is not safe for concurrent use.
type Scanner struct {
	// IgnoresRestarts makes one build of all the lines.
	IgnoresRestarts bool

	patterns []Pattern
	starts   *startIndex

	count       int64  // lines so far, and so the number of the newest
	recent      []byte // the newest lines, each ended by \n
	stores      [rankCount]store
	followUntil int64 // the last line that any store still wants
	version     uint64

	current excerpt // without its passages
	earlier []excerpt
}

// NewScanner makes a Scanner that also looks for the given patterns.
func NewScanner(patterns []Pattern) *Scanner {
	return &Scanner{patterns: patterns, starts: indexedStarts(), current: excerpt{first: 1}}
}

// Line takes a finished line, without escapes or line end. It does not retain the slice.
func (s *Scanner) Line(line []byte) {
	if isGoTestEvent(line) {
		line = goTestOutput(line)
	}
	line = line[:min(len(line), maxLineBytes)]
	c := s.starts.classify(line)
	if c.format == &restart && s.IgnoresRestarts {
		return
	} else if c.format == &restart {
		s.Clear()
		s.count++
		s.current.first++
		s.current.announced = true
		return
	}
	s.count++
	if len(s.recent)+len(line) >= recentBytes {
		s.forgetOlderHalf()
	}
	s.recent = append(append(s.recent, line...), '\n')
	if s.count <= s.followUntil {
		s.follow(s.recent[len(s.recent)-len(line)-1:])
	}

	if len(s.patterns) > 0 {
		if f := formatOfPatterns(s.patterns, line); f != nil {
			s.keep(class{format: f, rank: errorRank, source: c.source})
		}
	}
	if c.format != nil {
		s.keep(c)
	}
}

// Clear says that a new build begins.
func (s *Scanner) Clear() {
	if s.followUntil > 0 {
		s.earlier = append(s.earlier[max(0, len(s.earlier)+1-maxEarlier):], s.excerpt())
		s.stores = [rankCount]store{}
		s.followUntil = 0
	}
	s.recent = s.recent[:0]
	s.version++
	// A watcher may announce a build, and then clear the screen.
	announced := s.current.announced && s.count < s.current.first
	s.current = excerpt{number: s.current.number + 1, first: s.count + 1, announced: announced}
}

// Version changes whenever the kept lines do. While it and the visible text stay the same,
// so do the findings.
func (s *Scanner) Version() uint64 { return s.version }

// Snapshot copies what was kept so far, and adds visible: the text that is still on the screen, and that
// Line has therefore not had yet.
func (s *Scanner) Snapshot(visible string) Findings {
	visible = visible[max(0, len(visible)-maxVisibleBytes):]
	if strings.Contains(visible, goTestAction) {
		visible = goTestOutputs(visible)
	}
	current := s.excerpt()
	current.passages = append(current.passages, passage{first: s.count + 1, text: visible})
	return Findings{patterns: s.patterns, earlier: s.earlier, current: current}
}

// Text returns the kept lines of the last build, for another scanner, which takes the gaps in them for such.
func (s *Scanner) Text() string {
	var text strings.Builder
	for _, line := range s.excerpt().lines {
		if line == gap {
			line = writtenGap
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

func (s *Scanner) excerpt() excerpt {
	e := s.current
	e.lossy = s.stores[errorRank].lossy
	for i := range s.stores {
		e.passages = s.stores[i].appendPassages(e.passages)
	}
	first := s.count + 1 - int64(bytes.Count(s.recent, newline))
	e.passages = append(e.passages, passage{first: first, text: string(s.recent)})
	return e
}

func (s *Scanner) forgetOlderHalf() {
	newer := s.recent[len(s.recent)/2:]
	newer = newer[bytes.IndexByte(newer, '\n')+1:]
	s.recent = s.recent[:copy(s.recent, newer)]
}

// follow adds a line to the stores that still want the lines after one that they kept.
func (s *Scanner) follow(line []byte) {
	for i := range s.stores {
		if store := &s.stores[i]; s.count <= store.followUntil {
			store.add(s.count, 1, line)
		}
	}
	s.version++
}

// keep stores the newest line with the lines before it, and asks for those after it.
func (s *Scanner) keep(c class) {
	store := &s.stores[c.rank]
	segment := store.choose(c.rank, c.source)
	if missing := min(c.format.before+1, s.count-segment.last); missing > 0 {
		text, lines := lastLines(s.recent, missing)
		store.add(s.count+1-lines, lines, text)
	}
	store.followUntil = max(store.followUntil, s.count+c.format.after)
	s.followUntil = max(s.followUntil, store.followUntil)
	s.version++
}

var newline = []byte{'\n'}

// lastLines returns up to limit lines from the end of text.
func lastLines(text []byte, limit int64) (tail []byte, lines int64) {
	start := len(text)
	for ; lines < limit && start > 0; lines++ {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:], lines
}
