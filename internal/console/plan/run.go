package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
)

// maxParallel leaves some of the runner's terminals for console steps to open.
const maxParallel = 16

// run is one go at a plan. Only the goroutine that called the engine changes its state.
type run struct {
	Engine
	state    *State
	fault    error // of the disk, after which no step starts
	telling  sync.Mutex
	asking   sync.Mutex
	finished chan finish
}

// finish is what a step's goroutine sends back.
type finish struct {
	step    *StepState
	outcome Outcome
	repair  *Action // set if that is what ran
	offered bool
}

func (e Engine) start(state *State) *run {
	return &run{Engine: e, state: state, finished: make(chan finish)}
}

// ask puts one question at a time.
func (r *run) ask(ctx context.Context, question record.Confirmation) bool {
	r.asking.Lock()
	defer r.asking.Unlock()
	question.Cwd, question.RequestID = cmp.Or(question.Cwd, r.state.Dir), cmp.Or(question.RequestID, r.state.ID)
	return ctx.Err() == nil && r.Confirm.Ask(ctx, question)
}

func (r *run) tell(step StepState, text string) {
	r.telling.Lock()
	defer r.telling.Unlock()
	if r.Progress != nil {
		r.Progress(Event{r.state.ID, step, text})
	}
}

func (r *run) save() {
	r.fault = cmp.Or(r.fault, r.Store.save(*r.state, r.Executor.Redactor()))
}

// runnable refuses a stored action that the policy blocks, or that lacks its secret.
func (r *run) runnable(step *StepState, action Action) error {
	if step.Assessment.Risk == record.Blocked {
		return fmt.Errorf("step %q is blocked, so nothing was run: %s", step.ID, strings.Join(step.Assessment.Reasons, "; "))
	} else if r.state.Masked && strings.Contains(action.Text(), mask) {
		return fmt.Errorf("step %q held a secret, which was not stored, and no unchanged file has it; start the plan anew", step.ID)
	}
	return nil
}

func (r *run) execute(ctx context.Context) error {
	s := r.state
	if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the plan's directory, %s, is gone", s.Dir)
	}
	var pending []*StepState
	for i := range s.Steps {
		if step := &s.Steps[i]; s.reachable(step) {
			if err := r.runnable(step, step.Action); err != nil {
				return err
			}
			pending = append(pending, step)
		}
	}
	if len(pending) > 0 && !r.ask(ctx, proposal(s, pending)) {
		if s.Status == Pending {
			s.Status = Declined
			r.save()
		}
		return r.fault
	}
	s.Status = Running
	for active := 0; ; active-- {
		if active += r.launch(ctx, maxParallel-active); active == 0 {
			break
		}
		r.conclude(ctx, <-r.finished)
	}
	s.Status = s.outcome(ctx.Err() != nil)
	if r.save(); s.Status == Failed && r.fault == nil && len(s.undoable()) > 0 {
		return r.rollBack(ctx)
	}
	return r.fault
}

func (s *State) outcome(cancelled bool) Status {
	unfinished := func(step StepState) bool { return step.Status != Skipped && !s.done(&step) }
	switch {
	case !slices.ContainsFunc(s.Steps, unfinished):
		return Succeeded
	case cancelled || !slices.ContainsFunc(s.Steps, func(step StepState) bool { return step.Status == Failed && unfinished(step) }):
		return Cancelled
	}
	return Failed
}

// launch starts the steps that are ready, once the checkpoint says that they run, and counts them.
func (r *run) launch(ctx context.Context, room int) int {
	var starting []*StepState
	for again := ctx.Err() == nil && r.fault == nil; again; {
		again = false
		for i := range r.state.Steps {
			if step := &r.state.Steps[i]; step.Status != Pending {
				continue
			} else if next := r.state.next(step); next == Skipped {
				step.Status, again = Skipped, true
				r.tell(*step, "")
			} else if next == Running && len(starting) < room {
				step.Status, step.StartedAt, starting = Running, time.Now(), append(starting, step)
			}
		}
	}
	if r.save(); r.fault != nil {
		for _, step := range starting {
			step.Status, step.StartedAt = Pending, time.Time{}
		}
		return 0
	}
	for _, step := range starting {
		r.tell(*step, "")
		snapshot := r.state.clone()
		go func() {
			done := finish{step: step}
			err := panics.AsError(func() error {
				r.attempt(ctx, &snapshot, snapshot.step(step.ID), &done)
				return nil
			})
			if err != nil {
				// Nobody knows how far the step came, so a resume must ask before it repeats it.
				done.outcome = Outcome{Err: err, Unsure: true}
			}
			r.finished <- done
		}()
	}
	return len(starting)
}

// perform runs an action of a step. A yes to it covers the reasons that were shown, unless it reads
// a result, which was not.
func (r *run) perform(ctx context.Context, state *State, step *StepState, action Action, shown record.Assessment) Outcome {
	job := Job{Action: action, Dir: state.Dir, Reason: fmt.Sprintf("step %s of plan %s", step.ID, state.ID), Results: map[string]any{}}
	job.Places = placesOf(append(state.ancestors(step), step))
	private := false
	for _, id := range reads(action, append(slices.Clone(step.Needs), step.ID)) {
		if source := state.step(id); source.Truncated {
			return Outcome{Err: fmt.Errorf("the output of %s was cut to run.maxOutputBytes; pass it in a file", id), Refused: true}
		} else if source.Status != Running {
			job.Results[variable(id)], private = source.Result.Value, private || source.Private
		}
	}
	job.OnText = func(text string) { r.tell(*step, text) }
	job.Confirm = func(ctx context.Context, question record.Confirmation) bool {
		unseen := slices.ContainsFunc(question.Assessment.Reasons, func(reason string) bool { return !slices.Contains(shown.Reasons, reason) })
		covered := shown.RequiresConfirmation && len(question.Assessment.Reasons) > 0 && !unseen && len(job.Results) == 0 && (action.Run != "" || !reference().MatchString(action.Console))
		return covered && !question.EachTime || r.ask(ctx, question)
	}
	outcome := r.Executor.Perform(ctx, job)
	outcome.Private = outcome.Private || private
	r.learnSelectors(state, action, outcome.Selectors)
	return outcome
}

func (r *run) conclude(ctx context.Context, done finish) {
	step, outcome := done.step, done.outcome
	step.Result, step.ExitCode, step.Fixes = Result{outcome.Result}, outcome.ExitCode, outcome.Fixes
	step.Unsure = outcome.Unsure
	step.Private, step.Truncated, step.Lasting, step.Places = outcome.Private, outcome.Truncated, outcome.Lasting, outcome.Places
	step.Status, step.EndedAt, step.Repair, step.Offered = Succeeded, time.Now(), done.repair, step.Offered || done.offered
	if outcome.Err != nil {
		if step.Status, step.Error = Failed, outcome.Err.Error(); ctx.Err() != nil && (!done.offered || done.repair != nil) {
			step.Status, step.Error = Cancelled, ""
		}
	}
	r.tell(*step, "")
}

// rollBack asks, and then undoes the steps one by one. After one that cannot be undone it asks again.
func (r *run) rollBack(ctx context.Context) error {
	steps := r.state.undoable()
	for _, step := range steps {
		lost := slices.ContainsFunc(reads(*step.Rollback, append(slices.Clone(step.Needs), step.ID)), func(id string) bool { return r.state.step(id).Partial })
		if err := r.runnable(step, *step.Rollback); err != nil {
			return err
		} else if lost {
			return fmt.Errorf("the rollback of step %q reads a result that was not stored", step.ID)
		}
	}
	if !r.ask(ctx, undoing(r.state, steps)) {
		return nil
	}
	var failures error
	for i, step := range steps {
		if outcome := r.perform(ctx, r.state, step, *step.Rollback, step.undoing); outcome.Err != nil {
			failure := fmt.Errorf("the rollback of step %q failed: %w", step.ID, outcome.Err)
			question := undoing(r.state, steps[i+1:])
			question.Reason += ", although " + failure.Error()
			if failures = errors.Join(failures, failure); i == len(steps)-1 || !r.ask(ctx, question) {
				break
			}
			continue
		}
		if step.Status, r.state.Status = RolledBack, Failed; len(r.state.undoable()) == 0 {
			r.state.Status = RolledBack
		}
		r.tell(*step, "")
		if r.save(); r.fault != nil {
			break
		}
	}
	return errors.Join(failures, r.fault)
}
