package plan

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/record"
)

// fakeExecutor runs nothing. The action "panic" panics, "fail" fails, and any other succeeds.
type fakeExecutor struct {
	consult func() string
}

func (fakeExecutor) Assess(Action, string, []string) (record.Assessment, error) {
	return record.Assessment{}, nil
}

func (fakeExecutor) Perform(_ context.Context, job Job) Outcome {
	switch job.Run {
	case "panic":
		panic("a bug")
	case "fail":
		return Outcome{Err: errors.New("exit code 1")}
	}
	return Outcome{Result: job.Run}
}

func (fakeExecutor) Redactor() func(string) string             { return strings.Clone }
func (fakeExecutor) MayRemember(Action, string) (string, bool) { return "", false }
func (fakeExecutor) Survey(context.Context, string) Survey     { return Survey{} }
func (fakeExecutor) MayConsultUnasked(string) bool             { return true }

func (f fakeExecutor) Consult(context.Context, Prompt) (string, error) { return f.consult(), nil }

func TestAPanicFailsOnlyItsStep(t *testing.T) {
	for name, test := range map[string]struct {
		action  string
		consult func() string
		offered bool
	}{
		"in the step":           {action: "panic"},
		"in asking for repairs": {action: "fail", consult: func() string { panic("a bug") }},
		"in the repair":         {action: "fail", consult: func() string { return `{"run": "panic"}` }, offered: true},
	} {
		t.Run(name, func(t *testing.T) {
			engine := Engine{Executor: fakeExecutor{test.consult}, Store: Store(t.TempDir())}
			engine.Confirm = func(context.Context, record.Confirmation) record.Answer { return record.Once }
			state, err := engine.Prepare([]byte(`[
				{"id": "broken", "run": "`+test.action+`"},
				{"id": "beside", "run": "ok"},
				{"id": "after", "run": "ok", "needs": "broken"}
			]`), t.TempDir(), "")
			if err != nil {
				t.Fatal(err)
			}
			if err := engine.Run(t.Context(), state); err != nil {
				t.Fatal(err)
			}

			stored, err := engine.Store.Load(state.ID)
			if err != nil {
				t.Fatal(err)
			}
			broken := stored.Steps[0]
			statuses := []Status{stored.Status, broken.Status, stored.Steps[1].Status, stored.Steps[2].Status}
			if !slices.Equal(statuses, []Status{Failed, Failed, Succeeded, Skipped}) {
				t.Errorf("the plan and its steps are %v", statuses)
			}
			if broken.Error != "internal error: a bug" || broken.Offered != test.offered {
				t.Errorf("the step is %+v", broken)
			}

			var asked []string
			engine.Confirm = func(_ context.Context, question record.Confirmation) record.Answer {
				asked = append(asked, question.Reason)
				return record.No
			}
			if _, err := engine.Resume(t.Context(), state.ID); err != nil {
				t.Fatal(err)
			}
			if len(asked) == 0 || !strings.Contains(asked[0], "may have done its work") {
				t.Errorf("before it repeats the step, it asks %q", asked)
			}
		})
	}
}
