package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
)

// confirmTimeout is how long a person has to say yes.
const confirmTimeout = 5 * time.Minute

const disabledMessage = "running commands is off; see run.enabled"

// Preview returns what a person would be asked about a request.
func (r *Runner) Preview(request Request) (record.Confirmation, error) {
	r.mu.Lock()
	p, err := r.findPlace(request)
	r.mu.Unlock()
	if err != nil {
		return record.Confirmation{}, err
	}
	return r.assess(request, p), nil
}

func (r *Runner) assess(request Request, p place) record.Confirmation {
	dir, shell := p.resolve()
	asked := policy.Request{Line: request.Line, Shell: shell, Cwd: dir, Env: environ(request.Env)}
	return record.Confirmation{
		RequestID:  request.ID,
		Line:       request.lineWithEnv(),
		Cwd:        dir,
		Reason:     request.Reason,
		Assessment: r.options.Analyzer.Assess(asked),
	}
}

// assessDir returns the policy's verdict on a directory, since it blocks every command in some, such as /etc.
// The policy takes only command lines, so this asks about `true`, which adds no risk of its own.
func (r *Runner) assessDir(dir string) record.Assessment {
	return r.options.Analyzer.Assess(policy.Request{Line: "true", Shell: agentShell, Cwd: dir})
}

func (r *Runner) isEnabledIn(dir string) bool { return r.options.Enabled(r.settingsFor(dir)) }

// explainDenial adds to a reason the settings files that the user may not know to be in force.
func (r *Runner) explainDenial(reason string) string {
	if hidden := r.options.Settings.HiddenFiles(); len(hidden) > 0 {
		return reason + "; the restrictions in " + strings.Join(hidden, " and ") + " hold here too"
	}
	return reason
}

// perform checks the request, and runs it if it passes. placeErr says why no place was found for it. Such a
// request is still assessed and counted, so that it has a whole audit line.
func (e *execution) perform(ctx context.Context, p place, placeErr error) {
	r := e.runner
	if placeErr != nil {
		p = place{slot: &slot{shell: agentShell}, dir: r.options.Workspace.Root()}
	}
	question := r.assess(e.request, p)
	e.update(func(state *record.Run) { state.Assessment = question.Assessment })
	settings := r.settingsFor(question.Cwd)
	e.auditLine.Cwd = question.Cwd
	e.auditLine.Decision = audit.Undecided
	if !r.options.Enabled(settings) || !r.isEnabledIn(r.options.Workspace.Root()) {
		e.auditLine.Decision = audit.Disabled
		e.setOutcome(record.Denied, record.ObstacleDisabled, disabledMessage)
		return
	}
	if err := r.gate.Admit(settings.MaxPerMinute); err != nil {
		e.auditLine.Decision = audit.Limited
		e.setOutcome(record.Denied, record.ObstaclePolicy, "%v", err)
		return
	}
	_, shell := p.resolve()
	unfinished := policy.Unfinished(e.request.Line, shell)
	switch {
	case errors.Is(placeErr, errBusy), errors.Is(placeErr, errNoSlot):
		e.setOutcome(record.Failed, record.ObstacleBusy, "%v", placeErr)
	case placeErr != nil:
		e.setOutcome(record.Failed, "", "%v", placeErr)
	case strings.Contains(e.request.Line, "\x00"):
		e.setOutcome(record.Failed, "", "the command holds a NUL, which no shell can take")
	case unfinished != nil && question.Assessment.Risk != record.Blocked:
		e.setOutcome(record.Failed, "", "the command is not complete: %v", unfinished)
	default:
		p.dir = question.Cwd // It must run where it was assessed, even if the terminal has moved since.
		if e.passGate(ctx, question) {
			e.execute(ctx, p, settings)
		}
	}
}

// passGate reports whether the command may run, and denies the run if not. It asks a person if a yes is needed.
func (e *execution) passGate(ctx context.Context, question record.Confirmation) bool {
	e.auditLine.Decision = gate.Decide(ctx, e.confirm, question)
	switch e.auditLine.Decision {
	case audit.Blocked:
		reasons := strings.Join(question.Assessment.Reasons, "; ")
		if e.runner.assessDir(question.Cwd).Risk == record.Blocked {
			// The policy would also block a cd that leads out of this directory.
			e.runner.forgetDir(question.Cwd)
			reasons += "; without a cwd, the next command starts outside that directory"
		}
		e.setOutcome(record.Denied, record.ObstaclePolicy, "the policy never runs this: %s", reasons)
		return false
	case audit.Declined:
		e.setOutcome(record.Denied, record.ObstaclePolicy, "%v", gate.DeclinedError(question.Assessment))
		return false
	}
	return true
}

func (e *execution) confirm(ctx context.Context, question record.Confirmation) bool {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	e.update(func(state *record.Run) { state.Message = "it waits for a person's yes" })
	defer e.update(func(state *record.Run) { state.Message = "" })
	return e.request.Confirm.Ask(ctx, question)
}
