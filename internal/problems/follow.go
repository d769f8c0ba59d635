package problems

import "slices"

// gone is the line of a mark whose text has changed.
const gone = -1

// follower tells where the lines of a text are in its next version.
type follower struct {
	before, after  []string
	prefix, suffix int // how many lines at each end are the same
}

func newFollower(before, after []string) follower {
	f, shorter := follower{before: before, after: after}, min(len(before), len(after))
	for f.prefix < shorter && before[f.prefix] == after[f.prefix] {
		f.prefix++
	}
	for f.prefix+f.suffix < shorter && before[len(before)-1-f.suffix] == after[len(after)-1-f.suffix] {
		f.suffix++
	}
	return f
}

// follow returns a line's new index, or gone if it has changed or cannot be told from its twins.
func (f follower) follow(line int) int {
	switch {
	case line < 0 || line >= len(f.before):
		return gone
	case line < f.prefix:
		return line
	case line >= len(f.before)-f.suffix:
		return line + len(f.after) - len(f.before)
	}
	was, now := f.twins(f.before, f.before[line]), f.twins(f.after, f.before[line])
	if len(was) == len(now) {
		return now[slices.Index(was, line)]
	}
	now = slices.DeleteFunc(now, func(other int) bool {
		return at(f.after, other-1) != at(f.before, line-1) || at(f.after, other+1) != at(f.before, line+1)
	})
	if len(now) != 1 {
		return gone
	}
	return now[0]
}

// twins lists where a text stands in the part that differs.
func (f follower) twins(lines []string, text string) (found []int) {
	for i := f.prefix; i < len(lines)-f.suffix; i++ {
		if lines[i] == text {
			found = append(found, i)
		}
	}
	return found
}

func at(lines []string, i int) string {
	if i < 0 || i >= len(lines) {
		return "\n" // like no line
	}
	return lines[i]
}
