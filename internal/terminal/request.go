package terminal

import (
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/record"
)

// Request is an agent's command, which its record shows in place of whatever is typed to run it.
// ID must be unique across processes, since several agents may use one terminal.
type Request struct{ ID, Line, Dir string }

func (r *Request) claim(command *record.Command) {
	command.RequestID, command.Line, command.Cwd, command.ByAgent = r.ID, r.Line, r.Dir, true
}

// Requested finds the command of an agent's request, running or finished.
func (t *Terminal) Requested(id string) (record.Command, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, command := range slices.Backward(t.commands) {
		if command.RequestID == id {
			return command, true
		}
	}
	for _, command := range t.running() {
		if command.RequestID == id {
			return command, true
		}
	}
	return record.Command{}, false
}

// BeginFor starts the command of a request that runs as a plain process.
func (t *Terminal) BeginFor(request Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.expected = &Suggestion{For: &request}
	t.beginBounded(request.Line, request.Dir)
}

// Withdraw forgets a request that never started, so that the person's next command is not taken for it.
func (t *Terminal) Withdraw(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.expected != nil && t.expected.For != nil && t.expected.For.ID == id {
		t.expected = nil
	}
}

// Shell names the shell that has the terminal now, which `exec` may have changed. It is empty if unknown.
func (t *Terminal) Shell() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.info.State == record.Exited {
		return ""
	}
	return t.sessions[0].shell
}

// Idle reports whether the shell is at its prompt, with no line of ours on the way.
func (t *Terminal) Idle() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.info.State == record.Prompt && t.expected == nil && t.sessions[0].input.echo != nil
}

// FullScreen reports whether a program has the alternate screen.
func (t *Terminal) FullScreen() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Alternate()
}

// caption shows the command to whoever watches, where only the line that loads it was typed.
func (r *Request) caption() []byte {
	const most = 1000
	text := []rune(strings.TrimSpace(r.Line))
	if len(text) > most {
		text = append(text[:most], '…')
	}
	printable := strings.Map(func(c rune) rune {
		if c != '\n' && c != '\t' && unicode.In(c, unicode.Cc, unicode.Cf) {
			return unicode.ReplacementChar
		}
		return c
	}, string(text))
	return []byte("\x1b[2magent: " + strings.ReplaceAll(printable, "\n", "\r\n       ") + "\x1b[0m\r\n")
}
