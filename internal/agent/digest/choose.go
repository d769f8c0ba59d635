package digest

import (
	"cmp"
	"slices"
)

// This file puts lines in the order in which they get room. A line is named by its index.

const (
	// otherBytes is the room for unknown lines that do not sound like errors, once the errors are known.
	otherBytes = 1200
	lastLines  = 3  // are taken for the summary
	maxTotals  = 5  // from the end
	maxContext = 12 // lines after an error
)

// rank returns the lines that a report needs, and then those that it may as well have.
func rank(lines []line) (needed, others []int) {
	others = distinct(lines, func(l *line) bool { return l.kind == frame || l.kind == unknown && l.alarm != sure }, 2)
	var totals []int
	for i := len(lines) - 1; i >= 0 && len(totals) < maxTotals; i-- {
		if lines[i].kind == total {
			totals = append(totals, i)
		}
	}
	var ending []int
	for i := len(lines) - 1; i >= max(0, len(lines)-lastLines); i-- {
		if lines[i].kind == unknown {
			ending = append(ending, i)
		}
	}
	// What stands near a failure or an end is likelier to explain it.
	distance := distances(lines)
	slices.SortStableFunc(others, func(a, b int) int {
		return cmp.Or(cmp.Compare(lines[b].alarm, lines[a].alarm), cmp.Compare(distance[a], distance[b]))
	})
	return slices.Concat(totals, ending, errorsWithContext(lines)), others
}

// distinct returns the lines that pass a test, without repeats. Of those with one shape it takes the first few and the
// last, and each shape's first comes before any second.
func distinct(lines []line, passes func(*line) bool, perShape int) []int {
	rounds := make([][]int, perShape+1)
	isSeen := map[string]bool{}
	counts := map[uint64]int{}
	lastOf := map[uint64]int{}
	for i := range lines {
		l := &lines[i]
		if !passes(l) || isSeen[l.body] {
			continue
		}
		isSeen[l.body] = true
		shape := shapeOf(l.body)
		if round := counts[shape]; round < perShape {
			rounds[round] = append(rounds[round], i)
		} else {
			lastOf[shape] = i
		}
		counts[shape]++
	}
	for _, i := range lastOf {
		rounds[perShape] = append(rounds[perShape], i)
	}
	slices.Sort(rounds[perShape])
	return slices.Concat(rounds...)
}

// errorsWithContext returns the errors that no problem says, and then the lines round them, nearest first.
func errorsWithContext(lines []line) []int {
	errors := distinct(lines, func(l *line) bool { return l.kind == unknown && l.alarm == sure }, maxPerShape)
	var rounds [maxContext][]int
	for _, at := range errors {
		if lines[at].owner != nil {
			continue
		}
		for round, i := range contextOf(lines, at) {
			rounds[round] = append(rounds[round], i)
		}
	}
	return append(errors, slices.Concat(rounds[:]...)...)
}

// contextOf returns the lines that go on with an error: those of its paragraph, and any indented ones after that.
func contextOf(lines []line, at int) (context []int) {
	isNewParagraph := false
	shapes := map[uint64]int{}
	for i := at + 1; i < min(len(lines), at+linesAfter) && len(context) < maxContext; i++ {
		l := &lines[i]
		switch {
		case l.kind == filler:
			isNewParagraph = true
			continue
		case l.kind == library:
			continue
		case l.owner != nil || l.number != lines[i-1].end() || l.kind == unknown && l.alarm == sure,
			isNewParagraph && indentation(l.body) == 0,
			l.test != "",
			l.kind != unknown && l.kind != frame && l.kind != source && l.kind != said:
			return context
		}
		const maxAlike = 3
		if shapes[shapeOf(l.body)]++; shapes[shapeOf(l.body)] <= maxAlike {
			context = append(context, i)
		}
	}
	return context
}

// distances returns how far each line is from the nearest error, problem or end of the output.
func distances(lines []line) []int {
	distance := make([]int, len(lines))
	for i := 1; i < len(lines)-1; i++ {
		if lines[i].kind != said && (lines[i].kind != unknown || lines[i].alarm != sure) {
			distance[i] = distance[i-1] + 1
		}
	}
	for i := len(lines) - 2; i >= 0; i-- {
		distance[i] = min(distance[i], distance[i+1]+1)
	}
	return distance
}

// upTo returns the first of some lines that have at most maxBytes together.
func upTo(lines []line, order []int, maxBytes int) []int {
	isCounted := map[int]bool{}
	for count, i := range order {
		if !isCounted[i] {
			isCounted[i] = true
			maxBytes -= min(len(lines[i].text), reportLineBytes) + 1
		}
		if maxBytes < 0 {
			return order[:count]
		}
	}
	return order
}

// fromBothEnds returns the lines from the two ends inwards, so that each end has about as many bytes.
func (p page) fromBothEnds() (order []int) {
	balance := 0
	for first, last := 0, len(p.lines)-1; first <= last; {
		if balance <= 0 {
			order = append(order, first)
			balance += min(len(p.lines[first].raw), p.lineBytes) + 1
			first++
		} else {
			order = append(order, last)
			balance -= min(len(p.lines[last].raw), p.lineBytes) + 1
			last--
		}
	}
	return order
}
