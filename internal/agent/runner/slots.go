package runner

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// slot is a place for one run at a time: a terminal, or room for one of the agent's own.
type slot struct {
	shell    string
	name     string
	pooled   bool // it takes the runs that name no terminal
	borrowed bool // it is a person's
	busy     bool // guarded by the runner's lock

	terminal atomic.Pointer[core.Terminal] // nil until it is needed
	// Only the run that has the slot uses these.
	plain record.Fallback // why its commands are plain child processes
	// unprepared says that its shell has read the start-up files since the pagers and secrets were seen to.
	unprepared bool
	ledger     ledger
	jobList    jobList
}

// place is where a run will go.
type place struct {
	*slot
	dir string // empty: wherever its terminal is
}

const maxSlots = 32

// agentShell is the shell whose language agents write.
const agentShell = "bash"

var errBusy = errors.New("the terminal is busy")

// DefaultShell is the user's, unless agents do not speak it.
func DefaultShell() string {
	shell := shellint.DefaultProgram()
	if _, err := exec.LookPath(agentShell); err == nil && shellint.ForProgram(shell).Dialect().IsForeign() {
		return agentShell
	}
	return shell
}

// locate is called with the runner locked. It finds a free slot, which may be a new one that is not listed yet.
func (r *Runner) locate(request Request) (p place, err error) {
	if request.Cwd != "" {
		p.dir = r.workspace.Absolute(request.Cwd)
	}
	if request.TerminalID != "" {
		t, err := r.core.Terminal(request.TerminalID)
		if err != nil {
			return p, err
		} else if t.IsTab() {
			return p, errors.New("that is a browser's tab, which runs no commands")
		}
		if p.slot = r.slotOf(t); p.slot == nil {
			p.slot = &slot{borrowed: true}
			p.terminal.Store(t)
		}
		if p.busy {
			return place{}, errBusy
		}
		return p, nil
	}
	p.dir = cmp.Or(p.dir, r.dir, r.workspace.Root())
	shell := DefaultShell()
	if request.Shell != "" && request.Shell != filepath.Base(shell) {
		shell = request.Shell
	}
	for _, s := range r.slots {
		if t := s.terminal.Load(); !s.pooled || s.busy || s.shell != shell || t != nil && len(t.Running()) > 0 {
			continue // a person who watches may have started something
		} else if p.slot == nil || t != nil && t.ID() == request.preferred {
			p.slot = s
		}
	}
	if p.slot == nil && len(r.slots) >= maxSlots {
		return place{}, errBusy
	}
	p.slot = cmp.Or(p.slot, &slot{shell: shell, name: "agent", pooled: true})
	return p, nil
}

func (r *Runner) slotOf(t *core.Terminal) *slot {
	if at := slices.IndexFunc(r.slots, func(s *slot) bool { return s.terminal.Load() == t }); at >= 0 {
		return r.slots[at]
	}
	return nil
}

func (r *Runner) reserve(request Request) (place, error) {
	if r.life.Err() != nil {
		return place{}, context.Cause(r.life)
	}
	p, err := r.locate(request)
	if err == nil {
		if p.busy = true; !slices.Contains(r.slots, p.slot) {
			r.slots = append(r.slots, p.slot)
		}
	}
	return p, err
}

// release is called with the runner locked.
func (r *Runner) release(s *slot) {
	if s.busy = false; s.borrowed || s.terminal.Load() == nil {
		r.slots = slices.DeleteFunc(r.slots, func(other *slot) bool { return other == s })
	}
}

// resolve fills in what only the terminal knows.
func (p place) resolve() (dir, shell string) {
	if t := p.terminal.Load(); t != nil {
		info := t.Info()
		return cmp.Or(p.dir, info.Cwd), shellint.Name(cmp.Or(t.Status().Shell, p.shell, info.Shell, agentShell))
	}
	return p.dir, shellint.Name(p.shell)
}

// isAt reports whether the slot's shell is in a directory, which it can be in even if that has been deleted.
func (s *slot) isAt(dir string) bool {
	t := s.terminal.Load()
	if t == nil || s.plain != "" {
		return false
	}
	info := t.Info()
	return info.State != record.Exited && info.Cwd == dir
}

// discard closes a terminal of the agent's, as one closes a window: the shell hangs up on its jobs, and
// what has been detached from it stays.
func (s *slot) discard() {
	if t := s.terminal.Load(); t != nil && !s.borrowed {
		s.jobList.close(t)
		t.Close()
		s.terminal.Store(nil)
		s.plain = ""
	}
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
	for _, running := range r.Active(t.ID()) {
		if wait, err := r.Interrupt(running); err == nil {
			stopped := wait()
			ended = append(ended, stopped.Ended...)
			left = append(left, stopped.Left...)
		}
	}
	r.mu.Lock()
	s := r.slotOf(t)
	if s == nil || s.busy {
		r.mu.Unlock()
		t.Close()
		return ended, left
	}
	r.slots = slices.DeleteFunc(r.slots, func(other *slot) bool { return other == s })
	r.mu.Unlock()
	s.discard()
	return ended, left
}

// Active lists the ids of the runs that are not over in a terminal.
func (r *Runner) Active(terminalID string) (ids []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, running := range r.runs {
		if !running.over() && running.terminalID() == terminalID {
			ids = append(ids, id)
		}
	}
	return ids
}
