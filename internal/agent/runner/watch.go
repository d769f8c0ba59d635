package runner

import (
	"context"
	"slices"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// maxWatched is how many of others' commands keep the positions that the client has read them to.
const maxWatched = 32

// Watch is Wait for a command that the client has not started, such as a person's server. The run that it returns has
// no id, so nothing can be typed into it, and it cannot be stopped.
func (r *Runner) Watch(ctx context.Context, t *core.Terminal, commandID string, wait Wait) (record.Run, error) {
	r.mu.Lock()
	e := r.watched[commandID]
	if e == nil {
		if len(r.watched) >= maxWatched {
			clear(r.watched)
		}
		e = &execution{runner: r, terminal: t, watchedID: commandID, state: record.Run{TerminalID: t.ID()}}
		r.watched[commandID] = e
	}
	r.mu.Unlock()
	run := e.wait(ctx, wait)
	if run.Command == nil {
		return record.Run{}, terminal.NoCommand(commandID)
	}
	return run, ctx.Err()
}

// watchedSnapshot is snapshot for an execution that only reads.
func (e *execution) watchedSnapshot() record.Run {
	run := e.state
	run.Status = record.Finished
	if command, found := e.terminal.Command(e.watchedID); found {
		run.Command = &command
		run.Cursor = outputLength(command)
	}
	if isRunning(run.Command) {
		run.Status = record.StillRunning
	}
	return run
}

// Latest returns the id of the run that a terminal's newest command is, or "" if that is not this client's.
func (r *Runner) Latest(t *core.Terminal) string {
	commands := append(t.Commands(), t.Running()...)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range slices.Backward(r.byAge) {
		if len(commands) > 0 && e.token == commands[len(commands)-1].RequestID {
			return e.request.ID
		}
	}
	return ""
}
