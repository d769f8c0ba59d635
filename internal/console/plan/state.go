package plan

import (
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/record"
)

// Status is how far a plan or a step has come.
type Status string

// The statuses.
const (
	Pending    Status = "pending"
	Running    Status = "running"
	Succeeded  Status = "succeeded"
	Failed     Status = "failed"
	Skipped    Status = "skipped"   // A step's condition did not hold, or a step that it needs did not succeed.
	Cancelled  Status = "cancelled" // It was cut off.
	Declined   Status = "declined"  // The plan got no yes.
	RolledBack Status = "rolledBack"
)

// State is a plan with how far it has come. As JSON it is the checkpoint, so the keys here and in
// the types below are a stored format.
type State struct {
	Version int         `json:"version"`
	ID      string      `json:"id"`
	Status  Status      `json:"status"`
	Dir     string      `json:"dir"`
	Request string      `json:"request,omitzero"` // what the model was asked for, if it drafted the plan
	Source  string      `json:"source,omitzero"`  // the file that it was read from
	Reason  Reason      `json:"reason,omitzero"`
	Steps   []StepState `json:"steps"`
	// Masked says that a secret was taken out of a step's text, which must be read from Source again.
	Masked bool `json:"masked,omitzero"`
}

// StepState is a step with what came of it.
type StepState struct {
	Step
	Status    Status    `json:"status"`
	Result    Result    `json:"result,omitzero"`
	ExitCode  *int      `json:"exitCode,omitzero"`
	Error     string    `json:"error,omitzero"`
	Fixes     []string  `json:"fixes,omitzero"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	// Repair is what ran in the step's place.
	Repair *Action `json:"repair,omitzero"`
	// Offered says that a repair has been offered, which happens only once for a step.
	Offered bool `json:"offered,omitzero"`
	// Partial says that Result is not whole, because it held a secret or was too large to store.
	Partial bool `json:"partial,omitzero"`
	// These are copied from the [Outcome].
	Unsure      bool    `json:"unsure,omitzero"`
	Private     bool    `json:"private,omitzero"`
	Truncated   bool    `json:"truncated,omitzero"`
	LeftRunning bool    `json:"lasting,omitzero"`
	Places      []Place `json:"places,omitzero"`

	// Assessment covers the step and its rollback. It is not stored, because the policy may change.
	Assessment         record.Assessment `json:"-"`
	rollbackAssessment record.Assessment
}

// Result holds a step's result, in one of the types of package value.
type Result struct{ Value any }

// MarshalJSON writes the value alone.
func (r Result) MarshalJSON() ([]byte, error) { return []byte(value.JSON(r.Value)), nil }

// UnmarshalJSON keeps the order of fields.
func (r *Result) UnmarshalJSON(data []byte) (err error) {
	r.Value, err = value.Parse(data)
	return err
}

// Place is a terminal (Name and Dir) or a tab (URL) that a step has used, so that later steps can
// find it or open it again. A place that the step has closed has only its Key.
type Place struct {
	Key  string `json:"key"`
	Name string `json:"name,omitzero"`
	Dir  string `json:"dir,omitzero"`
	URL  string `json:"url,omitzero"`
}

func (s *State) step(id string) *StepState {
	return &s.Steps[slices.IndexFunc(s.Steps, func(step StepState) bool { return step.ID == id })]
}

func (s *State) clone() State {
	copied := *s
	copied.Steps = slices.Clone(s.Steps)
	return copied
}

// failureIsHandled reports whether a step's failure is part of the plan, because another step runs
// only then. A step that runs after a success too, as a clean-up does, handles nothing.
func (s *State) failureIsHandled(id string) bool {
	return slices.ContainsFunc(s.Steps, func(step StepState) bool {
		if step.Status == Skipped || step.When == nil || step.When.Step != id {
			return false
		}
		return slices.Contains(step.When.Status, Failed) && !slices.Contains(step.When.Status, Succeeded)
	})
}

// ancestors lists the steps that one needs, directly or not, in the order in which they ended.
func (s *State) ancestors(step *StepState) (found []*StepState) {
	for queue := slices.Clone(step.Needs); len(queue) > 0; queue = queue[1:] {
		if need := s.step(queue[0]); !slices.Contains(found, need) {
			found = append(found, need)
			queue = append(queue, need.Needs...)
		}
	}
	slices.SortStableFunc(found, func(a, b *StepState) int { return a.EndedAt.Compare(b.EndedAt) })
	return found
}

// openPlaces lists the terminals and tabs that some steps have left open, each as it was last used.
func openPlaces(steps []*StepState) (places []Place) {
	for _, step := range steps {
		for _, place := range step.Places {
			places = slices.DeleteFunc(places, func(other Place) bool { return other.Key == place.Key })
			if place.Name != "" || place.URL != "" {
				places = append(places, place)
			}
		}
	}
	return places
}

// nextStatus says what a pending step does now: Running, Skipped, or Pending to wait. It looks at
// all ancestors, since after a resume a step further up may run again.
func (s *State) nextStatus(step *StepState) Status {
	for _, earlier := range s.ancestors(step) {
		if earlier.Status != Succeeded && earlier.Status != Failed && earlier.Status != Skipped {
			return Pending
		}
	}
	for _, id := range step.Needs {
		wanted := []Status{Succeeded}
		if step.When != nil && step.When.Step == id {
			wanted = step.When.Status
		}
		if !slices.Contains(wanted, s.step(id).Status) {
			return Skipped
		}
	}
	return Running
}

// done reports whether a step will not run if the plan is resumed.
func (s *State) done(step *StepState) bool {
	return step.Status == Succeeded || step.Status == Failed && s.failureIsHandled(step.ID)
}

// reachable reports whether a step is yet to run, and waits for no cancelled step.
func (s *State) reachable(step *StepState) bool {
	isCancelled := func(earlier *StepState) bool { return earlier.Status == Cancelled }
	return step.Status == Pending && !slices.ContainsFunc(s.ancestors(step), isCancelled)
}

// finalStatus returns the plan's status once no step is running.
func (s *State) finalStatus(cancelled bool) Status {
	status := Succeeded
	for _, step := range s.Steps {
		if step.Status == Skipped || s.done(&step) {
			continue
		}
		if step.Status == Failed && !cancelled {
			return Failed
		}
		status = Cancelled
	}
	return status
}
