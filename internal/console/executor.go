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

// executor performs the steps of one run of a plan.
type executor struct {
	*Console
	before []target // those last used when the plan began

	keeping sync.Mutex
	places  map[string]*target // by key; nil if it could not be opened again
	orphans []target           // that a failed step has used, for its repair to take over
}

func (x *executor) Perform(ctx context.Context, job plan.Job) plan.Outcome {
	caller := Caller{Confirm: job.Confirm, OnText: job.OnText, OnNote: func(note string) { job.OnText(note + "\n") }}
	e := x.begin(ctx, caller, job.Dir, job.Results)
	e.executor, e.recent, e.results = x, slices.Clone(x.before), map[string]string{}
	for name, result := range job.Results {
		e.results[name] = strings.ReplaceAll(value.Text(result), "\x00", "")
	}
	if job.Run != "" {
		return e.runStep(job)
	}
	statements, err := compile(job.Console, slices.Collect(maps.Keys(job.Results)), forPlan)
	if err != nil {
		return plan.Outcome{Err: err}
	}
	inherited := x.restore(e, job.Places)
	e.perform(statements)
	outcome := plan.Outcome{Result: e.value, Err: errors.Join(append(e.errors, e.unsuccessful)...), Refused: e.refused, Private: e.private}
	outcome.Unsure = e.unsure
	outcome.LeftRunning = slices.ContainsFunc(e.started, func(id string) bool { return len(x.options.Runner.Active(id)) > 0 })
	if !e.private {
		outcome.Selectors = e.selectors
	}
	x.keeping.Lock()
	defer x.keeping.Unlock()
	for _, t := range slices.Concat(e.used, e.closed) {
		key := cmp.Or(inherited[t.id], t.id)
		if _, known := x.places[key]; outcome.Err != nil && !known && !slices.ContainsFunc(x.before, t.is) {
			x.orphans = append(x.orphans, t)
		}
		if t.own || t.kind == tabs {
			x.places[key], outcome.Places = &t, append(outcome.Places, placeOf(key, t, slices.ContainsFunc(e.closed, t.is)))
		}
	}
	return outcome
}

func (t target) is(other target) bool { return t.id == other.id }

func placeOf(key string, t target, closed bool) plan.Place {
	switch {
	case closed:
		return plan.Place{Key: key}
	case t.kind == tabs:
		return plan.Place{Key: key, URL: t.page.URL()}
	}
	return plan.Place{Key: key, Name: t.name, Dir: t.terminal.Info().Cwd}
}

// restore makes the places of earlier steps a step's recent ones. Those of an earlier process are opened
// again, and one that cannot be fails only the statement that wants it. It returns their keys by id.
func (x *executor) restore(e *evaluation, places []plan.Place) (keys map[string]string) {
	x.keeping.Lock()
	defer x.keeping.Unlock()
	keys = map[string]string{}
	for _, place := range places {
		if _, tried := x.places[place.Key]; !tried {
			t, err := e.reopen(place)
			if x.places[place.Key] = &t; err != nil {
				x.places[place.Key] = nil
				e.note("cannot open %s again: %v", place.Name+place.URL, err)
			}
		}
		if t := x.places[place.Key]; t != nil {
			keys[t.id], e.recent = place.Key, append(slices.DeleteFunc(e.recent, t.is), *t)
		}
	}
	return keys
}

func (e *evaluation) reopen(place plan.Place) (target, error) {
	if place.URL == "" {
		return e.openTerminalIn(place.Name, place.Dir)
	}
	for _, t := range e.known(e.ctx, tabs, e.confirm) {
		if t.id == place.Key { // the plan is resumed in the process that began it
			return t, nil
		}
	}
	return e.newTab(place.URL)
}

// leftBehind hands over a tab of a failed step that is at an address's origin. A nil executor has none.
func (x *executor) leftBehind(e *evaluation, address string) (_ target, found bool) {
	whole, err := browser.Address(address)
	if x == nil || err != nil {
		return target{}, false
	}
	open := e.known(e.ctx, tabs, e.confirm)
	x.keeping.Lock()
	defer x.keeping.Unlock()
	for _, t := range open {
		if slices.ContainsFunc(x.orphans, t.is) && strings.HasPrefix(whole+"/", t.page.Origin()+"/") {
			x.orphans = slices.DeleteFunc(x.orphans, t.is)
			return t, true
		}
	}
	return target{}, false
}

// resultsIn gives the earlier results that a command line names. As variables they stay text, whatever they hold.
func (e *evaluation) resultsIn(line string) map[string]string {
	named := maps.Clone(e.results)
	maps.DeleteFunc(named, func(name, _ string) bool { return !slices.Contains(plan.Variables(line), name) })
	return named
}

// maxVariable is below what Linux lets one variable hold.
const maxVariable = 120 << 10

func (e *evaluation) runStep(job plan.Job) plan.Outcome {
	for name, text := range e.results {
		if len(text) > maxVariable {
			return plan.Outcome{Err: fmt.Errorf("$%s is too large for a variable; pass it in a file", name)}
		}
	}
	output := call{evaluation: e, alone: true}.stream()
	await := e.options.Runner.Start(runner.Request{Line: job.Run, Cwd: job.Dir, Reason: job.Reason, Timeout: e.timeout(), Confirm: e.confirm, Env: e.results, Isolated: true})
	ran, err := await(e.ctx, runner.Wait{OnText: output.write})
	output.flush()
	if err = cmp.Or(err, e.refusal(ran)); !ran.Over() {
		if wait, err := e.options.Runner.Interrupt(ran.RequestID); err == nil {
			wait()
		}
		err = errors.New("it waited for input, which a step cannot give; pass it a flag such as --yes")
	}
	outcome, command := plan.Outcome{Err: err, Refused: e.refused, Unsure: e.unsure}, ran.Command
	if command == nil {
		return outcome
	}
	outcome.Result, outcome.ExitCode, outcome.Truncated = command.Output, command.ExitCode, command.OmittedBytes > 0
	if err == nil && command.Failed() {
		outcome.Err, outcome.Fixes = fmt.Errorf("exit code %d", *command.ExitCode), e.fixesFor(*command)
	} else if err == nil && command.ExitCode == nil {
		outcome.Err = errors.New("its exit code is not known")
		outcome.Unsure = true
	}
	return outcome
}
