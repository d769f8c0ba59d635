package runner

import (
	"context"
	"regexp"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/record"
)

// Wait says how long to wait for a run. It always ends with the run, or when that waits for input.
type Wait struct {
	Yield   time.Duration  // 0: no limit
	Pattern *regexp.Regexp // ends it too, when the output after Cursor matches
	Cursor  int64          // the output up to here is left out
	OnText  func(string)   // gets the output as it grows
	// Redact sees the line and the whole output, so that no cursor can split a secret.
	Redact func(record.Command) record.Command
}

// Wait waits for a run, and leaves it be if ctx ends.
func (r *Runner) Wait(ctx context.Context, id string, wait Wait) (record.Run, error) {
	awaited, err := r.find(id)
	if err != nil {
		return record.Run{}, err
	}
	return awaited.wait(ctx, wait), ctx.Err()
}

// How often a command that is waited for is looked at. The kernel has no event for a blocked read.
const (
	firstLook  = 20 * time.Millisecond
	rarestLook = 200 * time.Millisecond
)

func (u *run) wait(ctx context.Context, wait Wait) record.Run {
	var yield <-chan time.Time
	if wait.Yield > 0 {
		yield = time.After(wait.Yield)
	}
	from := u.recall(wait.Cursor)
	streamed, lull := from, lull{cursor: -1}
	var whole record.Run
	defer func() { u.note(whole) }()
	for pause, last := firstLook, false; ; pause = min(pause+pause/4, rarestLook) {
		if whole = u.look(); wait.OnText != nil {
			streamed = streamed.stream(whole, wait.OnText)
		}
		result := trimmed(whole, from.resume(whole), wait.Redact)
		if result.Over() {
			return result
		}
		if secret, status := u.waiting(whole, &lull); status == record.WaitingForInput && u.unattended.Load() {
			u.stop(errInteractive)
		} else if result.SecretInput, result.Status = secret, status; status == record.WaitingForInput {
			return result
		}
		if last || wait.Pattern != nil && result.Command != nil && wait.Pattern.MatchString(result.Command.Output) {
			return result
		}
		select {
		case <-u.done:
		case <-time.After(pause):
		case <-yield:
			last = true
		case <-ctx.Done():
			last = true
		}
	}
}

// look returns the run as it is now.
func (u *run) look() record.Run {
	over := u.over()
	u.mu.Lock()
	state, t := u.state, u.terminal
	u.mu.Unlock()
	if !over { // its slot is not free yet
		state.Status = record.StillRunning
	}
	if state.Command == nil && t != nil {
		if command, started := t.Requested(u.token); started {
			state.Command = &command
		}
	}
	if state.Command != nil {
		state.Cursor = buffer.Length(state.Command.Output, state.Command.OmittedBytes)
	}
	return state
}
