package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// undoable lists the steps that a rollback would undo, the last to have ended first.
func (s *State) undoable() (steps []*StepState) {
	for i := range s.Steps {
		if s.Steps[i].Status == Succeeded && s.Steps[i].Rollback != nil {
			steps = append(steps, &s.Steps[i])
		}
	}
	slices.Reverse(steps)
	slices.SortStableFunc(steps, func(a, b *StepState) int { return b.EndedAt.Compare(a.EndedAt) })
	return steps
}

// rollBack asks the person, and then undoes the steps one by one. When a rollback fails, it asks
// whether to go on with the rest.
func (r *run) rollBack(ctx context.Context) error {
	steps := r.state.undoable()
	isPartial := func(id string) bool { return r.state.step(id).Partial }
	for _, step := range steps {
		if err := r.checkRunnable(step, *step.Rollback); err != nil {
			return err
		}
		if slices.ContainsFunc(step.inputs(*step.Rollback), isPartial) {
			return fmt.Errorf("the rollback of step %q reads a result that was not stored", step.ID)
		}
	}
	if !r.ask(ctx, rollbackQuestion(r.state, steps)) {
		return nil
	}
	var failures error
	for i, step := range steps {
		if outcome := r.perform(ctx, r.state, step, *step.Rollback, step.rollbackAssessment); outcome.Err != nil {
			failure := fmt.Errorf("the rollback of step %q failed: %w", step.ID, outcome.Err)
			failures = errors.Join(failures, failure)
			question := rollbackQuestion(r.state, steps[i+1:])
			question.Reason += ", although " + failure.Error()
			if i == len(steps)-1 || !r.ask(ctx, question) {
				break
			}
			continue
		}
		step.Status = RolledBack
		r.state.Status = Failed // A plan that is only half undone counts as failed.
		if len(r.state.undoable()) == 0 {
			r.state.Status = RolledBack
		}
		r.notify(*step, "")
		if r.save() != nil {
			break
		}
	}
	return errors.Join(failures, r.saveErr)
}
