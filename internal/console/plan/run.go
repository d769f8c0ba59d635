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
	"github.com/termlsp/termlsp/internal/sys/panics"
)

// maxParallel is how many steps run at once. It leaves some of the runner's terminals free for
// console steps to open.
const maxParallel = 16

// run is one execution, resumption or rollback of a plan. Only the goroutine that called the engine
// changes its state. Each step's goroutine works on a copy, and sends back a stepResult.
type run struct {
	Engine
	state   *State
	saveErr error // the first failure to write a checkpoint, after which no step starts
	results chan stepResult

	progressMu sync.Mutex // serializes the calls of Progress
	confirmMu  sync.Mutex // serializes the calls of Confirm
}

// stepResult is what a step's goroutine sends back.
type stepResult struct {
	step    *StepState
	outcome Outcome
	offered bool    // whether a repair was offered
	repair  *Action // the repair, if it was accepted and the outcome is its own
}

func (e Engine) newRun(state *State) *run {
	return &run{Engine: e, state: state, results: make(chan stepResult)}
}

// ask reports whether the person says yes.
func (r *run) ask(ctx context.Context, question record.Confirmation) bool {
	return r.answerTo(ctx, question).Yes()
}

// answerTo puts a question to the person, one at a time.
func (r *run) answerTo(ctx context.Context, question record.Confirmation) record.Answer {
	r.confirmMu.Lock()
	defer r.confirmMu.Unlock()
	question.Cwd = cmp.Or(question.Cwd, r.state.Dir)
	question.RequestID = cmp.Or(question.RequestID, r.state.ID)
	if ctx.Err() != nil {
		return record.Unanswered
	}
	return r.Confirm.Ask(ctx, question)
}

// notify reports some of a step's output, or with an empty text that its status has changed.
func (r *run) notify(step StepState, text string) {
	r.progressMu.Lock()
	defer r.progressMu.Unlock()
	if r.Progress != nil {
		r.Progress(Event{PlanID: r.state.ID, Step: step, Text: text})
	}
}

// save writes a checkpoint, and returns the run's first failure to write one.
func (r *run) save() error {
	r.saveErr = cmp.Or(r.saveErr, r.Store.save(*r.state, r.Executor.Redactor()))
	return r.saveErr
}

// checkRunnable refuses a step that the policy blocks, or an action whose secret was not stored.
func (r *run) checkRunnable(step *StepState, action Action) error {
	if step.Assessment.Risk == record.Blocked {
		reasons := strings.Join(step.Assessment.Reasons, "; ")
		return fmt.Errorf("step %q is blocked, so nothing was run: %s", step.ID, reasons)
	}
	if r.state.Masked && strings.Contains(action.Text(), mask) {
		return fmt.Errorf("step %q held a secret, which was not stored, and no unchanged file has it; "+
			"start the plan anew", step.ID)
	}
	return nil
}

// execute asks for approval of the pending steps and runs them. If the plan fails, it offers to
// roll it back.
func (r *run) execute(ctx context.Context) error {
	s := r.state
	if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the plan's directory, %s, is gone", s.Dir)
	}
	var pending []*StepState
	for i := range s.Steps {
		if step := &s.Steps[i]; s.reachable(step) {
			if err := r.checkRunnable(step, step.Action); err != nil {
				return err
			}
			pending = append(pending, step)
		}
	}
	if len(pending) > 0 && !r.ask(ctx, runQuestion(s, pending)) {
		if s.Status != Pending {
			return nil
		}
		s.Status = Declined
		return r.save()
	}

	s.Status = Running
	active := r.startReady(ctx, maxParallel)
	for active > 0 {
		r.finishStep(ctx, <-r.results)
		active--
		active += r.startReady(ctx, maxParallel-active)
	}
	s.Status = s.finalStatus(ctx.Err() != nil)
	if err := r.save(); err != nil {
		return err
	}
	if s.Status == Failed && len(s.undoable()) > 0 {
		return r.rollBack(ctx)
	}
	return nil
}

// startReady starts at most limit steps, and returns how many. It writes the checkpoint first, so
// that after a crash no step that may have run is still listed as pending.
func (r *run) startReady(ctx context.Context, limit int) int {
	var ready []*StepState
	if ctx.Err() == nil && r.saveErr == nil {
		ready = r.markReady(limit)
	}
	if r.save() != nil {
		for _, step := range ready {
			step.Status = Pending
			step.StartedAt = time.Time{}
		}
		return 0
	}
	for _, step := range ready {
		r.notify(*step, "")
		snapshot := r.state.clone()
		go func() {
			result := stepResult{step: step}
			err := panics.AsError(func() error {
				r.attempt(ctx, &snapshot, snapshot.step(step.ID), &result)
				return nil
			})
			if err != nil {
				// Nobody knows how far the step came, so a resume must ask before it repeats it.
				result.outcome = Outcome{Err: err, Unsure: true}
			}
			r.results <- result
		}()
	}
	return len(ready)
}

// markReady skips the steps that can no longer run, and marks at most limit others as running.
func (r *run) markReady(limit int) (ready []*StepState) {
	// Skipping one step can decide another that is listed before it.
	for skipped := true; skipped; {
		skipped = false
		for i := range r.state.Steps {
			step := &r.state.Steps[i]
			if step.Status != Pending {
				continue
			}
			switch next := r.state.nextStatus(step); {
			case next == Skipped:
				step.Status = Skipped
				skipped = true
				r.notify(*step, "")
			case next == Running && len(ready) < limit:
				step.Status = Running
				step.StartedAt = time.Now()
				ready = append(ready, step)
			}
		}
	}
	return ready
}

// perform runs a step's action, repair or rollback. The person approved it after seeing shown.
func (r *run) perform(
	ctx context.Context, state *State, step *StepState, action Action, shown record.Assessment,
) Outcome {
	job := Job{
		Action:  action,
		Dir:     state.Dir,
		Reason:  fmt.Sprintf("step %s of plan %s", step.ID, state.ID),
		Results: map[string]any{},
		Places:  openPlaces(append(state.ancestors(step), step)),
		OnText:  func(text string) { r.notify(*step, text) },
	}
	private := false
	for _, id := range step.inputs(action) {
		source := state.step(id)
		if source.Truncated {
			err := fmt.Errorf("the output of %s was cut to run.maxOutputBytes; pass it in a file", id)
			return Outcome{Err: err, Refused: true}
		}
		if source.Status != Running {
			job.Results[variableName(id)] = source.Result.Value
			private = private || source.Private
		}
	}
	// The person has not seen what variables hold, so a yes does not cover an action that reads any.
	readsVariables := len(job.Results) > 0 || variableReference().MatchString(action.Console)
	job.Confirm = func(ctx context.Context, question record.Confirmation) record.Answer {
		if !readsVariables && covers(shown, question) {
			return record.Once
		}
		return r.answerTo(ctx, question)
	}
	outcome := r.Executor.Perform(ctx, job)
	outcome.Private = outcome.Private || private
	r.rememberSelectors(state, action, outcome.Selectors)
	return outcome
}

// covers reports whether a yes to the plan also answers a question that comes up while a step runs.
// It does if every reason for the question was shown with the plan.
func covers(shown record.Assessment, question record.Confirmation) bool {
	reasons := question.Assessment.Reasons
	if !shown.RequiresConfirmation || question.EachTime || len(reasons) == 0 {
		return false
	}
	return !slices.ContainsFunc(reasons, func(reason string) bool { return !slices.Contains(shown.Reasons, reason) })
}

// finishStep copies what a step's goroutine has sent back into the plan's state.
func (r *run) finishStep(ctx context.Context, result stepResult) {
	step := result.step
	outcome := result.outcome
	step.EndedAt = time.Now()
	step.Result = Result{outcome.Result}
	step.ExitCode = outcome.ExitCode
	step.Fixes = outcome.Fixes
	step.Unsure = outcome.Unsure
	step.Private = outcome.Private
	step.Truncated = outcome.Truncated
	step.LeftRunning = outcome.LeftRunning
	step.Places = outcome.Places
	step.Repair = result.repair
	step.Offered = step.Offered || result.offered

	// A step whose repair got no yes had failed by itself, before any cancelling.
	repairDeclined := result.offered && result.repair == nil
	switch {
	case outcome.Err == nil:
		step.Status = Succeeded
	case ctx.Err() != nil && !repairDeclined:
		step.Status = Cancelled
		step.Error = ""
	default:
		step.Status = Failed
		step.Error = outcome.Err.Error()
	}
	r.notify(*step, "")
}
