package plan

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/record"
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

// rewind makes ready for another go. It asks about each step that may do its work a second time.
func (r *run) rewind(ctx context.Context) error {
	again := func(step *StepState, why string) bool {
		return r.ask(ctx, record.Confirmation{Line: step.Text(), Reason: fmt.Sprintf("again: step %s %s", step.ID, why), Assessment: step.Assessment})
	}
	s := r.state
	for i := range s.Steps {
		step := &s.Steps[i]
		if step.Status == Running {
			step.Status = Cancelled
		}
		if step.Status == Cancelled && again(step, "was cut off, and may have done a part of its work") || step.Status != Cancelled && !s.done(step) {
			step.reset()
		}
	}
	var asked []*StepState
	for i := 0; i < len(s.Steps); i++ {
		step := &s.Steps[i]
		if step.Status != Pending {
			continue
		}
		for _, earlier := range s.ancestors(step) {
			lost := earlier.Partial && slices.Contains(reads(step.Action, step.Needs), earlier.ID)
			why := "gave a result that was not stored, being secret or too large"
			if !lost && (!earlier.Lasting || slices.Contains(asked, earlier)) {
				continue
			} else if !lost {
				why = "started a command, such as a server, that may have ended with the plan"
			}
			if asked = append(asked, earlier); again(earlier, why) {
				earlier.reset()
				i = -1 // that one may lack something too
			} else if lost {
				return fmt.Errorf("step %q reads the result of %q, which was not stored", step.ID, earlier.ID)
			}
		}
	}
	return nil
}

func (s *StepState) reset() {
	*s = StepState{Step: s.Step, Status: Pending, Offered: s.Offered, Assessment: s.Assessment, undoing: s.undoing}
}

func (r *run) execute(ctx context.Context) error {
	s := r.state
	if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the plan's directory, %s, is gone", s.Dir)
	}
	var pending []*StepState
	for i := range s.Steps {
		if step := &s.Steps[i]; step.Status == Pending {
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
			done := r.attempt(ctx, &snapshot, snapshot.step(step.ID))
			done.step = step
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
	step.Private, step.Truncated, step.Lasting, step.Places = outcome.Private, outcome.Truncated, outcome.Lasting, outcome.Places
	step.Status, step.EndedAt, step.Repair, step.Offered = Succeeded, time.Now(), done.repair, step.Offered || done.offered
	if outcome.Err != nil {
		if step.Status, step.Error = Failed, outcome.Err.Error(); ctx.Err() != nil && (!done.offered || done.repair != nil) {
			step.Status, step.Error = Cancelled, ""
		}
	}
	r.tell(*step, "")
}

// rollBack asks, and then undoes the steps one by one. It stops at the first that cannot be undone.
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
	for i, step := range steps {
		if outcome := r.perform(ctx, r.state, step, *step.Rollback, step.undoing); outcome.Err != nil {
			return fmt.Errorf("the rollback of step %q failed: %w", step.ID, outcome.Err)
		}
		if step.Status, r.state.Status = RolledBack, Failed; i == len(steps)-1 {
			r.state.Status = RolledBack
		}
		r.tell(*step, "")
		if r.save(); r.fault != nil {
			break
		}
	}
	return r.fault
}
