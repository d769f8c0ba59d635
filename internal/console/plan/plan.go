// Package plan runs plans: graphs of shell commands and console scripts, written by a person or
// drafted by a model. Start at [Engine].
//
// A plan is parsed (parse.go, graph.go), assessed by the policy, and shown to the person for one
// yes (question.go). Its steps then run in parallel as far as their needs allow (run.go), and a
// failed step gets one offer of a repair (repair.go). A checkpoint without secrets is written at
// each change (store.go, mask.go), from which the plan can be resumed or rolled back.
//
// The package runs nothing itself. The console supplies an [Executor] for that.
package plan

import "strings"

// MaxSteps is how many steps a plan may have.
const MaxSteps = 100

// Plan is a plan as it is written. [State] adds how far it has come.
type Plan struct {
	Reason Reason `json:"reason,omitzero"`
	Steps  []Step `json:"steps"`
}

// Reason is the author's account of a plan. It is shown to the person, and decides nothing.
type Reason struct {
	Intent  string `json:"intent,omitzero"`
	Targets string `json:"targets,omitzero"`
	Access  string `json:"access,omitzero"`
	Risk    string `json:"risk,omitzero"`
}

// Action is a shell command or a console script. Exactly one of its fields is set.
type Action struct {
	Run     string `json:"run,omitzero"`
	Console string `json:"console,omitzero"`
}

// Text returns the command or the script.
func (a Action) Text() string { return a.Run + a.Console }

// Step is one node of the graph.
type Step struct {
	ID string `json:"id"`
	Action
	Description string     `json:"description,omitzero"`
	Needs       []string   `json:"needs,omitzero"` // including the steps that it reads or tests
	When        *Condition `json:"when,omitzero"`
	Rollback    *Action    `json:"rollback,omitzero"`
}

// Condition holds if the named step has ended with one of the statuses.
type Condition struct {
	Step   string   `json:"step"`
	Status []Status `json:"status"`
}

func (c Condition) String() string {
	names := make([]string, len(c.Status))
	for i, status := range c.Status {
		names[i] = string(status)
	}
	return c.Step + " " + strings.Join(names, " or ")
}
