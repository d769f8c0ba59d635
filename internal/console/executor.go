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

	"github.com/termlsp/termlsp/internal/browser"
	"github.com/termlsp/termlsp/internal/plan"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/runner"
	"github.com/termlsp/termlsp/internal/value"
)

// executor performs the steps of one run of a plan.
type executor struct {
	*Console

	keeping sync.Mutex
	opened  []target // by steps that have succeeded
	orphans []target // tabs that a failed step opened, for its repair to take over
}

func (x *executor) Perform(ctx context.Context, job plan.Job) plan.Outcome {
	caller := Caller{Confirm: job.Confirm, OnText: job.OnText, OnNote: func(note string) { job.OnText(note + "\n") }}
	e := x.begin(ctx, caller, job.Dir, job.Results)
	e.executor = x
	if job.Run != "" {
		return e.runStep(job)
	}
	statements, err := compile(job.Console, slices.Collect(maps.Keys(job.Results)), forPlan)
	if err != nil {
		return plan.Outcome{Err: err}
	}
	e.perform(statements)
	err = errors.Join(append(e.errors, e.unsuccessful)...)
	x.keeping.Lock()
	defer x.keeping.Unlock()
	if err == nil {
		x.opened = append(x.opened, e.opened...)
	} else {
		x.orphans = append(x.orphans, e.opened...)
	}
	return plan.Outcome{Result: e.value, Err: err, Refused: e.refused, Selectors: e.selectors}
}

// maxVariable is below what Linux lets one variable hold.
const maxVariable = 120 << 10

// runStep passes earlier results as variables, so that they stay text whatever they hold.
func (e *evaluation) runStep(job plan.Job) plan.Outcome {
	request := runner.Request{Line: job.Run, Cwd: job.Dir, Reason: job.Reason, Timeout: e.timeout(), Confirm: e.confirm, Env: map[string]string{}}
	for name, result := range job.Results {
		if request.Env[name] = strings.ReplaceAll(value.Text(result), "\x00", ""); len(request.Env[name]) > maxVariable {
			return plan.Outcome{Err: fmt.Errorf("$%s is too large for a variable; export it to a file instead", name)}
		}
	}
	output := call{evaluation: e, alone: true}.stream()
	id, _ := e.options.Runner.Start(request)
	ran, err := e.options.Runner.Await(e.ctx, id, runner.Wait{OnText: output.write})
	output.flush()
	if err = cmp.Or(err, e.refusal(ran)); !ran.Over() {
		if wait, err := e.options.Runner.Interrupt(id); err == nil {
			wait()
		}
		err = errors.New("it waited for input, which a step cannot give; pass it a flag such as --yes")
	}
	outcome := plan.Outcome{Err: err, Refused: e.refused}
	if command := ran.Command; command != nil {
		if outcome.Result, outcome.ExitCode = command.Output, command.ExitCode; err == nil && command.Failed() {
			outcome.Err, outcome.Fixes = fmt.Errorf("exit code %d", *command.ExitCode), e.fixesFor(*command)
		} else if err == nil && command.ExitCode == nil {
			outcome.Err = errors.New("its exit code is not known")
		}
	}
	return outcome
}

// leftBehind hands over a tab of a failed step that is at an address's origin. A nil executor has none.
func (x *executor) leftBehind(e *evaluation, address string) (_ target, found bool) {
	whole, err := browser.Address(address)
	if x == nil || err != nil {
		return target{}, false
	}
	open, _ := e.list(e.ctx, tabs, e.confirm, false) // which fails only for others' tabs
	x.keeping.Lock()
	defer x.keeping.Unlock()
	for _, t := range open {
		at := slices.IndexFunc(x.orphans, func(orphan target) bool { return orphan.id == t.id })
		if at >= 0 && strings.HasPrefix(whole+"/", t.page.Origin()+"/") {
			x.orphans = slices.Delete(x.orphans, at, at+1)
			return t, true
		}
	}
	return target{}, false
}

func (x *executor) Places() (places []plan.Place) {
	x.keeping.Lock()
	defer x.keeping.Unlock()
	for _, t := range x.opened {
		var place plan.Place
		switch {
		case t.kind == terminals && t.gone() == nil:
			place = plan.Place{Name: t.name, Dir: t.terminal.Info().Cwd}
		case t.kind == tabs && !errors.Is(t.gone(), browser.ErrTabClosed): // a crash must not lose it
			place.URL = t.page.URL()
		}
		if place != (plan.Place{}) && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}

func (x *executor) Reopen(ctx context.Context, confirm record.Confirmer, place plan.Place) (err error) {
	e := x.begin(ctx, Caller{Confirm: confirm}, x.Dir(), nil)
	open, _ := e.list(ctx, tabs, confirm, false) // which fails only for others' tabs
	var opened target
	if at := slices.IndexFunc(open, func(t target) bool { return t.page.URL() == place.URL }); at >= 0 {
		opened = open[at]
	} else if place.URL != "" {
		opened, err = e.openTab(place.URL)
	} else {
		opened, err = e.openTerminalIn(place.Name, place.Dir)
	}
	if err == nil {
		e.use(opened)
		x.keeping.Lock()
		defer x.keeping.Unlock()
		x.opened = append(x.opened, opened)
	}
	return err
}
