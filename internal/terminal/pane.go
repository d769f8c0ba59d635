package terminal

import (
	"io"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Pane is a terminal of tmux's, whose shell runs already and is about to load our script.
type Pane struct {
	// Output has what is printed there, and what is written to Keys is typed there.
	Output io.Reader
	Keys   io.Writer
	// TTY names its device, which tells the size and the modes.
	TTY string
	// Ended is closed when the shell has ended.
	Ended <-chan struct{}
}

// Follow returns the terminal of a pane. Nothing is read from it until Start.
func Follow(options Options, pane Pane, host Host) (*Terminal, error) {
	port, err := openPane(pane)
	if err != nil {
		return nil, record.Refuse(record.SpawnFailed, "cannot follow the pane: %v", err)
	}
	t := newLocal(record.Wrapped, options, host)
	port.terminal = t
	t.port = port
	t.nonce = shellint.NewNonce()
	t.inbox = newInbox()
	return t.terminal(), nil
}

// ScriptVariables returns what the script of a pane's shell needs to know of the terminal.
func (t *Local) ScriptVariables() map[string]string {
	return map[string]string{shellint.NonceVariable: t.nonce, shellint.InboxVariable: t.InboxDir()}
}
