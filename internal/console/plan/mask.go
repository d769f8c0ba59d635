package plan

import (
	"os"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/console/value"
)

// mask is what a redactor puts in a secret's place.
const mask = "[REDACTED]"

// masked returns a copy of a state that may be stored. Its Masked and Partial fields say what a
// resume will have to get from elsewhere.
func masked(original State, redact func(string) string) State {
	state := original.clone()
	state.Request = redact(state.Request)
	reason := &state.Reason
	for _, text := range []*string{&reason.Intent, &reason.Targets, &reason.Access, &reason.Risk} {
		*text = redact(*text)
	}
	for i, before := range original.Steps {
		after := maskedStep(before, redact)
		actionChanged := after.Action != before.Action || after.currentAction() != before.currentAction()
		rollbackChanged := before.Rollback != nil && *after.Rollback != *before.Rollback
		state.Masked = state.Masked || actionChanged || rollbackChanged
		state.Steps[i] = after
	}
	return state
}

func maskedStep(original StepState, redact func(string) string) StepState {
	step := original
	step.Action = *maskedAction(&step.Action, redact)
	step.Rollback = maskedAction(step.Rollback, redact)
	step.Repair = maskedAction(step.Repair, redact)
	step.Description = redact(step.Description)
	step.Error = redact(step.Error)
	step.Result.Value = value.Redact(step.Result.Value, redact)
	// A fix with a mask in it could not be run.
	step.Fixes = slices.DeleteFunc(slices.Clone(step.Fixes), func(fix string) bool { return redact(fix) != fix })
	if step.Private {
		step.Result = Result{}
		step.Fixes = nil
	}
	step.Places = slices.Clone(step.Places)
	for i, place := range step.Places {
		step.Places[i].URL = redact(place.URL)
	}
	step.Partial = step.Partial || value.JSON(step.Result) != value.JSON(original.Result)
	return step
}

func maskedAction(action *Action, redact func(string) string) *Action {
	if action == nil {
		return nil
	}
	return &Action{Run: redact(action.Run), Console: redact(action.Console)}
}

// unmask restores the actions that held a secret from the plan's source file. It leaves an action
// masked if the file cannot be read, or differs in more than the secret.
func unmask(state *State) {
	data, err := os.ReadFile(state.Source)
	if err != nil {
		return
	}
	p, err := Parse(data)
	if err != nil {
		return
	}
	for _, written := range p.Steps {
		if at := slices.IndexFunc(state.Steps, func(s StepState) bool { return s.ID == written.ID }); at >= 0 {
			unmaskAction(&state.Steps[at].Action, &written.Action)
			unmaskAction(state.Steps[at].Rollback, written.Rollback)
		}
	}
}

func unmaskAction(stored, written *Action) {
	if stored == nil || written == nil {
		return
	}
	sameKind := (stored.Run == "") == (written.Run == "")
	if sameKind && matchesMasked(stored.Text(), written.Text()) {
		*stored = *written
	}
}

// matchesMasked reports whether stored has a mask, and matches written with each mask as a wildcard.
func matchesMasked(stored, written string) bool {
	parts := strings.Split(stored, mask)
	rest, found := strings.CutPrefix(written, parts[0])
	if !found || len(parts) == 1 {
		return false
	}
	for _, part := range parts[1:] {
		_, rest, found = strings.Cut(rest, part)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(written, parts[len(parts)-1])
}
