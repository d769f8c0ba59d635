package problems

import "slices"

// gone is the line of a mark whose text has changed.
const gone = -1

// lineDiff tells where the lines of a text are in its next version.
type lineDiff struct {
	before, after  []string
	prefix, suffix int // how many lines at each end are the same
}

func diffLines(before, after []string) lineDiff {
	d := lineDiff{before: before, after: after}
	shorter := min(len(before), len(after))
	for d.prefix < shorter && before[d.prefix] == after[d.prefix] {
		d.prefix++
	}
	for d.prefix+d.suffix < shorter && before[len(before)-1-d.suffix] == after[len(after)-1-d.suffix] {
		d.suffix++
	}
	return d
}

// follow returns a line's new index, or gone if the line has changed or cannot be told from equal lines.
func (d lineDiff) follow(line int) int {
	switch {
	case line < 0 || line >= len(d.before):
		return gone
	case line < d.prefix:
		return line
	case line >= len(d.before)-d.suffix:
		return line + len(d.after) - len(d.before)
	}
	was := d.occurrences(d.before, d.before[line])
	now := d.occurrences(d.after, d.before[line])
	if len(was) == len(now) {
		return now[slices.Index(was, line)]
	}
	// An equal line has come or gone, so only its neighbours can tell which this one is.
	now = slices.DeleteFunc(now, func(other int) bool {
		return lineAt(d.after, other-1) != lineAt(d.before, line-1) ||
			lineAt(d.after, other+1) != lineAt(d.before, line+1)
	})
	if len(now) != 1 {
		return gone
	}
	return now[0]
}

// occurrences lists the indexes of the lines that equal text, between the common prefix and suffix.
func (d lineDiff) occurrences(lines []string, text string) (found []int) {
	for i := d.prefix; i < len(lines)-d.suffix; i++ {
		if lines[i] == text {
			found = append(found, i)
		}
	}
	return found
}

// lineAt returns "\n", which equals no line, for an index outside the text.
func lineAt(lines []string, i int) string {
	if i < 0 || i >= len(lines) {
		return "\n"
	}
	return lines[i]
}
