package digest

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	reportLineBytes = 500 // of one line in a report
	noteBytes       = 40  // is about what a note takes
	// quietLines is how many lines of mere noise a report may drop without a note.
	quietLines = 15
)

// page writes some of an output's lines, with notes for the others.
type page struct {
	lines     []line
	isReport  bool // Lines are tidied, and notes say what they stand for.
	lineBytes int
}

// fit writes as many lines as there is room for. They get it in the given order.
func (p page) fit(order []int, maxBytes int) string {
	count := largest(len(order), func(count int) bool { return len(p.write(order[:count], maxBytes)) <= maxBytes })
	return start(p.write(order[:count], maxBytes), maxBytes)
}

// largest returns the highest count up to a limit that fits, or else 0.
func largest(limit int, fits func(count int) bool) int {
	if fits(limit) {
		return limit
	}
	return max(0, sort.Search(limit, func(count int) bool { return !fits(count) })-1)
}

// write stops as soon as it has more than maxBytes.
func (p page) write(chosen []int, maxBytes int) string {
	isShown := make([]bool, len(p.lines))
	for _, i := range chosen {
		for ; i >= 0 && !isShown[i]; i = p.lines[i].title - 1 {
			isShown[i] = true
		}
	}
	var text strings.Builder
	next, number := 0, p.lines[0].number // the first line that is not accounted for
	for i := 0; i < len(p.lines) && text.Len() <= maxBytes; i++ {
		if l := &p.lines[i]; isShown[i] {
			text.WriteString(p.note(p.lines[next:i], number, l.number-1))
			text.WriteString(p.show(l))
			next, number = i+1, l.end()
		}
	}
	text.WriteString(p.note(p.lines[next:], number, p.lines[len(p.lines)-1].end()-1))
	return text.String()
}

// show returns a line with its repeats.
func (p page) show(l *line) string {
	text := l.raw
	if p.isReport {
		text = l.text
	}
	text = cut(text, p.lineBytes) + "\n"
	if (l.count-1)*len(text) <= noteBytes {
		return strings.Repeat(text, l.count)
	}
	return fmt.Sprintf("%s[%s: the same again]\n", text, span(l.number+1, l.end()-1))
}

// note stands for the lines with the numbers from first to last, of which those given have had a close look.
func (p page) note(lines []line, first, last int) string {
	if first > last {
		return ""
	}
	counts := map[kind]int{}
	known := 0
	for i := range lines {
		counts[lines[i].kind] += lines[i].count
		known += lines[i].count
	}
	if !p.isReport || known <= last-first {
		return fmt.Sprintf("[%s left out]\n", span(first, last))
	}
	others := counts[unknown] + counts[frame] + counts[total]
	if others == 0 && known <= quietLines {
		return ""
	}
	what := counted(counts[passing], "passing test")
	if counts[library] > known/4 {
		what = join(what, counted(counts[library], "library line"))
	}
	if counts[said] > 0 && known > quietLines {
		what = join(what, "the problems in full")
	}
	if others < known {
		what = join(what, counted(others, "other line"))
	}
	if what == "" {
		return fmt.Sprintf("[%s left out]\n", span(first, last))
	}
	return fmt.Sprintf("[%s left out: %s]\n", span(first, last), what)
}

func span(first, last int) string {
	if first == last {
		return fmt.Sprint("line ", first)
	}
	return fmt.Sprintf("lines %d-%d", first, last)
}

// counted is empty for none.
func counted(count int, noun string) string {
	switch count {
	case 0:
		return ""
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// join lists the texts that are not empty.
func join(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), ", ")
}

// cut takes the middle out of a text that is much longer than maxBytes.
func cut(text string, maxBytes int) string {
	if maxBytes = max(maxBytes, 0); len(text) <= maxBytes+noteBytes {
		return text
	}
	head := start(text, maxBytes*2/3)
	from := len(text) - maxBytes/3
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return fmt.Sprintf("%s[… %d bytes left out …]%s", head, from-len(head), text[from:])
}

// start returns at most the first maxBytes of a text, in whole characters.
func start(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	end := max(maxBytes, 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}
