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
func (l *Log) Select(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	text = l.withoutNonce(buffer.Plain(text))
	if excess := len(text) - l.host.Limits(l.info.Cwd).MaxBytes; excess > 0 {
		text = strings.Clone(strings.ToValidUTF8(text[excess:], ""))
	}
	l.selection = selection{text: text, at: time.Now()}
}

// Selection returns the selected text, and the command that it came from if one can be found.
func (l *Log) Selection() (text string, from *record.Command) {
	l.mu.Lock()
	selected := l.selection
	commands := append(l.running(), l.commands...)
	l.mu.Unlock()
	if selected.text == "" {
		return "", nil
	}
	commands = slices.DeleteFunc(commands, func(c record.Command) bool { return c.StartedAt.After(selected.at) })
	slices.SortStableFunc(commands, func(a, b record.Command) int { return b.StartedAt.Compare(a.StartedAt) })
	return selected.text, sourceOf(selected.text, commands)
}

// sourceOf picks the command that holds the most of a selection, and of equals the first. White space does
// not count, since the editor's window may have wrapped the text.
func sourceOf(selected string, commands []record.Command) (best *record.Command) {
	const maxLines = 50 // Each line is searched for in every command.
	whole := withoutSpace(selected)
	lines := strings.Split(selected, "\n")
	lines = lines[max(0, len(lines)-maxLines):]
	mostHeld := 0
	for i, command := range commands {
		text := withoutSpace(command.Line + command.Output)
		if whole != "" && strings.Contains(text, whole) {
			return &commands[i]
		}
		held := 0
		for _, line := range lines {
			if part := withoutSpace(line); strings.Contains(text, part) {
				held += len(part)
			}
		}
		if held > mostHeld {
			best = &commands[i]
			mostHeld = held
		}
	}
	return best
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
