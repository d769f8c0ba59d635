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
	Skipped    Status = "skipped"   // of a step whose condition did not hold, or whose need did not succeed
	Cancelled  Status = "cancelled" // it was cut off
	Declined   Status = "declined"  // of a plan that got no yes
	RolledBack Status = "rolledBack"
)

// State is a plan with how far it has come. As JSON it is the checkpoint.
type State struct {
	Version int         `json:"version"`
	ID      string      `json:"id"`
	Status  Status      `json:"status"`
	Dir     string      `json:"dir"`
	Request string      `json:"request,omitzero"`
	Source  string      `json:"source,omitzero"` // the file that it was read from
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
	// Offered says that the step has had its one repair.
	Offered bool `json:"offered,omitzero"`
	// Partial says that Result is not whole, because it held a secret or was too large to store.
	Partial bool `json:"partial,omitzero"`
	// These are as in Outcome.
	Unsure    bool    `json:"unsure,omitzero"`
	Private   bool    `json:"private,omitzero"`
	Truncated bool    `json:"truncated,omitzero"`
	Lasting   bool    `json:"lasting,omitzero"`
	Places    []Place `json:"places,omitzero"`

	Assessment record.Assessment `json:"-"` // of the step and its rollback, under today's policy
	undoing    record.Assessment // of its rollback alone
}

// Result is a value of the console's.
type Result struct{ Value any }

// MarshalJSON writes the value alone.
func (r Result) MarshalJSON() ([]byte, error) { return []byte(value.JSON(r.Value)), nil }

// UnmarshalJSON keeps the order of fields.
func (r *Result) UnmarshalJSON(data []byte) (err error) {
	r.Value, err = value.Parse(data)
	return err
}

// Place is a terminal or a tab that a step has used. One that it has closed has only its key.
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

// handled reports whether a step's failure is part of the plan, because another step runs on it.
// One that runs whatever came of it, as a clean-up does, handles nothing.
func (s *State) handled(id string) bool {
	return slices.ContainsFunc(s.Steps, func(step StepState) bool {
		return step.Status != Skipped && step.When != nil && step.When.Step == id && slices.Contains(step.When.Status, Failed) && !slices.Contains(step.When.Status, Succeeded)
	})
}

// ancestors lists the steps that one needs, directly or not, in the order in which they ended.
func (s *State) ancestors(step *StepState) (found []*StepState) {
	for queue := slices.Clone(step.Needs); len(queue) > 0; queue = queue[1:] {
		if need := s.step(queue[0]); !slices.Contains(found, need) {
			found, queue = append(found, need), append(queue, need.Needs...)
		}
	}
	slices.SortStableFunc(found, func(a, b *StepState) int { return a.EndedAt.Compare(b.EndedAt) })
	return found
}

// placesOf lists what some steps have left open, each as the last of them left it.
func placesOf(steps []*StepState) (places []Place) {
	for _, step := range steps {
		for _, place := range step.Places {
			if places = slices.DeleteFunc(places, func(other Place) bool { return other.Key == place.Key }); place.Name+place.URL != "" {
				places = append(places, place)
			}
		}
	}
	return places
}

// next says what a pending step does now: Running, Skipped, or Pending to wait. After a resume it
// may have to wait for a step that runs again further up.
func (s *State) next(step *StepState) Status {
	unsettled := func(other *StepState) bool {
		return other.Status != Succeeded && other.Status != Failed && other.Status != Skipped
	}
	if slices.ContainsFunc(step.Needs, func(id string) bool { return unsettled(s.step(id)) }) || slices.ContainsFunc(s.ancestors(step), unsettled) {
		return Pending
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
	return step.Status == Succeeded || step.Status == Failed && s.handled(step.ID)
}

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
