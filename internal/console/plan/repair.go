package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/record"
)

// attempt runs a step, and if it fails offers one repair. The state is a copy of the plan's.
// It fills in result as it goes, so that an offer is still known after a panic.
func (r *run) attempt(ctx context.Context, state *State, step *StepState, result *stepResult) {
	result.outcome = r.perform(ctx, state, step, step.Action, step.Assessment)
	if ctx.Err() != nil || !state.wantsRepair(step, result.outcome) {
		return
	}
	repair, source := r.proposeRepair(ctx, state, step, result.outcome)
	if repair == nil || *repair == step.Action {
		return
	}
	verdict, err := r.assess(state, step, *repair)
	if err != nil || verdict.Risk == record.Blocked {
		r.notify(*step, fmt.Sprintf("a repair from %s cannot be run: %s\n", source, repair.Text()))
		return
	}
	result.offered = true
	reason := fmt.Sprintf("in place of step %s, which failed (%.200s); a repair from %s",
		step.ID, result.outcome.Err, source)
	if !r.ask(ctx, record.Confirmation{Line: repair.Text(), Reason: reason, Assessment: verdict}) {
		return
	}

	// The repair takes over the terminals and tabs that the failed action opened.
	step.Places = result.outcome.Places
	result.repair = repair
	result.outcome = r.perform(ctx, state, step, *repair, verdict)
	result.outcome.Places = slices.Concat(step.Places, result.outcome.Places)
	if ctx.Err() == nil {
		r.rememberRepair(state, step.Action, *repair, result.outcome.Err == nil)
	}
}

// wantsRepair reports whether a step has failed in a way for which a repair may be offered.
func (s *State) wantsRepair(step *StepState, outcome Outcome) bool {
	// A repair must not get round a refusal, nor do the step's work a second time.
	if outcome.Err == nil || outcome.Refused || outcome.Unsure {
		return false
	}
	return !step.Offered && !s.failureIsHandled(step.ID)
}

// proposeRepair takes a repair from the memory, or else asks the model. It returns nil if it finds none.
func (r *run) proposeRepair(
	ctx context.Context, state *State, step *StepState, failure Outcome,
) (repair *Action, source string) {
	project, _ := r.Executor.MayRemember(step.Action, state.Dir)
	for _, l := range r.Store.lessons(project) {
		if l.Failed == step.Action {
			return &l.Repair, "an earlier plan"
		}
	}
	// Whoever had the model draft the plan has already chosen to use it.
	mayConsult := func() bool { return state.Request != "" || r.Executor.MayConsultUnasked(state.Dir) }
	if failure.Private || !mayConsult() {
		return nil, ""
	}
	prompt := r.basePrompt(ctx, state.Dir, state.Request, repairInstructions)
	prompt.About = step.Text()
	prompt.Task = "Repair the failed step."
	output := value.Text(value.Redact(failure.Result, r.Executor.Redactor()))
	prompt.Sections = append([]Section{
		{Title: "The failed step", Text: value.JSON(step.Step) + "\n" + failure.Err.Error() + "\n" + output},
		{Title: "What the plan is for", Text: strings.TrimSpace(state.Request + "\n" + state.Reason.Intent)},
		{Title: "Commands that may help", Text: strings.Join(failure.Fixes, "\n")},
	}, prompt.Sections...)
	reply, err := r.Executor.Consult(ctx, prompt)
	if err != nil && ctx.Err() == nil {
		r.notify(*step, "no repair: "+err.Error()+"\n")
	}
	proposed, _ := extractJSON(reply)
	repair, err = parseAlternative(proposed, step.Action)
	if err != nil {
		// This includes {}, by which the model says that it has no repair.
		return nil, ""
	}
	return repair, "the model"
}
