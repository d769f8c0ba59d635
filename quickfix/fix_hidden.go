package quickfix

import (
	"path/filepath"
	"slices"
	"strings"
)

// fixHiddenFailure fixes a command whose failure the line's status hides, as in `gti log | head`.
// Most of the output is then that of commands which worked, so it keeps only the messages that
// start with the name of the shell or of an earlier program. It narrows the analyzer to those.
func (a *analyzer) fixHiddenFailure() []proposal {
	if len(a.line.Calls) < 2 || a.effects().Destroys {
		return nil
	}
	last := a.line.Calls[len(a.line.Calls)-1]
	a.slots = slices.DeleteFunc(a.slots, func(s slot) bool { return s.Call == last })
	var messages []string
	for _, line := range a.output.lines {
		name, _, found := strings.Cut(line, ": ")
		name = filepath.Base(strings.TrimPrefix(name, "-")) // A login shell calls itself -bash.
		isProgram := slices.ContainsFunc(a.slots, func(s slot) bool { return s.Program.Text == name })
		if found && (isProgram || name == a.command.Shell) {
			messages = append(messages, line)
		}
	}
	if len(messages) == 0 {
		return nil
	}
	a.output = newOutput(strings.Join(messages, "\n"))
	return a.fixWords()
}
