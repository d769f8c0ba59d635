package plan

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// Executor performs and judges the steps of one run of a plan.
type Executor interface {
	// Assess fails for an action that could never run. variables are those that it may read, its own first.
	Assess(action Action, dir string, variables []string) (record.Assessment, error)
	Perform(context.Context, Job) Outcome
	// Redactor knows the secrets that have been met so far.
	Redactor() func(string) string
	// Memorable reports whether an action may be kept for later plans, and names its project.
	Memorable(action Action, dir string) (project string, ok bool)

	// Survey tells a model of the console's language, and of what is open.
	Survey(ctx context.Context, dir string) Survey
	Consult(context.Context, Inquiry) (reply string, _ error)
	// MayConsultUnasked reports whether the user has chosen a model for failures to go to.
	MayConsultUnasked(dir string) bool
}

// Job is an action to perform now.
type Job struct {
	Action
	Dir, Reason string
	Results     map[string]any // by variable
	Places      []Place        // of the steps before it, the latest last
	Confirm     record.Confirmer
	OnText      func(string)
}

// Outcome is what came of a Job.
type Outcome struct {
	Result    any
	ExitCode  *int
	Err       error // nil if it succeeded
	Refused   bool  // by the policy or the person, which no repair is to get round
	Unsure    bool  // it failed in a way that leaves open whether it did its work
	Private   bool  // it may be neither stored nor sent to a model
	Truncated bool  // a part of Result is missing
	Lasting   bool  // it has left a command running, which ends with the process
	Fixes     []string
	Places    []Place // that it has used or closed
	// Selectors are those that were tried, each with its verb.
	Selectors []Selector
}

// Selector is one that a step has used.
type Selector struct {
	Origin, Text string
	Matched      bool
}

// Event is news of a step: a change of its status, or some of its output.
type Event struct {
	PlanID string
	Step   StepState
	Text   string
}

// Engine works with plans for one person.
type Engine struct {
	Executor Executor
	Store    Store
	Confirm  record.Confirmer
	Progress func(Event) // called one at a time; may be nil
}

// Prepare reads and rates a plan, and stores it to be run. source is its file, if it has one.
func (e Engine) Prepare(written []byte, dir, source string) (*State, error) {
	p, err := Parse(written)
	if err != nil {
		return nil, err
	}
	state, err := e.rated(p, dir)
	if err != nil {
		return nil, err
	}
	state.Source = source
	return state, e.keep(state)
}

func (e Engine) keep(state *State) error {
	e.Store.prune()
	return e.Store.save(*state, e.Executor.Redactor())
}

func (e Engine) rated(p *Plan, dir string) (*State, error) {
	state := &State{Version: formatVersion, ID: strings.ToLower(rand.Text()[:8]), Status: Pending, Dir: dir, Reason: p.Reason}
	for _, step := range p.Steps {
		state.Steps = append(state.Steps, StepState{Step: step, Status: Pending})
	}
	return state, e.rate(state)
}

func (e Engine) rate(state *State) (err error) {
	for i := range state.Steps {
		step := &state.Steps[i]
		if step.Assessment, err = e.assess(state, step, step.Action); err != nil {
			return fmt.Errorf("step %q: %w", step.ID, err)
		} else if step.Rollback == nil {
			continue
		}
		if step.undoing, err = e.assess(state, step, *step.Rollback); err != nil {
			return fmt.Errorf("the rollback of step %q: %w", step.ID, err)
		}
		step.Assessment = step.Assessment.And(step.undoing)
	}
	return nil
}

func (e Engine) assess(state *State, step *StepState, action Action) (record.Assessment, error) {
	variables := []string{variable(step.ID)}
	for _, id := range step.Needs {
		variables = append(variables, variable(id))
	}
	return e.Executor.Assess(action, state.Dir, variables)
}

// Run asks for approval of a plan that Prepare has given, and runs it. An error means that nothing more
// could be tried; how the steps fared is in the state.
func (e Engine) Run(ctx context.Context, state *State) error {
	unlock, err := e.Store.lock(state.ID)
	if err != nil {
		return err
	}
	defer unlock()
	if stored, err := e.Store.Load(state.ID); err == nil && stored.Status != Pending && stored.Status != Declined {
		return fmt.Errorf("the plan %s has run already; resume it instead", state.ID)
	}
	return e.start(state).execute(ctx)
}

// Resume goes on with a stored plan. The state is nil if that could not be read.
func (e Engine) Resume(ctx context.Context, id string) (*State, error) {
	return e.reopen(id, func(r *run) error {
		if r.state.Status == Succeeded {
			return nil
		} else if err := r.rewind(ctx); err != nil {
			return err
		}
		return r.execute(ctx)
	})
}

// Rollback undoes the steps of a stored plan that say how.
func (e Engine) Rollback(ctx context.Context, id string) (*State, error) {
	return e.reopen(id, func(r *run) error {
		if len(r.state.undoable()) == 0 {
			return fmt.Errorf("no step of the plan %s has succeeded and has a rollback", id)
		} else if err := r.rollBack(ctx); err != nil || r.state.Status == RolledBack {
			return err
		}
		return errors.New("the plan was not rolled back")
	})
}

func (e Engine) reopen(id string, work func(*run) error) (*State, error) {
	if _, err := e.Store.Load(id); err != nil { // before a lock is made for it
		return nil, err
	}
	unlock, err := e.Store.lock(id)
	if err != nil {
		return nil, err
	}
	defer unlock()
	state, err := e.Store.Load(id)
	if err != nil {
		return nil, err
	} else if state.Status == Running {
		state.Status = Cancelled
	}
	if state.Masked {
		unmask(state)
	}
	if err := e.rate(state); err != nil {
		return nil, err
	}
	return state, work(e.start(state))
}

const mask = "[REDACTED]"

// unmask takes the texts that held a secret from the plan's file, where they are otherwise the same.
func unmask(state *State) {
	data, err := os.ReadFile(state.Source)
	if err != nil {
		return
	}
	p, err := Parse(data)
	if err != nil {
		return
	}
	restore := func(stored, written *Action) {
		if stored != nil && written != nil && (stored.Run == "") == (written.Run == "") && fitsMask(stored.Text(), written.Text()) {
			*stored = *written
		}
	}
	for _, written := range p.Steps {
		if at := slices.IndexFunc(state.Steps, func(s StepState) bool { return s.ID == written.ID }); at >= 0 {
			restore(&state.Steps[at].Action, &written.Action)
			restore(state.Steps[at].Rollback, written.Rollback)
		}
	}
}

func fitsMask(stored, written string) bool {
	parts := strings.Split(stored, mask)
	rest, fits := strings.CutPrefix(written, parts[0])
	for _, part := range parts[1:] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		fits = fits && found
	}
	return fits && len(parts) > 1 && strings.HasSuffix(written, parts[len(parts)-1])
}
