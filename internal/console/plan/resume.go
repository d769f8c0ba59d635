package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/termlsp/termlsp/internal/record"
)

// rewind makes ready for another go. It asks about each step that may do its work a second time.
func (r *run) rewind(ctx context.Context) error {
	s, was := r.state, r.state.clone()
	for i := range s.Steps {
		step := &s.Steps[i]
		undone := slices.IndexFunc(was.ancestors(step), func(earlier *StepState) bool { return earlier.Status == RolledBack })
		switch {
		case step.Status == Running || step.Status == Cancelled:
			if step.Status = Cancelled; r.again(ctx, step, "was cut off, and may have done a part of its work") {
				step.reset()
			}
		case step.Status == Failed && step.Unsure && !was.done(step):
			if r.again(ctx, step, "was typed, and may have done its work") {
				step.reset()
			} else {
				step.Status = Cancelled
			}
		case !was.done(step):
			step.reset()
		case undone >= 0 && r.again(ctx, step, "built on "+was.ancestors(step)[undone].ID+", which has been rolled back"):
			step.reset()
		}
	}
	if err := r.recoup(ctx); err != nil {
		return err
	}
	return r.rate(s) // a repair may have become a step
}

// recoup offers the finished steps whose result or server a pending one lacks.
func (r *run) recoup(ctx context.Context) error {
	s := r.state
	var asked []*StepState
	for i := 0; i < len(s.Steps); i++ {
		step := &s.Steps[i]
		if !s.reachable(step) {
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
			if asked = append(asked, earlier); r.again(ctx, earlier, why) {
				earlier.reset()
				i = -1 // that one may lack something too
			} else if lost {
				return fmt.Errorf("step %q reads the result of %q, which was not stored", step.ID, earlier.ID)
			}
		}
	}
	return nil
}

// reachable reports whether a step is yet to run, and waits for none that never will.
func (s *State) reachable(step *StepState) bool {
	return step.Status == Pending && !slices.ContainsFunc(s.ancestors(step), func(earlier *StepState) bool { return earlier.Status == Cancelled })
}

func (r *run) again(ctx context.Context, step *StepState, why string) bool {
	return r.ask(ctx, record.Confirmation{Line: step.current().Text(), Reason: fmt.Sprintf("again: step %s %s", step.ID, why), Assessment: step.Assessment})
}

// current is the step's repair, unless that failed too.
func (s *StepState) current() Action {
	if s.Repair != nil && s.Status != Failed {
		return *s.Repair
	}
	return s.Action
}

func (s *StepState) reset() {
	s.Action = s.current()
	*s = StepState{Step: s.Step, Status: Pending, Offered: s.Offered, Assessment: s.Assessment}
}
