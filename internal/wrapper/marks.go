package wrapper

import (
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// marks turns the shell's signed marks into those that the outer terminal knows.
type marks struct {
	id, host      string
	vscodeNonce   string // is set only in VS Code's terminal
	promptOptions string // follows the mark of a prompt's start
	running       bool
	// shellMarks says that the shell marks its prompts itself, as fish 4 does, so ours would be double.
	shellMarks bool
}

// newMarks is told whether the shell runs the terminal's own script too.
func newMarks(id string, runsTerminalsScript bool) marks {
	m := marks{id: id, vscodeNonce: os.Getenv("VSCODE_NONCE")}
	if runsTerminalsScript && os.Getenv("VSCODE_INJECTION") != "" {
		m.vscodeNonce = ""
		m.shellMarks = true
	}
	m.host, _ = os.Hostname() // Terminals take an empty name for the local host.
	if os.Getenv("KITTY_WINDOW_ID") != "" || os.Getenv("TERM_PROGRAM") == "ghostty" {
		m.promptOptions = ";redraw=0" // Else they wipe the prompt on a resize, and bash redraws only its last line.
	}
	return m
}

// plainTerminal reports whether the terminal would print a mark that it does not know. eterm is Emacs's own.
func plainTerminal() bool {
	name := os.Getenv("TERM")
	return name == "dumb" || name == "linux" || strings.HasPrefix(name, "eterm")
}

// mark frames a mark as OSC 633 for VS Code, and as OSC 133 for other terminals.
func (m *marks) mark(body string) []byte {
	switch {
	case plainTerminal():
		return nil
	case m.vscodeNonce != "":
		return fmt.Appendf(nil, "\x1b]633;%s\a", body)
	case m.shellMarks:
		return nil
	}
	return fmt.Appendf(nil, "\x1b]133;%s\a", body)
}

// announcement tells a termlsp that follows the outer terminal that this one reports its commands.
func (m *marks) announcement() []byte {
	if plainTerminal() {
		return nil
	}
	return fmt.Appendf(nil, "\x1b]633;P;TermlspWrapped=%s\a", m.id)
}

// translate returns what the outer terminal gets in place of a mark.
func (m *marks) translate(mark terminal.Marked) []byte {
	switch {
	case !mark.Signed:
		if !m.running && mark.Kind == shellint.PromptStart {
			m.shellMarks = true
		}
		return mark.Raw
	case !mark.Outermost || plainTerminal():
	case mark.Kind == shellint.PromptStart:
		return append(m.announcement(), m.mark("A"+m.promptOptions)...)
	case mark.Kind == shellint.InputStart:
		return m.mark("B")
	case mark.Kind == shellint.Cwd:
		text := fmt.Appendf(nil, "\x1b]7;%s\a", &url.URL{Scheme: "file", Host: m.host, Path: mark.Text})
		if m.vscodeNonce != "" {
			text = append(text, m.mark("P;Cwd="+shellint.Escape(mark.Text))...)
		}
		return text
	}
	return nil
}

func (m *marks) started(command record.Command) (text []byte) {
	if command.ParentID != "" || !command.Trusted {
		return nil
	}
	m.running = true
	if m.vscodeNonce != "" {
		text = m.mark("E;" + shellint.Escape(command.Line) + ";" + m.vscodeNonce)
	}
	return append(text, m.mark("C")...)
}

func (m *marks) executed(command record.Command) []byte {
	if command.ParentID != "" || !command.Trusted {
		return nil
	}
	m.running = false
	if command.ExitCode == nil {
		return m.mark("D")
	}
	return m.mark(fmt.Sprint("D;", *command.ExitCode))
}
