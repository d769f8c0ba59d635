package runner

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/agent/grants"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
)

// confirmTimeout is how long a person has to say yes.
const confirmTimeout = 5 * time.Minute

const disabledMessage = "running commands is off; see run.enabled"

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
	dir, shell := p.resolve()
	judged := r.judge(e.request, dir, shell, !p.borrowed)
	question := judged.question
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
		if e.passGate(ctx, judged) {
			defer e.trace(judged.verdict)()
			e.execute(ctx, p, settings)
		}
	}
}

// trace tells the agent's memory of a command that is about to run. The function that it returns tells of its end.
func (e *execution) trace(verdict policy.Verdict) func() {
	end := e.runner.memory.Begin(verdict)
	return func() {
		shown := ""
		if command := e.snapshot().Command; command != nil {
			shown = command.Output + "\n" + command.EndCwd
		}
		end(shown)
	}
}

// passGate reports whether the command may run, and denies the run if not. It asks a person if a yes is needed.
func (e *execution) passGate(ctx context.Context, judged judgement) bool {
	question := judged.question
	decision, answer := gate.Decide(ctx, e.confirm, question)
	e.auditLine.Decision = decision
	switch {
	case decision == audit.Blocked:
		reasons := strings.Join(question.Assessment.Reasons, "; ")
		if e.runner.assessDir(question.Cwd).Risk == record.Blocked {
			// The policy would also block a cd that leads out of this directory.
			e.runner.forgetDir(question.Cwd)
			reasons += "; without a cwd, the next command starts outside that directory"
		}
		e.setOutcome(record.Denied, record.ObstaclePolicy,
			"the policy never runs this, so only the user can, in their own terminal: %s", reasons)
		return false
	case decision == audit.Declined:
		e.setOutcome(record.Denied, record.ObstaclePolicy, "%v",
			gate.DeclinedError(question.Assessment, answer, judged.verdict.MayAllow))
		return false
	case judged.grant.ID != "":
		e.auditLine.Decision = audit.Granted
		e.noteGrant(judged.grant)
	case answer.Lasts():
		grant, err := e.runner.grants.Add(judged.key, answer, e.runner.options.Guard.Mask)
		if err != nil {
			slog.Warn("cannot keep a grant, so the yes holds only once", "error", err)
		} else {
			e.noteGrant(grant)
		}
	}
	return true
}

func (e *execution) noteGrant(grant grants.Grant) {
	e.auditLine.GrantID = grant.ID
	e.auditLine.GrantScope = grant.Scope
}

func (e *execution) confirm(ctx context.Context, question record.Confirmation) record.Answer {
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	e.update(func(state *record.Run) { state.Message = "it waits for a person's yes" })
	defer e.update(func(state *record.Run) { state.Message = "" })
	return e.request.Confirm.Ask(ctx, question)
}
