// Package runner runs commands for agents: exactly, under the policy, and without ever hanging.
package runner

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Request asks for a command to be run. All but Line may be left out.
type Request struct {
	ID, Line, Reason string
	TerminalID       string
	Cwd, Shell       string
	Env              map[string]string
	Timeout, Yield   time.Duration
	// Isolated runs it in a subshell, in bash and zsh, so that it leaves nothing to the next.
	Isolated bool
	// Confirm asks a person. With nobody to ask, the answer is no.
	Confirm record.Confirmer

	preferred string // the terminal that has the variables of a script's earlier statements
}

// Runner is one client's. It is safe for concurrent use.
type Runner struct {
	core      *core.Core
	workspace *workspace.Workspace
	guard     *privacy.Guard
	analyzer  *analysis.Analyzer
	settings  *config.Store
	enabled   func(config.Run) bool
	gate      *gate.Gate
	life      context.Context // ends at Close
	quit      context.CancelCauseFunc
	working   sync.WaitGroup // added to only under mu, while life lasts
	closing   sync.Mutex     // so that a second Close waits for the first
	hurried   atomic.Bool    // There is no time left to wait for Ctrl-C.
	scratch   rundir.Owned   // for the scripts that shells load, and their history

	mu    sync.Mutex
	dir   string // where the last cd led
	slots []*slot
	runs  map[string]*run
	order []*run
}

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

// New returns a runner with no terminals.
func New(options Options) *Runner {
	life, quit := context.WithCancelCause(context.Background())
	return &Runner{
		core:      options.Core,
		workspace: options.Workspace,
		guard:     options.Guard,
		analyzer:  options.Analyzer,
		settings:  options.Settings,
		enabled:   options.Enabled,
		gate:      gate.New(options.Guard, "commands", "run.maxPerMinute"),
		life:      life,
		quit:      quit,
		runs:      map[string]*run{},
	}
}

const (
	maxRemembered = 20000 // ids
	maxWithOutput = 128
)

// Await waits for the run that Start has taken. If ctx ends first, so does the command, unless the request was
// a repeat: the first request may still want it.
type Await func(ctx context.Context, wait Wait) (record.Run, error)

// Start takes a request, and returns at once. One that repeats an id starts nothing, and gets the first's run.
func (r *Runner) Start(request Request) Await {
	request.ID = cmp.Or(request.ID, "run-"+terminal.NewID())
	r.mu.Lock()
	defer r.mu.Unlock()
	if first := r.runs[request.ID]; first != nil {
		return func(ctx context.Context, wait Wait) (record.Run, error) { return first.wait(ctx, wait), ctx.Err() }
	}
	ctx, stop := context.WithCancelCause(r.life)
	started := &run{runner: r, token: terminal.NewID(), request: request, stop: stop, done: make(chan struct{})}
	started.state = record.Run{RequestID: request.ID, Status: record.StillRunning, EnqueuedAt: time.Now()}
	r.remember(started)
	place, err := r.reserve(request)
	work := func() {
		defer stop(nil)
		defer started.conclude(place)
		panics.Recover(func() { started.perform(ctx, place, err) })
	}
	if r.life.Err() != nil { // it has no slot, and only says so
		go work()
	} else {
		r.working.Go(work)
	}
	return started.await
}

func (r *Runner) remember(started *run) {
	r.runs[started.request.ID], r.order = started, append(r.order, started)
	if old := len(r.order) - 1 - maxWithOutput; old >= 0 {
		r.order[old].forgetOutput()
	}
	if len(r.order) > maxRemembered {
		if oldest := r.order[0]; oldest.over() {
			delete(r.runs, oldest.request.ID)
		}
		r.order = r.order[1:]
	}
}

func (r *Runner) find(id string) (*run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if found := r.runs[id]; found != nil {
		return found, nil
	}
	return nil, record.Refuse(record.CommandNotFound, "there is no run with the requestId %.60q", id)
}

func (u *run) await(ctx context.Context, wait Wait) (record.Run, error) {
	result := u.wait(ctx, wait)
	if ctx.Err() != nil {
		u.stop(errCancelled)
		<-u.done
		return trimmed(u.look(), 0, wait.Redact), ctx.Err()
	}
	return result, nil
}

// Interrupt presses Ctrl-C, ends the command if that does not, and returns it.
func (r *Runner) Interrupt(id string) (wait func() record.Run, err error) {
	target, err := r.find(id)
	if err != nil {
		return nil, err
	}
	target.stop(errInterrupted)
	return func() record.Run {
		<-target.done
		return trimmed(target.look(), 0, nil)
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
	r.quit(errCancelled)
	r.mu.Unlock()
	r.closeFreeSlots()
	r.scratch.Remove()
	r.working.Wait()
	r.closeFreeSlots()
}

func (r *Runner) closeFreeSlots() {
	r.mu.Lock()
	free := slices.DeleteFunc(slices.Clone(r.slots), func(s *slot) bool { return s.busy })
	r.slots = slices.DeleteFunc(r.slots, func(s *slot) bool { return !s.busy })
	r.mu.Unlock()
	var closing sync.WaitGroup
	for _, s := range free {
		closing.Go(s.discard)
	}
	closing.Wait()
}

func environ(env map[string]string) (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, name+"="+env[name])
	}
	return entries
}

// CheckEnv refuses names that a shell could not take as those of variables.
func CheckEnv(env map[string]string) (bad string, found bool) {
	for name, value := range env {
		if !syntax.ValidName(name) || strings.Contains(value, "\x00") {
			return name, true
		}
	}
	return "", false
}

// Knows reports whether there has been a request with an id.
func (r *Runner) Knows(id string) bool {
	_, err := r.find(id)
	return err == nil
}
