package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

const (
	// maxSlots is how many terminals one client may use at once.
	maxSlots = 32
	// agentShell is the shell whose language agents write.
	agentShell = "bash"
	// defaultName is the name of an agent's terminal that was given none.
	defaultName = "agent"
)

// These say why a request has found no slot, though it may find one later.
var (
	errBusy   = errors.New("the terminal is busy; wait for its command, or stop it")
	errNoSlot = fmt.Errorf("all %d terminals are in use; wait for a command to end, or close a terminal", maxSlots)
)

// slot takes one run at a time. It is a terminal, or room for one of the agent's own.
type slot struct {
	shell    string
	name     string
	pooled   bool // It takes the runs that name no terminal.
	borrowed bool // Its terminal is a person's.
	busy     bool // A run has it. The runner's lock guards this.
	// terminal is nil until one is needed.
	terminal atomic.Pointer[core.Terminal]
	// pipes shows the output of its piped runs, and is nil until there is one.
	pipes   atomic.Pointer[core.Terminal]
	adopted adoptedJobs
	// exports are the runner's if it is pooled.
	exports *exports
	// nextDir is where a cd has led that its shell has not run itself. The runner's lock guards this.
	nextDir string

	// Only the run that has the slot uses the other fields.

	// fallback, if set, says why it has no interactive shell, and runs its commands as plain processes.
	fallback record.Obstacle
	// unprepared says that its shell has read the start-up files again, which may have set a pager or a secret.
	unprepared bool
	// hasRun says that a command has been run in it, so that the agent may miss something of its shell.
	hasRun  bool
	secrets secretTracker
	jobList jobList
	state   shellState
}

// place is where a run will go. With an empty dir, that is wherever the slot's terminal is.
type place struct {
	*slot
	dir   string
	piped bool
}

// DefaultShell returns the user's shell, unless agents do not write its language.
func DefaultShell() string {
	program := shellint.DefaultProgram()
	if _, err := exec.LookPath(agentShell); err == nil && shellint.ForProgram(program).Dialect().IsForeign() {
		return agentShell
	}
	return program
}

// findPlace chooses a free slot, which may be a new one that is not listed yet. The caller holds mu.
func (r *Runner) findPlace(request Request) (p place, err error) {
	p.piped = request.Piped
	if request.Cwd != "" {
		p.dir = r.options.Workspace.Absolute(request.Cwd)
	}
	if request.TerminalID != "" {
		if p.slot, err = r.namedSlot(request.TerminalID); err != nil {
			return p, err
		}
		if p.borrowed && p.piped {
			return p, errors.New("only a terminal of the agent's own can run a command on pipes")
		}
		p.dir = cmp.Or(p.dir, p.nextDir)
		return p, nil
	}
	p.dir = cmp.Or(p.dir, r.dir, r.options.Workspace.Root())
	p.slot, err = r.pooledSlot(request)
	return p, err
}

func (r *Runner) namedSlot(terminalID string) (*slot, error) {
	t, err := r.options.Core.Terminal(terminalID)
	if err != nil {
		return nil, err
	}
	if t.IsTab() {
		return nil, errors.New("that is a browser's tab, which runs no commands")
	}
	s := r.slotOf(t)
	if s == nil {
		s = &slot{borrowed: true}
		s.terminal.Store(t)
	}
	if s.busy {
		return nil, errBusy
	}
	return s, nil
}

func (r *Runner) pooledSlot(request Request) (*slot, error) {
	shell := DefaultShell()
	if request.Shell != "" && request.Shell != filepath.Base(shell) {
		shell = request.Shell
	}
	var chosen *slot
	for _, s := range r.slots {
		if !s.pooled || s.busy || s.shell != shell {
			continue
		}
		t := s.terminal.Load()
		if t != nil && len(t.Running()) > 0 {
			continue // A person who watches has started something.
		}
		if chosen == nil || t != nil && t.ID() == request.preferredTerminal {
			chosen = s
		}
	}
	if chosen != nil {
		return chosen, nil
	}
	if len(r.slots) >= maxSlots {
		return nil, errNoSlot
	}
	return &slot{shell: shell, name: defaultName, pooled: true, exports: &r.exports}, nil
}

// slotOf returns a terminal's slot, or nil. The caller holds mu.
func (r *Runner) slotOf(t *core.Terminal) *slot {
	has := func(s *slot) bool { return s.terminal.Load() == t || s.pipes.Load() == t }
	if at := slices.IndexFunc(r.slots, has); at >= 0 {
		return r.slots[at]
	}
	return nil
}

// reserve finds a place for a request, and marks its slot as busy. The caller holds mu.
func (r *Runner) reserve(request Request) (place, error) {
	if r.ctx.Err() != nil {
		return place{}, context.Cause(r.ctx)
	}
	p, err := r.findPlace(request)
	if err != nil {
		return place{}, err
	}
	p.busy = true
	if !slices.Contains(r.slots, p.slot) {
		r.slots = append(r.slots, p.slot)
	}
	return p, nil
}

// free undoes reserve. Only a slot that has a terminal of the agent's stays listed. The caller holds mu.
func (r *Runner) free(s *slot) {
	s.busy = false
	if s.borrowed || s.terminal.Load() == nil {
		r.unlist(s)
	}
}

func (r *Runner) unlist(s *slot) {
	r.slots = slices.DeleteFunc(r.slots, func(other *slot) bool { return other == s })
}

// forgetDir sends later requests back to the workspace's root, from a directory in which nothing can run.
func (r *Runner) forgetDir(dir string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dir == dir {
		r.dir = ""
	}
	for _, s := range r.slots {
		if s.nextDir == dir {
			s.nextDir = ""
		}
	}
}

// resolve returns the directory and the shell's name, with what only the terminal knows filled in.
func (p place) resolve() (dir, shell string) {
	t := p.terminal.Load()
	if t == nil {
		return p.dir, shellint.Name(p.shell)
	}
	info := t.Info()
	return cmp.Or(p.dir, info.Cwd), shellint.Name(cmp.Or(t.Status().Shell, p.shell, info.Shell, agentShell))
}

// hasShell reports whether the slot's commands are typed into an interactive shell, and are not plain processes.
func (s *slot) hasShell() bool { return s.fallback == "" }

// hasShell is the slot's, but false for a piped run.
func (p place) hasShell() bool { return p.slot.hasShell() && !p.piped }

func (p place) dialect() shellint.Dialect {
	_, shell := p.resolve()
	return shellint.Find(shell).Dialect()
}

// auditKind names the kind of the run's terminal for the audit log.
func (p place) auditKind() string {
	switch {
	case !p.hasShell():
		return "process"
	case p.borrowed:
		return string(p.terminal.Load().Info().Kind)
	}
	return "agent"
}

// isAt reports whether the slot's shell is in a directory, which it can be in even if that has been deleted.
func (s *slot) isAt(dir string) bool {
	t := s.terminal.Load()
	if t == nil || !s.hasShell() {
		return false
	}
	info := t.Info()
	return info.State != record.Exited && info.Cwd == dir
}

// closeTerminal closes a terminal of the agent's, as one closes a window: the shell hangs up on its jobs, and
// what has been detached from it stays. It leaves a person's terminal alone.
func (s *slot) closeTerminal() {
	t := s.terminal.Load()
	if t == nil || s.borrowed {
		return
	}
	s.adopted.hangUp()
	s.jobList.close(t)
	t.Close()
	s.terminal.Store(nil)
	if pipes := s.pipes.Swap(nil); pipes != nil {
		pipes.Close()
	}
	if s.state.reports() {
		removeAll(append(stateFiles(s.state.files.State), s.state.files.Unread))
	}
	s.state = shellState{}
	s.fallback = ""
}

// Owns reports whether a terminal is one of this runner's.
func (r *Runner) Owns(t *core.Terminal) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.slotOf(t)
	return s != nil && !s.borrowed
}

// CloseTerminal stops the run in a terminal of the agent's, and closes it. It returns what the stop has ended,
// and what it has left running.
func (r *Runner) CloseTerminal(t *core.Terminal) (ended, left record.EndedProcesses) {
	for _, id := range r.Active(t.ID()) {
		wait, err := r.Interrupt(id)
		if err != nil {
			continue
		}
		stopped := wait()
		ended = append(ended, stopped.Ended...)
		left = append(left, stopped.Left...)
	}
	r.mu.Lock()
	s := r.slotOf(t)
	if s == nil || s.busy {
		r.mu.Unlock()
		t.Close()
		return ended, left
	}
	r.unlist(s)
	r.mu.Unlock()
	s.closeTerminal()
	return ended, left
}
