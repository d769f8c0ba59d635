package terminal

import (
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// Replay records a command that an agent has run in a shell of its own, and that has just ended. It takes Line,
// Shell, Cwd, EndCwd, StartedAt, Output, ExitCode, Unsure and Incognito.
func (t *Local) Replay(finished record.Command) {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.own()
	own.shell = finished.Shell
	t.expected = &Suggestion{For: &Request{Line: finished.Line, Dir: finished.Cwd}}
	t.beginReported(finished.Line, finished.Cwd)
	command := &own.run.command
	command.Unsure = finished.Unsure
	command.Incognito = finished.Incognito
	if !finished.StartedAt.IsZero() { // It cannot have checked what another command has found since.
		command.StartedAt = finished.StartedAt
	}
	t.scan([]byte(strings.ReplaceAll(finished.Output, "\n", "\r\n")))
	own.cwd = finished.DirAfter()
	t.endReported(finished.ExitCode)
}
