package wire

import (
	"encoding/json"

	"github.com/termlsp/termlsp/internal/console/plan"
)

// Methods of the console and of plans, which are experimental.
const (
	// Runs a script of the [console](console.md). Variables, terminals and tabs last until the server ends. A syntax
	// error is -32602.
	ConsoleEvaluate = "console/evaluate"
	// Has the model write a plan, or takes one, and rates it. Nothing runs.
	PlanCreate = "plan/create"
	// Creates a plan likewise, puts it to `command/confirm`, and runs it. Cancelling the request ends its steps; the
	// error's `data` is then the Plan.
	PlanRun = "plan/run"
	// Runs a plan that has been created, or goes on with one that has stopped.
	PlanResume = "plan/resume"
	// Undoes the steps that have succeeded and have a `rollback`, the last first.
	PlanRollback = "plan/rollback"
	// From the server: a step's status has changed, or it has printed something.
	PlanDidProgress = "plan/didProgress"
)

// EvaluateParams give a script.
type EvaluateParams struct {
	Script string `json:"script" need:"true"`
	// Streams the commands' output.
	PartialResultToken Token `json:"partialResultToken,omitzero"`
}

// Evaluation is what came of a script.
type Evaluation struct {
	// Of the last statement that ran.
	Value any `json:"value"`
	// Of statements, and of single targets.
	Errors []string `json:"errors"`
}

// PlanParams have either a request or a plan.
type PlanParams struct {
	// In plain words.
	Request string `json:"request,omitzero"`
	// As in a [plan's file](plans.md#write-a-plan).
	Plan PlanSource `json:"plan,omitzero"`
	Cwd  string     `json:"cwd,omitzero"`
}

// PlanSource is a plan as it was written.
type PlanSource struct{ json.RawMessage }

// PlanIDParams name a plan.
type PlanIDParams struct {
	ID string `json:"id" need:"true"`
}

// Plan is a plan with how far it has come.
type Plan struct {
	ID string `json:"id"`
	// `pending`, `declined`, `succeeded`, `failed`, `cancelled` or `rolledBack`.
	Status string     `json:"status"`
	Steps  []PlanStep `json:"steps"`
	// Its author's `intent`, `targets`, `access` and `risk`.
	Reasoning any `json:"reasoning"`
	// The outcome and the next steps, as Markdown.
	Report string `json:"report"`
}

// PlanStep is one step of a Plan.
type PlanStep struct {
	ID      string   `json:"id"`
	Run     string   `json:"run,omitzero"`
	Console string   `json:"console,omitzero"`
	Needs   []string `json:"needs"`
	// Such as `build failed`.
	When string `json:"when,omitzero"`
	// The command or script that undoes it.
	Rollback string `json:"rollback,omitzero"`
	// `pending`, `running`, `succeeded`, `failed`, `skipped`, `cancelled` or `rolledBack`.
	Status     string     `json:"status"`
	Assessment Assessment `json:"assessment"`
	// A command's output, or a script's last value.
	Result   any    `json:"result"`
	ExitCode *int   `json:"exitCode,omitzero"`
	Error    string `json:"error,omitzero"`
	// What ran in its place.
	Repair     string `json:"repair,omitzero"`
	DurationMs int64  `json:"durationMs"`
}

// PlanProgress is news of a step.
type PlanProgress struct {
	PlanID string `json:"planId"`
	StepID string `json:"stepId"`
	Status string `json:"status"`
	// Whole lines of its output.
	Text string `json:"text,omitzero"`
}

// FromPlan converts a plan.
func FromPlan(state *plan.State) Plan {
	return Plan{state.ID, string(state.Status), Each(state.Steps, fromStep), state.Reason, state.Report()}
}

func fromStep(s plan.StepState) PlanStep {
	step := PlanStep{
		ID: s.ID, Run: s.Run, Console: s.Console, Needs: s.Needs, Status: string(s.Status),
		Assessment: FromAssessment(s.Assessment),
		Result:     s.Result, ExitCode: s.ExitCode, Error: s.Error, DurationMs: s.Duration().Milliseconds(),
	}
	if s.When != nil {
		step.When = s.When.String()
	}
	if s.Rollback != nil {
		step.Rollback = s.Rollback.Text()
	}
	if s.Repair != nil {
		step.Repair = s.Repair.Text()
	}
	return step
}
