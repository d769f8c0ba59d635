package terminal

import (
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/record"
)

// Request is an agent's command, which its record shows in place of whatever is typed to run it.
// ID must be unique across processes, since several agents may use one terminal.
type Request struct{ ID, Line, Dir string }

// claim makes a command that has just started the request's.
func (r *Request) claim(command *record.Command) {
	command.RequestID = r.ID
	command.Line = r.Line
	command.Cwd = r.Dir
	command.ByAgent = true
}

// BeginFor starts the command of a request that runs as a plain process.
func (t *Local) BeginFor(request Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.expected = &Suggestion{For: &request}
	t.beginReported(request.Line, request.Dir)
}

// Withdraw forgets a request that never started, so that the person's next command is not taken for it.
func (t *Local) Withdraw(requestID string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.expected != nil && t.expected.For != nil && t.expected.For.ID == requestID {
		t.expected = nil
	}
}

// needsCaption reports whether what was typed only loads an agent's command, which a watcher cannot see then.
func (s *Suggestion) needsCaption() bool {
	return s != nil && s.For != nil && s.Line != "" && s.Line != s.For.Line
}

// caption shows the command, dimmed, to whoever watches the terminal.
func (r *Request) caption() []byte {
	const maxChars = 1000
	text := []rune(strings.TrimSpace(r.Line))
	if len(text) > maxChars {
		text = append(text[:maxChars], '…')
	}
	printable := strings.Map(func(c rune) rune {
		if c != '\n' && c != '\t' && unicode.In(c, unicode.Cc, unicode.Cf) {
			return unicode.ReplacementChar
		}
		return c
	}, string(text))
	return []byte("\x1b[2magent: " + strings.ReplaceAll(printable, "\n", "\r\n       ") + "\x1b[0m\r\n")
}
