package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/console/browser"
	"github.com/termlsp/termlsp/internal/console/plan"
	"github.com/termlsp/termlsp/internal/console/value"
)

// executor performs the steps of one run of a plan. It is a plan.Executor.
type executor struct {
	*Console
	before []target // the recent targets when the plan began

	placesMu sync.Mutex
	places   map[string]*target // by the key of a plan.Place; nil if it could not be opened again
	orphans  []target           // those that a failed step has opened, for its repair to take over
}

func (x *executor) Perform(ctx context.Context, job plan.Job) plan.Outcome {
	caller := Caller{Confirm: job.Confirm, OnText: job.OnText, OnNote: func(note string) { job.OnText(note + "\n") }}
	e := x.newEvaluation(ctx, caller, job.Dir, job.Results)
	e.executor = x
	e.recent = slices.Clone(x.before)
	e.results = map[string]string{}
	for name, result := range job.Results {
		e.results[name] = strings.ReplaceAll(value.Text(result), "\x00", "") // No variable can hold a NUL.
	}
	if job.Run != "" {
		return e.runShellStep(job)
	}
	statements, err := compile(job.Console, slices.Collect(maps.Keys(job.Results)), forPlan)
	if err != nil {
		return plan.Outcome{Err: err}
	}
	keys := x.restorePlaces(e, job.Places)
	e.runStatements(statements)
	isBusy := func(terminalID string) bool { return len(x.options.Runner.Active(terminalID)) > 0 }
	outcome := plan.Outcome{
		Result:      e.value,
		Err:         errors.Join(append(e.failures, e.unsuccessful)...),
		Refused:     e.refused,
		Unsure:      e.unsure,
		Private:     e.private,
		LeftRunning: slices.ContainsFunc(e.started, isBusy),
	}
	if !e.private {
		outcome.Selectors = e.selectors
	}
	outcome.Places = x.recordPlaces(e, keys, outcome.Err != nil)
	return outcome
}

// recordPlaces keeps the terminals and tabs that a step has used or closed, for the steps after it.
// keys are those that restorePlaces has returned.
func (x *executor) recordPlaces(e *evaluation, keys map[string]string, failed bool) (places []plan.Place) {
	x.placesMu.Lock()
	defer x.placesMu.Unlock()
	for _, t := range slices.Concat(e.used, e.closed) {
		key := cmp.Or(keys[t.id], t.id)
		if _, known := x.places[key]; failed && !known && !slices.ContainsFunc(x.before, t.is) {
			x.orphans = append(x.orphans, t)
		}
		if !t.isPersons() {
			x.places[key] = &t
			places = append(places, placeOf(key, t, slices.ContainsFunc(e.closed, t.is)))
		}
	}
	return places
}

func placeOf(key string, t target, closed bool) plan.Place {
	switch {
	case closed:
		return plan.Place{Key: key}
	case t.kind == tabs:
		return plan.Place{Key: key, URL: t.page.URL()}
	}
	return plan.Place{Key: key, Name: t.name, Dir: t.terminal.Info().Cwd}
}

// restorePlaces makes the places of earlier steps a step's recent targets, and returns their keys by the targets'
// ids. Those of an earlier process are opened again. One that cannot be fails only the statement that wants it.
func (x *executor) restorePlaces(e *evaluation, places []plan.Place) (keys map[string]string) {
	x.placesMu.Lock()
	defer x.placesMu.Unlock()
	keys = map[string]string{}
	for _, place := range places {
		if _, tried := x.places[place.Key]; !tried {
			t, err := e.reopen(place)
			x.places[place.Key] = &t
			if err != nil {
				x.places[place.Key] = nil
				e.note("cannot open %s again: %v", place.Name+place.URL, err)
			}
		}
		if t := x.places[place.Key]; t != nil {
			keys[t.id] = place.Key
			e.recent = append(slices.DeleteFunc(e.recent, t.is), *t)
		}
	}
	return keys
}

func (e *evaluation) reopen(place plan.Place) (target, error) {
	if place.URL == "" {
		return e.openTerminal(place.Name, place.Dir)
	}
	for _, t := range e.known(e.ctx, tabs, e.confirm) {
		if t.id == place.Key { // The plan is resumed in the process that began it.
			return t, nil
		}
	}
	return e.newTab(place.URL)
}

// adoptOrphan hands over a tab of a failed step that is at an address's origin. A nil executor has none.
func (x *executor) adoptOrphan(e *evaluation, address string) (_ target, found bool) {
	whole, err := browser.Address(address)
	if x == nil || err != nil {
		return target{}, false
	}
	open := e.known(e.ctx, tabs, e.confirm)
	x.placesMu.Lock()
	defer x.placesMu.Unlock()
	for _, t := range open {
		if slices.ContainsFunc(x.orphans, t.is) && strings.HasPrefix(whole+"/", t.page.Origin()+"/") {
			x.orphans = slices.DeleteFunc(x.orphans, t.is)
			return t, true
		}
	}
	return target{}, false
}

// resultsIn returns the earlier results that a command line names. They go to the shell as variables, so that
// nothing in them is run.
func (e *evaluation) resultsIn(line string) map[string]string {
	named := maps.Clone(e.results)
	maps.DeleteFunc(named, func(name, _ string) bool { return !slices.Contains(plan.Variables(line), name) })
	return named
}

// maxVariableBytes is below what Linux lets one variable hold.
const maxVariableBytes = 120 << 10

func (e *evaluation) runShellStep(job plan.Job) plan.Outcome {
	for name, text := range e.results {
		if len(text) > maxVariableBytes {
			return plan.Outcome{Err: fmt.Errorf("$%s is too large for a variable; pass it in a file", name)}
		}
	}
	output := call{evaluation: e, alone: true}.stream()
	await := e.options.Runner.Start(runner.Request{
		Line: job.Run, Cwd: job.Dir, Env: e.results, Isolated: true,
		Reason: job.Reason, Timeout: e.timeout(), Confirm: e.confirm,
	})
	ran, err := await(e.ctx, runner.Wait{OnText: output.write})
	output.flush()
	err = cmp.Or(err, e.runError(ran))
	if !ran.Over() {
		if wait, err := e.options.Runner.Interrupt(ran.RequestID); err == nil {
			wait()
		}
		err = errors.New("it waited for input, which a step cannot give; pass it a flag such as --yes")
	}
	outcome := plan.Outcome{Err: err, Refused: e.refused, Unsure: e.unsure}
	command := ran.Command
	if command == nil {
		return outcome
	}
	outcome.Result = command.Output
	outcome.ExitCode = command.ExitCode
	outcome.Truncated = command.OmittedBytes > 0
	switch {
	case err != nil:
	case command.Failed():
		outcome.Err = fmt.Errorf("exit code %d", *command.ExitCode)
		outcome.Fixes = e.fixesFor(*command)
	case command.ExitCode == nil:
		outcome.Err = errors.New("its exit code is not known")
		outcome.Unsure = true
	}
	return outcome
}
