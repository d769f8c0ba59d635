package agent

import (
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

// Seen remembers the problems that an agent was last told of. It is safe for concurrent use.
type Seen struct {
	mu       sync.Mutex
	askedAt  time.Time
	problems []problems.Diagnostic
}

// Changes are the problems that stand, and those that have gone, as against those that were seen.
type Changes struct {
	New, Old, Fixed []problems.Diagnostic
	Since           time.Time // when those were seen; zero if none had been, so that all are new
}

// sameness is what two reports of one problem share, though an edit has moved it or another run has found it.
type sameness struct {
	path, test, message string
	severity            record.Severity
}

func samenessOf(d problems.Diagnostic) sameness {
	if d.Test != "" { // A test's message may hold a time, or a value that differs in each run.
		return sameness{path: d.Path, test: d.Test}
	}
	return sameness{path: d.Path, message: d.Message, severity: d.Severity}
}

// Replace takes the problems that stand now.
func (s *Seen) Replace(now []problems.Diagnostic) (changes Changes) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changes.Since = s.askedAt
	changes.Old, changes.New = partition(now, s.problems)
	_, changes.Fixed = partition(s.problems, now)
	s.askedAt = time.Now()
	s.problems = now
	return changes
}

// partition tells the problems that have a match among some others from those that have none. Each of the others
// matches only one, and rather one on its own line.
func partition(all, others []problems.Diagnostic) (matched, unmatched []problems.Diagnostic) {
	type place struct {
		sameness
		line int
	}
	counts := map[sameness]int{}
	places := map[place]int{}
	for _, d := range others {
		counts[samenessOf(d)]++
		places[place{samenessOf(d), d.Line}]++
	}
	var moved []problems.Diagnostic
	for _, d := range all {
		if at := (place{samenessOf(d), d.Line}); places[at] > 0 {
			places[at]--
			counts[at.sameness]--
			matched = append(matched, d)
		} else {
			moved = append(moved, d)
		}
	}
	for _, d := range moved {
		if counts[samenessOf(d)] > 0 {
			counts[samenessOf(d)]--
			matched = append(matched, d)
		} else {
			unmatched = append(unmatched, d)
		}
	}
	return matched, unmatched
}
