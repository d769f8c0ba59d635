package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/shellint"
)

// Why a run is stopped.
var (
	errTimeout     = errors.New("it timed out")
	errCancelled   = errors.New("it was cancelled")
	errInterrupted = errors.New("it was interrupted")
	errInteractive = errors.New("it waited for input, and run.allowInteractive is false")
)

// run is one request, from its arrival to its audit line.
type run struct {
	runner  *Runner
	request Request
	token   string // names it to a terminal, where another client's request may have the same id
	stop    context.CancelCauseFunc
	done    chan struct{}
	trail   audit.Line // only its own goroutine uses this
	// lostShell says that the agent's shell did not outlast the command. It too is for that goroutine alone.
	lostShell bool
	// unattended says that whoever first sees it wait for input ends it.
	unattended atomic.Bool

	mu       sync.Mutex
	state    record.Run
	terminal *core.Terminal // set while the command is in it
	job      jobs.Job
	readings []reading // the latest that were handed out

	typing sync.Mutex // held from the judging of input to its arrival
	typed  string     // input that no Enter has followed yet; guarded by both locks
}

func (u *run) update(change func(*record.Run)) {
	u.mu.Lock()
	defer u.mu.Unlock()
	change(&u.state)
}

func (u *run) end(status record.Status, fallback record.Fallback, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if status == record.Denied {
		message = u.runner.refusal(message)
	}
	u.update(func(state *record.Run) {
		state.Status, state.Fallback, state.Message = status, cmp.Or(fallback, state.Fallback), message
	})
}

// refusal adds to a reason the settings files that the user may not know to be in force.
func (r *Runner) refusal(reason string) string {
	if hidden := r.settings.HiddenFiles(); len(hidden) > 0 {
		return reason + "; the restrictions in " + strings.Join(hidden, " and ") + " hold here too"
	}
	return reason
}

// remark adds to the run's message.
func (u *run) remark(text string) {
	u.update(func(state *record.Run) {
		if state.Message != "" {
			state.Message += "; "
		}
		state.Message += text
	})
}

func (u *run) over() bool {
	select {
	case <-u.done:
		return true
	default:
		return false
	}
}

func (u *run) terminalID() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.state.TerminalID
}

// forgetOutput keeps an old run small. That it ran is still known.
func (u *run) forgetOutput() {
	if !u.over() {
		return
	}
	u.update(func(state *record.Run) {
		u.readings = nil
		if u.request.Line, u.request.Env, u.request.Confirm = "", nil, nil; state.Command != nil {
			slim := *state.Command
			slim.Line, slim.Output, slim.OmittedBytes = brief(slim.Line), "", slim.OmittedBytes+int64(len(slim.Output))
			state.Command = &slim
		}
	})
}

func brief(text string) string {
	const most = 2000
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// Preview is what a person would be asked about a request.
func (r *Runner) Preview(request Request) (record.Confirmation, error) {
	r.mu.Lock()
	p, err := r.locate(request)
	r.mu.Unlock()
	if err != nil {
		return record.Confirmation{}, err
	}
	return r.judge(request, p), nil
}

func (r *Runner) judge(request Request, p place) record.Confirmation {
	dir, shell := p.resolve()
	verdict := r.analyzer.Assess(policy.Request{Line: request.Line, Shell: shell, Cwd: dir, Env: environ(request.Env)})
	return record.Confirmation{RequestID: request.ID, Line: request.shown(), Cwd: dir, Reason: request.Reason, Assessment: verdict}
}

// shown is the line with its variables, since they too decide what it does.
func (request Request) shown() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(request.Env)) {
		text.WriteString(name + "=" + shellint.Quote(agentShell, request.Env[name]) + " ")
	}
	return text.String() + request.Line
}

func (u *run) perform(ctx context.Context, p place, unplaced error) {
	if unplaced != nil {
		p = place{slot: &slot{shell: agentShell}, dir: u.runner.workspace.Root()}
	}
	question := u.runner.judge(u.request, p)
	u.update(func(state *record.Run) { state.Assessment = question.Assessment })
	settings := u.runner.settings.For(question.Cwd).Run
	_, shell := p.resolve()
	u.trail.Cwd = question.Cwd
	u.trail.Decision = audit.Allowed
	if !u.runner.enabled(settings) || !u.runner.enabled(u.runner.settings.For(u.runner.workspace.Root()).Run) {
		u.trail.Decision = audit.Disabled
		u.end(record.Denied, record.FellBackDisabled, "running commands is off; see run.enabled")
		return
	}
	if err := u.runner.gate.Admit(settings.MaxPerMinute); err != nil {
		u.trail.Decision = audit.Limited
		u.end(record.Denied, record.FellBackPolicy, "%v", err)
		return
	}
	switch unfinished := policy.Unfinished(u.request.Line, shell); {
	case errors.Is(unplaced, errBusy):
		u.end(record.Failed, record.FellBackBusy, "the terminal is busy; wait for its command, or stop it")
	case unplaced != nil:
		u.end(record.Failed, "", "%v", unplaced)
	case strings.Contains(u.request.Line, "\x00"):
		u.end(record.Failed, "", "the command holds a NUL, which no shell can take")
	case unfinished != nil && question.Assessment.Risk != record.Blocked:
		u.end(record.Failed, "", "the command is not complete: %v", unfinished)
	case u.permitted(ctx, question):
		p.dir = question.Cwd // the one that was judged
		u.execute(ctx, p, settings)
	}
}

func (u *run) permitted(ctx context.Context, question record.Confirmation) bool {
	u.trail.Decision = gate.Decide(ctx, u.confirmed, question)
	switch u.trail.Decision {
	case audit.Blocked:
		reasons := strings.Join(question.Assessment.Reasons, "; ")
		if u.runner.analyzer.Assess(policy.Request{Line: "true", Cwd: question.Cwd}).Risk == record.Blocked {
			// The policy blocks every command in this directory, even a cd that would lead out of it.
			u.runner.leave(question.Cwd)
			reasons += "; without a cwd, the next command starts outside that directory"
		}
		u.end(record.Denied, record.FellBackPolicy, "the policy never runs this: %s", reasons)
		return false
	case audit.Declined:
		u.end(record.Denied, record.FellBackPolicy, "%v", gate.DeclinedError(question.Assessment))
		return false
	}
	return true
}

// answerPatience is how long a person has to say yes.
const answerPatience = 5 * time.Minute

func (u *run) confirmed(ctx context.Context, question record.Confirmation) bool {
	ctx, cancel := context.WithTimeout(ctx, answerPatience)
	defer cancel()
	u.update(func(state *record.Run) { state.Message = "it waits for a person's yes" })
	defer u.update(func(state *record.Run) { state.Message = "" })
	return u.request.Confirm.Ask(ctx, question)
}

// backoff is the pause before the one retry.
const backoff = 200 * time.Millisecond

func (u *run) execute(ctx context.Context, p place, settings config.Run) {
	u.unattended.Store(!settings.AllowInteractive)
	err := u.attempt(ctx, p, settings)
	if errors.Is(err, errNoPrompt) && !p.borrowed && ctx.Err() == nil {
		u.trail.Retried = true
		select {
		case <-time.After(backoff):
			err = u.attempt(ctx, p, settings)
		case <-ctx.Done():
		}
	}
	refusal, refused := errors.AsType[*record.Refusal](err)
	stopped := errors.Is(err, errCancelled) || errors.Is(err, errInterrupted)
	switch {
	case err == nil, stopped && u.look().Command != nil:
		u.end(record.Finished, "", "")
	case errors.Is(err, errStillRuns) && errors.Is(context.Cause(ctx), errTimeout):
		u.end(record.Failed, record.FellBackTimeout, "it timed out, but %v", err)
	case errors.Is(err, errStillRuns):
		u.end(record.Failed, "", "%v", err)
	case errors.Is(err, errTimeout):
		u.end(record.TimedOut, record.FellBackTimeout, "it was ended after %v; give timeoutMs, or yieldMs to leave it running", u.timeout(settings))
	case u.look().MayHaveRun:
		u.end(record.Failed, "", "it was typed and may have run, but %v; check its effects before you repeat it",
			errNoStartMark)
	case errors.Is(err, errInteractive):
		u.end(record.Failed, record.FellBackInteractive, "%v", err)
	case refused && refusal.Reason == record.Busy:
		u.end(record.Failed, record.FellBackBusy, "%v", err)
	default:
		u.end(record.Failed, "", "it did not start: %v", err)
	}
	if u.lostShell {
		u.remark("the shell has ended, with its variables and its jobs; the next command gets a new one")
	}
}

// timeout is 0 for none.
func (u *run) timeout(settings config.Run) time.Duration {
	if u.request.Timeout > 0 || u.request.Yield > 0 {
		return u.request.Timeout
	}
	return time.Duration(settings.TimeoutMs) * time.Millisecond
}

// conclude frees the slot, writes the audit line, and tells those who wait.
func (u *run) conclude(p place) {
	r, trail := u.runner, u.trail
	u.mu.Lock()
	if u.terminal, u.state.EndedAt = nil, time.Now(); !u.state.Over() {
		u.state.Status, u.state.Message = record.Failed, "termlsp failed; its log says why"
	}
	state := u.state
	u.mu.Unlock()

	trail.RequestID = state.RequestID
	trail.Command = u.request.shown()
	trail.Reason = u.request.Reason
	trail.Risk, trail.Status, trail.Fallback = state.Assessment.Risk.String(), state.Status, state.Fallback
	trail.EnqueuedAt, trail.EndedAt = state.EnqueuedAt, state.EndedAt
	command := state.Command
	if command != nil {
		trail.StartedAt, trail.FirstByteAt, trail.ExitCode = command.StartedAt, command.FirstOutputAt, command.ExitCode
	}
	r.gate.Record(trail)

	r.mu.Lock()
	defer r.mu.Unlock()
	if p.slot != nil {
		if command != nil && p.pooled && command.EndCwd != command.Cwd {
			r.dir = command.EndCwd
		}
		r.release(p.slot)
	}
	close(u.done)
}
