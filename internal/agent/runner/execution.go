package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
)

// These are the causes with which a run is stopped.
var (
	errTimeout     = errors.New("it timed out")
	errCancelled   = errors.New("it was cancelled")
	errInterrupted = errors.New("it was interrupted")
	errInteractive = errors.New("it waited for input, and run.allowInteractive is false")
)

// execution is one run, from the arrival of its request to its audit line. Clients see it as a [record.Run].
type execution struct {
	runner  *Runner
	request Request
	// token names the run to a terminal, where another client's request may have the same id.
	token string
	stop  context.CancelCauseFunc
	// stopping is closed once stop has been called.
	stopping <-chan struct{}
	done     chan struct{}
	// watchedID, if set, names a command that this only reads. See [Runner.Watch].
	watchedID string
	// stopsAtInput is set if whoever first sees the command wait for input must stop it.
	stopsAtInput atomic.Bool

	// Only the run's own goroutine uses these.
	auditLine  audit.Line
	lostShell  bool       // The agent's shell did not outlast the command.
	isNewShell bool       // The agent's shell had ended before the command, and was replaced.
	apart      apartFiles // They are set if the line has a shell to itself.
	temporary  []string   // These files go when the attempt is over.

	mu       sync.Mutex
	state    record.Run
	terminal *core.Terminal // It is set while the command is in it.
	job      jobs.Job
	// printout has the exact output while the command is in a terminal of the agent's.
	printout printout
	// leftAt is when a client was first told that the run goes on.
	leftAt time.Time
	// restedAt is the cursor at which a client was last told that the command has nothing to do.
	restedAt int64
	// unreadFile, if set, makes the shell discard the input that the command leaves. See [shellint.AgentFiles].
	unreadFile                  string
	wasTypedInto, isInputClosed bool
	// positions are the latest that clients have been given.
	positions []readPosition

	// sending is held from the assessment of input until its arrival.
	sending sync.Mutex
	// pendingInput has been typed, and no Enter has followed it yet. Both locks guard it.
	pendingInput string
}

func (e *execution) update(change func(*record.Run)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.state)
}

// setOutcome gives the run its final status. With an empty obstacle, the run keeps the one that it has.
func (e *execution) setOutcome(status record.Status, obstacle record.Obstacle, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if status == record.Denied {
		message = e.runner.explainDenial(message)
	}
	e.update(func(state *record.Run) {
		state.Status = status
		state.Obstacle = cmp.Or(obstacle, state.Obstacle)
		state.Message = message
	})
}

func (e *execution) addToMessage(text string) {
	e.update(func(state *record.Run) {
		if state.Message != "" {
			state.Message += "; "
		}
		state.Message += text
	})
}

func (e *execution) isOver() bool { return isClosed(e.done) }

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

func (e *execution) terminalID() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.state.TerminalID
}

// snapshot returns the run as it is now, with all its output.
func (e *execution) snapshot() record.Run {
	if e.watchedID != "" {
		return e.watchedSnapshot()
	}
	over := e.isOver()
	e.mu.Lock()
	defer e.mu.Unlock()
	state := e.state
	if !over {
		state.Status = record.StillRunning // A client must not see the outcome before the slot is free.
	}
	if t := e.terminal; state.Command == nil && t != nil {
		state.Command = e.commandIn(t)
		if isRunning(state.Command) && t.Local != nil {
			state.Screen = t.Local.FullScreen()
		}
	}
	if state.Command != nil {
		state.Cursor = outputLength(*state.Command)
	}
	return state
}

// commandIn returns the run's command with its exact output, or nil if it has not started. The caller holds mu.
func (e *execution) commandIn(t *core.Terminal) *record.Command {
	command, started := t.Requested(e.token)
	if !started {
		return nil
	}
	if e.printout == nil && t.Local != nil {
		if taken := t.Local.TakePrintout(command.ID); taken != nil {
			e.printout = taken
		}
	}
	if e.printout == nil {
		return &command
	}
	// A line that the shell has refused never began to print, and only its record has the complaint.
	if text, omitted := e.printout.Text(); text != "" {
		command.Output = text
		command.OmittedBytes = omitted
	}
	return &command
}

func outputLength(command record.Command) int64 {
	return buffer.Length(command.Output, command.OmittedBytes)
}

// recordEnd marks the run as ended, and writes its audit line.
func (e *execution) recordEnd() {
	e.mu.Lock()
	e.terminal = nil
	e.printout = nil
	e.state.EndedAt = time.Now()
	if !e.state.Over() { // Only a panic leaves a run without an outcome.
		e.state.Status = record.Failed
		e.state.Message = "termlsp failed; its log says why"
	}
	state := e.state
	e.mu.Unlock()

	line := e.auditLine
	line.RequestID = state.RequestID
	line.Command = e.request.lineWithEnv()
	line.Reason = e.request.Reason
	line.Risk = state.Assessment.Risk.String()
	line.Status = state.Status
	line.Fallback = state.Obstacle
	line.EnqueuedAt = state.EnqueuedAt
	line.EndedAt = state.EndedAt
	if command := state.Command; command != nil {
		line.StartedAt = command.StartedAt
		line.FirstByteAt = command.FirstOutputAt
		line.ExitCode = command.ExitCode
	}
	e.runner.gate.Record(line)
}

// release frees the run's slot, and wakes those who wait for it.
func (e *execution) release(p place) {
	e.mu.Lock()
	command := e.state.Command
	e.mu.Unlock()

	r := e.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	defer close(e.done)
	if p.slot == nil {
		return
	}
	if command != nil && command.Ended() {
		r.noteDir(p, *command)
	}
	r.free(p.slot)
}

// noteDir has later runs start where a command has left off. The caller holds mu.
func (r *Runner) noteDir(p place, command record.Command) {
	hasMoved := command.EndCwd != command.Cwd
	switch t := p.terminal.Load(); {
	case p.pooled && hasMoved:
		r.dir = command.EndCwd
	case p.pooled || t == nil:
	case t.Info().Cwd == command.EndCwd:
		p.nextDir = ""
	case hasMoved:
		p.nextDir = command.EndCwd
	}
}

// forgetOutput makes an old run small. That it ran is still known.
func (e *execution) forgetOutput() {
	if !e.isOver() {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.positions = nil
	e.temporary = nil
	e.apart = apartFiles{}
	e.request.Line = ""
	e.request.Env = nil
	e.request.Confirm = nil
	if e.state.Command != nil {
		command := *e.state.Command // Clients may still hold the old value.
		command.Line = shorten(command.Line)
		command.OmittedBytes += int64(len(command.Output))
		command.Output = ""
		e.state.Command = &command
	}
}

func shorten(line string) string {
	const maxBytes = 2000
	if len(line) <= maxBytes {
		return line
	}
	return strings.ToValidUTF8(line[:maxBytes], "") + "…"
}
