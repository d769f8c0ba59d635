package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/termlsp/termlsp/internal/record"
)

// prepareResume makes the unfinished steps pending again. It asks the person about each step that
// may then do its work a second time.
func (r *run) prepareResume(ctx context.Context) error {
	before := r.state.clone()
	for i := range r.state.Steps {
		step := &r.state.Steps[i]
		ancestors := before.ancestors(step)
		undone := slices.IndexFunc(ancestors, func(earlier *StepState) bool { return earlier.Status == RolledBack })
		switch {
		case step.Status == Running || step.Status == Cancelled:
			step.Status = Cancelled
			r.offerRepeat(ctx, step, "was cut off, and may have done a part of its work")
		case step.Status == Failed && step.Unsure && !before.done(step):
			if !r.offerRepeat(ctx, step, "was typed, and may have done its work") {
				step.Status = Cancelled
			}
		case !before.done(step):
			step.reset()
		case undone >= 0:
			r.offerRepeat(ctx, step, "built on "+ancestors[undone].ID+", which has been rolled back")
		}
	}
	if err := r.restoreInputs(ctx); err != nil {
		return err
	}
	// A reset may have put a repair in the place of a step's action.
	return r.assessAll(r.state)
}

// restoreInputs offers to repeat each finished step that a pending one depends on, if its result
// was not stored, or if it started a server that may be gone.
func (r *run) restoreInputs(ctx context.Context) error {
	const (
		lostResult = "gave a result that was not stored, being secret or too large"
		lostServer = "started a command, such as a server, that may have ended with the plan"
	)
	s := r.state
	var asked []*StepState
	for i := 0; i < len(s.Steps); i++ {
		step := &s.Steps[i]
		if !s.reachable(step) {
			continue
		}
		for _, earlier := range s.ancestors(step) {
			var why string
			switch {
			case earlier.Partial && slices.Contains(stepsReadBy(step.Action, step.Needs), earlier.ID):
				why = lostResult
			case earlier.LeftRunning && !slices.Contains(asked, earlier):
				why = lostServer
			default:
				continue
			}
			asked = append(asked, earlier)
			if r.offerRepeat(ctx, earlier, why) {
				i = -1 // Start over, since the repeated step may lack an input too.
			} else if why == lostResult {
				return fmt.Errorf("step %q reads the result of %q, which was not stored", step.ID, earlier.ID)
			}
		}
	}
	return nil
}

// offerRepeat asks whether a step is to run again, and if so makes it pending.
func (r *run) offerRepeat(ctx context.Context, step *StepState, why string) bool {
	repeat := r.ask(ctx, record.Confirmation{
		Line:       step.currentAction().Text(),
		Reason:     fmt.Sprintf("again: step %s %s", step.ID, why),
		Assessment: step.Assessment,
	})
	if repeat {
		step.reset()
	}
	return repeat
}

// currentAction returns the step's repair if it has one that has not failed, and else its own action.
func (s *StepState) currentAction() Action {
	if s.Repair != nil && s.Status != Failed {
		return *s.Repair
	}
	return s.Action
}

// reset makes a step pending. It keeps a repair that has not failed, as the step's action.
func (s *StepState) reset() {
	s.Action = s.currentAction()
	*s = StepState{Step: s.Step, Status: Pending, Offered: s.Offered, Assessment: s.Assessment}
}
