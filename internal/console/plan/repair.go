package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/record"
)

// attempt runs a step, and if it fails offers one repair. state is its own copy.
// It fills in done as it goes, so that an offer is still known after a panic.
func (r *run) attempt(ctx context.Context, state *State, step *StepState, done *finish) {
	done.outcome = r.perform(ctx, state, step, step.Action, step.Assessment)
	if done.outcome.Err == nil || done.outcome.Refused || step.Offered || state.handled(step.ID) || ctx.Err() != nil {
		return
	}
	if done.outcome.Unsure { // A repair could do the work a second time.
		return
	}
	repair, source := r.proposeRepair(ctx, state, step, done.outcome)
	if repair == nil || *repair == step.Action {
		return
	}
	verdict, err := r.assess(state, step, *repair)
	if err != nil || verdict.Risk == record.Blocked {
		r.tell(*step, fmt.Sprintf("a repair from %s cannot be run: %s\n", source, repair.Text()))
		return
	}
	done.offered = true
	reason := fmt.Sprintf("in place of step %s, which failed (%.200s); a repair from %s", step.ID, done.outcome.Err, source)
	if !r.ask(ctx, record.Confirmation{Line: repair.Text(), Reason: reason, Assessment: verdict}) {
		return
	}
	step.Places = done.outcome.Places
	done.repair = repair
	done.outcome = r.perform(ctx, state, step, *repair, verdict)
	done.outcome.Places = slices.Concat(step.Places, done.outcome.Places)
	if project, ok := r.memorable(state, step.Action, *repair); ok && ctx.Err() == nil {
		learnt := []lesson{{Project: project, Failed: step.Action, Repair: *repair}}
		if done.outcome.Err == nil {
			r.Store.revise(nil, learnt)
		} else {
			r.Store.revise(learnt, nil)
		}
	}
}

func (r *run) proposeRepair(ctx context.Context, state *State, step *StepState, failure Outcome) (_ *Action, source string) {
	project, _ := r.Executor.Memorable(step.Action, state.Dir)
	lessons := r.Store.recall(project)
	if at := slices.IndexFunc(lessons, func(l lesson) bool { return l.Failed == step.Action }); at >= 0 {
		return &lessons[at].Repair, "an earlier plan"
	} else if failure.Private || state.Request == "" && !r.Executor.MayConsultUnasked(state.Dir) {
		return nil, ""
	}
	inquiry := r.inquiry(ctx, state.Dir, state.Request, repairForm)
	inquiry.About, inquiry.Task = step.Text(), "Repair the failed step."
	inquiry.Sections = slices.Insert(inquiry.Sections, 0,
		Section{"The failed step", value.JSON(step.Step) + "\n" + failure.Err.Error() + "\n" + value.Text(value.Redact(failure.Result, r.Executor.Redactor()))},
		Section{"What the plan is for", strings.TrimSpace(state.Request + "\n" + state.Reason.Intent)},
		Section{"Commands that may help", strings.Join(failure.Fixes, "\n")})
	reply, err := r.Executor.Consult(ctx, inquiry)
	if err != nil && ctx.Err() == nil {
		r.tell(*step, "no repair: "+err.Error()+"\n")
	}
	proposed, _ := jsonIn(reply)
	repair, err := likeStep(proposed, step.Action)
	if err != nil { // which is also how the model says that it has none
		return nil, ""
	}
	return repair, "the model"
}

// memorable refuses what the settings keep off the disk, and what holds a secret.
func (r *run) memorable(state *State, actions ...Action) (project string, ok bool) {
	redact := r.Executor.Redactor()
	for _, action := range actions {
		if project, ok = r.Executor.Memorable(action, state.Dir); !ok || redact(action.Text()) != action.Text() {
			return "", false
		}
	}
	return project, true
}

func (r *run) learnSelectors(state *State, action Action, selectors []Selector) {
	var drop, add []lesson
	for _, selector := range selectors {
		project, ok := r.memorable(state, action, Action{Console: selector.Text})
		if learnt := (lesson{Project: project, Origin: selector.Origin, Selector: selector.Text}); ok && !selector.Matched {
			drop = append(drop, learnt)
		} else if ok && !slices.Contains(add, learnt) {
			add = append(add, learnt)
		}
	}
	r.Store.revise(drop, add)
}
