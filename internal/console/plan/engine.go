package plan

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// Executor assesses and performs the steps of one run of a plan.
type Executor interface {
	// Assess returns the policy's verdict, or an error for an action that could never run. The
	// variables are those that the action may read, starting with its own step's.
	Assess(action Action, dir string, variables []string) (record.Assessment, error)
	// Perform runs an action to its end. It is called from several goroutines at once.
	Perform(context.Context, Job) Outcome
	// Redactor returns a function that masks the secrets that are known so far.
	Redactor() func(string) string
	// MayRemember reports whether an action may be kept for later plans, and names its project.
	MayRemember(action Action, dir string) (project string, ok bool)

	// Survey describes the console's language, and the terminals and tabs that are open, for a model.
	Survey(ctx context.Context, dir string) Survey
	// Consult asks the model.
	Consult(context.Context, Prompt) (reply string, _ error)
	// MayConsultUnasked reports whether the settings let a failure go to a model without a request.
	MayConsultUnasked(dir string) bool
}

// Job is an action to perform now.
type Job struct {
	Action
	Dir, Reason string
	Results     map[string]any // the earlier results that it reads, by variable name
	Places      []Place        // the terminals and tabs of earlier steps, oldest first
	Confirm     record.Confirmer
	OnText      func(string)
}

// Outcome is what came of a [Job].
type Outcome struct {
	Result      any
	ExitCode    *int
	Err         error      // nil if it succeeded
	Refused     bool       // The policy or the person said no.
	Unsure      bool       // It failed in a way that leaves open whether it did its work.
	Private     bool       // Result may be neither stored nor sent to a model.
	Truncated   bool       // A part of Result is missing.
	LeftRunning bool       // It has left a command running, which ends when this process does.
	Fixes       []string   // the quick fixes for a failed command
	Places      []Place    // the terminals and tabs that it has used or closed
	Selectors   []Selector // the selectors that it has tried
}

// Selector is a CSS selector that a step has tried at an origin. Text includes the verb.
type Selector struct {
	Origin, Text string
	Matched      bool
}

// Event reports some of a step's output, or with an empty Text that its status has changed.
type Event struct {
	PlanID string
	Step   StepState
	Text   string
}

// Engine prepares, runs, resumes and rolls back plans. The person is asked through Confirm.
type Engine struct {
	Executor Executor
	Store    Store
	Confirm  record.Confirmer
	Progress func(Event) // It may be nil, and is never called concurrently.
}

// Prepare parses and assesses a plan, and stores it for [Engine.Run]. The source is the path of the
// file that it was read from, if there is one.
func (e Engine) Prepare(written []byte, dir, source string) (*State, error) {
	p, err := Parse(written)
	if err != nil {
		return nil, err
	}
	state, err := e.newState(p, dir)
	if err != nil {
		return nil, err
	}
	state.Source = source
	return state, e.saveNew(state)
}

func (e Engine) saveNew(state *State) error {
	e.Store.prune()
	return e.Store.save(*state, e.Executor.Redactor())
}

func (e Engine) newState(p *Plan, dir string) (*State, error) {
	const idLength = 8 // That is short enough to type, and has 40 random bits.
	id := strings.ToLower(rand.Text()[:idLength])
	state := &State{Version: formatVersion, ID: id, Status: Pending, Dir: dir, Reason: p.Reason}
	for _, step := range p.Steps {
		state.Steps = append(state.Steps, StepState{Step: step, Status: Pending})
	}
	return state, e.assessAll(state)
}

// assessAll judges every step and its rollback by the policy as it is now.
func (e Engine) assessAll(state *State) (err error) {
	for i := range state.Steps {
		step := &state.Steps[i]
		if step.Assessment, err = e.assess(state, step, step.Action); err != nil {
			return fmt.Errorf("step %q: %w", step.ID, err)
		}
		if step.Rollback == nil {
			continue
		}
		if step.rollbackAssessment, err = e.assess(state, step, *step.Rollback); err != nil {
			return fmt.Errorf("the rollback of step %q: %w", step.ID, err)
		}
		step.Assessment = step.Assessment.And(step.rollbackAssessment)
	}
	return nil
}

func (e Engine) assess(state *State, step *StepState, action Action) (record.Assessment, error) {
	variables := []string{variableName(step.ID)}
	for _, id := range step.Needs {
		variables = append(variables, variableName(id))
	}
	return e.Executor.Assess(action, state.Dir, variables)
}

// Run asks for approval of a plan from [Engine.Prepare] or [Engine.Draft], and runs it. A failed step
// is no error: the state says how each fared. An error means that the plan could not go on.
func (e Engine) Run(ctx context.Context, state *State) error {
	unlock, err := e.Store.lock(state.ID)
	if err != nil {
		return err
	}
	defer unlock()
	if stored, err := e.Store.Load(state.ID); err == nil && stored.Status != Pending && stored.Status != Declined {
		return fmt.Errorf("the plan %s has run already; resume it instead", state.ID)
	}
	return e.newRun(state).execute(ctx)
}

// Resume runs the unfinished steps of a stored plan. The state is nil if the plan could not be read.
func (e Engine) Resume(ctx context.Context, id string) (*State, error) {
	return e.withStored(id, func(r *run) error {
		if r.state.Status == Succeeded {
			return nil
		}
		if err := r.prepareResume(ctx); err != nil {
			return err
		}
		return r.execute(ctx)
	})
}

// Rollback undoes the steps of a stored plan that have succeeded and have a rollback.
func (e Engine) Rollback(ctx context.Context, id string) (*State, error) {
	return e.withStored(id, func(r *run) error {
		if len(r.state.undoable()) == 0 {
			return fmt.Errorf("no step of the plan %s has succeeded and has a rollback", id)
		}
		if err := r.rollBack(ctx); err != nil || r.state.Status == RolledBack {
			return err
		}
		return errors.New("the plan was not rolled back")
	})
}

// withStored locks, loads and assesses a stored plan, and calls work with a run of it.
func (e Engine) withStored(id string, work func(*run) error) (*State, error) {
	// Loading first keeps a mistyped id from leaving a lock file behind.
	if _, err := e.Store.Load(id); err != nil {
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
	}
	if state.Status == Running {
		// The lock was free, so the process that ran the plan has died.
		state.Status = Cancelled
	}
	if state.Masked {
		unmask(state)
	}
	if err := e.assessAll(state); err != nil {
		return nil, err
	}
	return state, work(e.newRun(state))
}
