package locate

import (
	"cmp"
	"slices"
	"strings"
)

// maxVisibleBytes bounds the work for a caller that passes more than a screen.
const maxVisibleBytes = 512 << 10

// Findings is output that may name locations. It shares nothing with its Scanner that can change.
type Findings struct {
	patterns []Pattern
	earlier  []excerpt // the last few builds that are over
	current  excerpt
}

// excerpt is what was kept of one build.
type excerpt struct {
	number    int       // how often the command had cleared the screen or started a new build
	announced bool      // It began with a watcher's banner.
	lossy     bool      // There was no room for some of its errors.
	first     int64     // the number of its first line
	passages  []passage // in no order, and possibly overlapping
}

// passage is consecutive lines of output.
type passage struct {
	first int64
	text  string
}

// build is an excerpt with its lines in order.
type build struct {
	excerpt
	patterns []Pattern
	lines    []string
	numbers  []int64 // of each line in the whole output
}

// gap stands for lines that were not kept. No displayed line can hold it.
const gap = "\x00"

// writtenGap is a gap in a text that people may read.
const writtenGap = "[… lines with no errors are left out]"

// builds returns at least one. The text that was still visible may hold more restarts.
func (f Findings) builds() (builds []build) {
	for _, e := range append(slices.Clone(f.earlier), f.current) {
		b := build{excerpt: e, patterns: f.patterns}
		for number, line := range e.lines {
			if line != gap && indexedStarts().classify([]byte(line)).format == &restart {
				builds = append(builds, b)
				b = build{excerpt: excerpt{number: b.number + 1, announced: true}, patterns: f.patterns}
				continue
			}
			if line == writtenGap {
				line = gap
			}
			b.lines = append(b.lines, line)
			b.numbers = append(b.numbers, number)
		}
		builds = append(builds, b)
	}
	return builds
}

// lines yields the lines in order, with a gap wherever some are missing.
func (e excerpt) lines(yield func(number int64, line string) bool) {
	passages := slices.Clone(e.passages)
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(a.first, b.first) })
	next := e.first
	for _, p := range passages {
		if p.first > next && !yield(next, gap) {
			return
		}
		next = max(next, p.first)
		number := p.first
		for line := range strings.Lines(p.text) {
			if number == next {
				if !yield(number, clip(strings.TrimSuffix(line, "\n"), maxLineBytes)) {
					return
				}
				next++
			}
			number++
		}
	}
}
