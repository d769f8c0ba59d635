package wrapper

import (
	"fmt"
	"net/url"
	"os"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// marks turns the shell's signed marks into those that the outer terminal knows.
type marks struct {
	id, host string
	nonce    string // VS Code's, if this is its terminal
	redraw   string
	running  bool
	// foreign says that the shell marks its prompts itself, as fish 4 does, so ours would be double.
	foreign bool
}

func newMarks(id string) marks {
	m := marks{id: id, nonce: os.Getenv("VSCODE_NONCE")}
	m.host, _ = os.Hostname() // terminals take none for this machine
	if os.Getenv("KITTY_WINDOW_ID") != "" || os.Getenv("TERM_PROGRAM") == "ghostty" {
		m.redraw = ";redraw=0" // or they wipe the prompt on a resize, and bash redraws only its last line
	}
	return m
}

// plainTerminal reports whether the terminal would print a mark that it does not know.
func plainTerminal() bool { return os.Getenv("TERM") == "dumb" || os.Getenv("TERM") == "linux" }

func (m *marks) mark(body string) []byte {
	switch {
	case plainTerminal():
		return nil
	case m.nonce != "":
		return fmt.Appendf(nil, "\x1b]633;%s\a", body)
	case m.foreign:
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

func (m *marks) translate(mark terminal.Marked) []byte {
	switch {
	case !mark.Own:
		m.foreign = m.foreign || !m.running && mark.Kind == shellint.PromptStart
		return mark.Raw
	case !mark.Outermost || plainTerminal():
	case mark.Kind == shellint.PromptStart:
		return append(m.announcement(), m.mark("A"+m.redraw)...)
	case mark.Kind == shellint.InputStart:
		return m.mark("B")
	case mark.Kind == shellint.Cwd:
		text := fmt.Appendf(nil, "\x1b]7;%s\a", &url.URL{Scheme: "file", Host: m.host, Path: mark.Text})
		if m.nonce != "" {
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
	if m.running = true; m.nonce != "" {
		text = m.mark("E;" + shellint.Escape(command.Line) + ";" + m.nonce)
	}
	return append(text, m.mark("C")...)
}

func (m *marks) executed(command record.Command) []byte {
	if command.ParentID != "" || !command.Trusted {
		return nil
	}
	if m.running = false; command.ExitCode == nil {
		return m.mark("D")
	}
	return m.mark(fmt.Sprint("D;", *command.ExitCode))
}
