// Package runner runs commands for agents: exactly, under the policy, and without ever hanging.
//
// A run is one [Request] and all that comes of it. In this package it is an execution, and clients get snapshots
// of that as a [record.Run]. A run makes an attempt to start its command, and a second one only if the shell showed
// no prompt. The processes of an attempt are a [jobs.Job]. The command is typed into an interactive shell. If no
// such shell can be had, it runs as a plain process, `SHELL -c LINE`, with no PTY and no input (child.go).
//
// [Runner.Start] gives each run a goroutine of its own. The run reserves a terminal (slots.go), passes the policy
// (admit.go), gets a shell (open.go), is typed and watched (attempt.go), and is stopped if it must be
// (terminate.go). Clients follow it with [Runner.Wait] (wait.go), and answer its questions with [Runner.Send]
// (input.go). state.go carries what a command has exported to the next, in whichever terminal that runs. What is said to a shell in its own language comes from shellint.
package runner

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/agent/grants"
	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/internal/terminal"
)

const (
	// maxRemembered is how many request ids are kept, so that a repeated request does not run again. At the
	// default run.maxPerMinute, that covers at least the last 13 minutes of commands.
	maxRemembered = 20000
	// maxWithOutput is how many of the latest runs keep their output. With the default run.maxOutputBytes, that
	// is at most 8 MiB.
	maxWithOutput = 128
)

// Options are what a runner works with.
type Options struct {
	Settings  *config.Store
	Workspace *workspace.Workspace
	Guard     *privacy.Guard
	Analyzer  *analysis.Analyzer
	Core      *core.Core
	// Enabled says, of the settings for a directory, whether commands may run there.
	Enabled func(config.Run) bool
}

// Runner serves one client. It is safe for concurrent use.
type Runner struct {
	options Options
	gate    *gate.Gate
	memory  policy.Memory
	grants  grants.Store
	// scratch holds the scripts that shells load, their reports and their history, and the saved outputs.
	scratch rundir.Owned
	saved   savedOutputs
	// exports are those of the runs that name no terminal.
	exports exports

	// ctx ends when the runner is closed.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// working counts what Close waits for. It is added to only under mu, and only until ctx ends.
	working sync.WaitGroup
	// closing makes a second Close wait for the first.
	closing sync.Mutex
	// hurried is set when there is no time left to wait for Ctrl-C.
	hurried atomic.Bool

	mu sync.Mutex
	// dir is where the last cd led, and so where a request without a directory runs.
	dir string
	// lastAsked is when the latest request that names no terminal came.
	lastAsked time.Time
	slots     []*slot
	byID      map[string]*execution
	byAge     []*execution
	// watched are the readers of others' commands, by the command's id.
	watched map[string]*execution
}

// New returns a runner with no terminals.
func New(options Options) *Runner {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Runner{
		options: options,
		gate:    gate.New(options.Guard, "commands", "run.maxPerMinute"),
		ctx:     ctx,
		cancel:  cancel,
		byID:    map[string]*execution{},
		watched: map[string]*execution{},
	}
}

// Await waits for the run that Start has taken. If ctx ends first, the command is stopped. A repeated request
// does not stop it, since the first request may still want it.
type Await func(ctx context.Context, wait Wait) (record.Run, error)

// Start takes a request, and returns at once. One that repeats an id starts nothing, and gets the first's run.
func (r *Runner) Start(request Request) Await {
	request.ID = cmp.Or(request.ID, "run-"+terminal.NewID())
	r.mu.Lock()
	defer r.mu.Unlock()
	if first := r.byID[request.ID]; first != nil {
		return func(ctx context.Context, wait Wait) (record.Run, error) { return first.wait(ctx, wait), ctx.Err() }
	}
	ctx, stop := context.WithCancelCause(r.ctx)
	asked := time.Now()
	if request.TerminalID == "" {
		r.lastAsked = asked
	}
	e := &execution{
		runner:   r,
		request:  request,
		token:    terminal.NewID(),
		stop:     stop,
		stopping: ctx.Done(),
		done:     make(chan struct{}),
		state:    record.Run{RequestID: request.ID, Status: record.StillRunning, EnqueuedAt: asked},
	}
	r.remember(e)
	p, placeErr := r.reserve(request)
	work := func() {
		defer stop(nil)
		// Each step recovers by itself, so that a panic still frees the slot and wakes those who wait.
		panics.Recover(func() { e.perform(ctx, p, placeErr) })
		panics.Recover(e.recordEnd)
		panics.Recover(func() { e.release(p) })
	}
	if r.ctx.Err() != nil {
		go work() // The run has no slot and only reports that, so Close need not wait for it.
	} else {
		r.working.Go(work)
	}
	return e.await
}

// remember lists a new run, and trims the old ones. The caller holds mu.
func (r *Runner) remember(e *execution) {
	r.byID[e.request.ID] = e
	r.byAge = append(r.byAge, e)
	if old := len(r.byAge) - 1 - maxWithOutput; old >= 0 {
		r.byAge[old].forgetOutput()
	}
	if len(r.byAge) > maxRemembered {
		if oldest := r.byAge[0]; oldest.isOver() {
			delete(r.byID, oldest.request.ID)
		}
		r.byAge = r.byAge[1:]
	}
}

func (r *Runner) find(id string) (*execution, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.byID[id]; e != nil {
		return e, nil
	}
	return nil, record.Refuse(record.CommandNotFound, "there is no run with the requestId %.60q", id)
}

// Knows reports whether there has been a request with an id.
func (r *Runner) Knows(id string) bool {
	_, err := r.find(id)
	return err == nil
}

// Active lists the ids of the runs that are not over in a terminal.
func (r *Runner) Active(terminalID string) (ids []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, e := range r.byID {
		if !e.isOver() && e.terminalID() == terminalID {
			ids = append(ids, id)
		}
	}
	return ids
}

// Interrupt presses Ctrl-C, and ends the command if that does not. The function that it returns waits for the end.
func (r *Runner) Interrupt(id string) (wait func() record.Run, err error) {
	e, err := r.find(id)
	if err != nil {
		return nil, err
	}
	e.stop(errInterrupted)
	return func() record.Run {
		<-e.done
		return forClient(e.snapshot(), 0, nil)
	}, nil
}

// Summary counts the runs that are over.
func (r *Runner) Summary() audit.Summary { return r.gate.Summary() }

// Hurry is Close for a process that has been told to end: the runs get SIGTERM without waiting for Ctrl-C.
func (r *Runner) Hurry() {
	r.hurried.Store(true)
	r.Close()
}

// Close stops every run, and closes the agent's terminals. What need not wait for the runs is done first,
// since an impatient client may kill this process meanwhile.
func (r *Runner) Close() {
	r.closing.Lock()
	defer r.closing.Unlock()
	r.mu.Lock()
	r.cancel(errCancelled)
	r.mu.Unlock()
	r.closeFreeSlots()
	r.scratch.Remove()
	r.grants.Close()
	r.working.Wait()
	r.closeFreeSlots()
}

func (r *Runner) closeFreeSlots() {
	r.mu.Lock()
	free := slices.DeleteFunc(slices.Clone(r.slots), func(s *slot) bool { return s.busy })
	r.slots = slices.DeleteFunc(r.slots, func(s *slot) bool { return !s.busy })
	r.mu.Unlock()
	var closers sync.WaitGroup
	for _, s := range free {
		closers.Go(func() { panics.Recover(s.closeTerminal) })
	}
	closers.Wait()
}

// settingsFor returns the settings that hold for commands in a directory.
func (r *Runner) settingsFor(dir string) config.Run { return r.options.Settings.For(dir).Run }
