package quickfix

import (
	"path/filepath"
	"slices"
	"strings"
)

// masked mends a command whose failure the line's status hides, as in `gti log | head`. The rest of
// the output is that of commands that worked, so only what it or the shell signed is evidence.
func (q *inquiry) masked() []proposal {
	if len(q.line.Calls) < 2 || q.stakes().Destroys {
		return nil
	}
	last := q.line.Calls[len(q.line.Calls)-1]
	q.slots = slices.DeleteFunc(q.slots, func(s slot) bool { return s.Call == last })
	signed := slices.DeleteFunc(slices.Clone(q.output.lines), func(line string) bool {
		name, _, found := strings.Cut(line, ": ")
		name = filepath.Base(strings.TrimPrefix(name, "-")) // a login shell is -bash
		return !found || name != q.command.Shell && !slices.ContainsFunc(q.slots, func(s slot) bool { return s.Program.Text == name })
	})
	if len(signed) == 0 {
		return nil
	}
	q.output = newEvidence(strings.Join(signed, "\n"))
	return q.wrongWords()
}
