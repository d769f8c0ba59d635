package locate

import (
	"cmp"
	"slices"
	"strings"
)

// maxVisibleBytes bounds the work for a caller that passes more than a screen.
const maxVisibleBytes = 512 << 10

// Findings is output that may name locations. It shares nothing with its Scanner.
type Findings struct {
	builds       int // the restarts before the visible text
	patterns     []Pattern
	passages     []passage // in no order, and possibly overlapping
	anyKept      bool
	visible      string
	firstVisible int64 // the number of visible's first line
}

// passage is consecutive lines of output.
type passage struct {
	first int64
	text  string
}

// gap stands for lines that were not kept. No displayed line can hold it.
const gap = "\x00"

// Empty reports whether Locate would surely find nothing.
func (f Findings) Empty() bool {
	if f.anyKept {
		return false
	}
	var buffer []byte
	for line := range strings.SplitSeq(f.visible, "\n") {
		buffer = append(buffer[:0], clip(line, maxLineBytes)...)
		if indexedStarts().classify(buffer).format != nil || matchesAny(f.patterns, buffer) {
			return false
		}
	}
	return true
}

// lines puts the passages back in order, with a gap wherever lines are missing.
func (f Findings) lines() []string {
	visible := passage{first: f.firstVisible, text: f.visible[max(0, len(f.visible)-maxVisibleBytes):]}
	passages := append(slices.Clone(f.passages), visible)
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(a.first, b.first) })

	var lines []string
	next := int64(1)
	for _, p := range passages {
		if p.first > next {
			lines = append(lines, gap)
			next = p.first
		}
		number := p.first
		for line := range strings.Lines(p.text) {
			if number == next {
				lines = append(lines, clip(strings.TrimSuffix(line, "\n"), maxLineBytes))
				next++
			}
			number++
		}
	}
	return lines
}

// Build counts how often the command has cleared the screen or started a new build.
func (f Findings) Build() int {
	builds := f.builds
	for line := range strings.SplitSeq(f.visible, "\n") {
		if indexedStarts().classify([]byte(line)).format == &restart {
			builds++
		}
	}
	return builds
}
