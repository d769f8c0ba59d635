package terminal

import (
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/record"
)

type selection struct {
	text string
	at   time.Time
}

// Select notes the text that the person has selected. "" is no selection.
func (t *Terminal) Select(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	text = t.withoutNonce(buffer.Plain(text))
	if excess := len(text) - t.limits(t.info.Cwd).MaxBytes; excess > 0 {
		text = strings.Clone(strings.ToValidUTF8(text[excess:], ""))
	}
	t.selection = selection{text, time.Now()}
}

// Selection returns the selected text, and the command that it came from if one can be found.
func (t *Terminal) Selection() (text string, from *record.Command) {
	t.mu.Lock()
	selected, commands := t.selection, t.running()
	commands = append(commands, t.commands...)
	t.mu.Unlock()
	if selected.text == "" {
		return "", nil
	}
	commands = slices.DeleteFunc(commands, func(c record.Command) bool { return c.StartedAt.After(selected.at) })
	slices.SortStableFunc(commands, func(a, b record.Command) int { return b.StartedAt.Compare(a.StartedAt) })
	return selected.text, source(selected.text, commands)
}

// source picks the command that holds the most of a selection, and of equals the first. White
// space does not count, since the editor's window may have wrapped the text.
func source(selected string, commands []record.Command) (best *record.Command) {
	const maxLines = 50
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	whole, lines := squeeze(selected), strings.Split(selected, "\n")
	lines = lines[max(0, len(lines)-maxLines):]
	most := 0
	for i, command := range commands {
		text := squeeze(command.Line + command.Output)
		if whole != "" && strings.Contains(text, whole) {
			return &commands[i]
		}
		held := 0
		for _, line := range lines {
			if line = squeeze(line); strings.Contains(text, line) {
				held += len(line)
			}
		}
		if held > most {
			best, most = &commands[i], held
		}
	}
	return best
}
