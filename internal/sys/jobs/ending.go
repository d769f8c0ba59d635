package jobs

import (
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

const (
	// pollInterval is the pause between two looks at processes that are not our children, and so cannot be waited for.
	pollInterval = 10 * time.Millisecond
	// leastGrace is what a process gets even if it ignores the request to end, since it may be in a step
	// that it does not want interrupted.
	leastGrace = time.Second
	// killTimeout bounds the wait for a process that is stuck in the kernel, or is started again and again.
	killTimeout = 2 * time.Second
)

// Ending brings a job to its end, and remembers its processes: one whose parent has gone is still known.
// It is for one goroutine.
type Ending struct {
	// Over, if set, reports whether the shell has finished with the command. What the shell starts after
	// that is somebody else's.
	Over func() bool
	// Borrowed says that the shell is a person's, which must not be suspended.
	Borrowed bool
	// PressKey, if set, types Ctrl-C into the terminal, which reaches another user's programs too.
	PressKey func()

	job       Job
	seen      map[Moment]process
	spared    map[Moment]process
	killed    map[Moment]bool
	heard     []process // those that a signal has reached, and that may be acting on it
	held      []process // the scripts that are kept from their next step
	shellHeld bool
}

// Ending starts to follow the job's processes. It signals none yet.
func (j Job) Ending() *Ending {
	return &Ending{job: j, seen: map[Moment]process{}, spared: map[Moment]process{}, killed: map[Moment]bool{}}
}

// Abandon tells a shell to give up the rest of the line. It would otherwise take a program that handles
// Ctrl-C, or that has to be ended in another way, for one that has finished.
func (e *Ending) Abandon() {
	e.members() // They are the command's only until the shell is back at its prompt.
	if shell, found := e.job.currentShell(); found {
		sendAbandon(shell.pid)
	}
}

// InterruptShell is a Ctrl-C for the shell alone, for when there is no time to give its programs one.
func (e *Ending) InterruptShell() {
	e.members()
	if shell, found := e.job.currentShell(); found && !e.hasSeen(shell) {
		signal(shell.pid, syscall.SIGINT)
	}
}

// HasForbidden reports whether the job has a process of another user's, which only the key itself can reach.
func (e *Ending) HasForbidden() bool { return slices.ContainsFunc(e.members(), isForbidden) }

// Interrupt does what one Ctrl-C would, even to a program that has turned that key off. With abandonLine,
// a shell that waits for that program is told too. It reports false if the key is ignored. Terminate must follow.
func (e *Ending) Interrupt(abandonLine bool) (heard bool) {
	members := e.members()
	shell, found := e.job.currentShell()
	if !found {
		return false
	}
	target := shell.interruptTarget()
	isReached := func(p process) bool { return -p.group == target || p.pid == target }
	if abandonLine && !isReached(shell) {
		signal(shell.pid, syscall.SIGINT)
		sendAbandon(shell.pid)
	}
	e.holdScripts(shell, members)
	reached := slices.DeleteFunc(e.members(), func(p process) bool { return !isReached(p) })
	for _, p := range reached {
		if !p.ignores(syscall.SIGINT) && !e.isHeld(p) {
			e.heard = append(e.heard, p)
		}
	}
	if e.PressKey != nil && slices.ContainsFunc(reached, isForbidden) {
		e.PressKey()
	} else {
		signal(target, syscall.SIGINT)
	}
	return len(e.heard) > 0 || len(reached) == 0 && !shell.ignores(syscall.SIGINT)
}

// Answering counts the processes that have heard Ctrl-C and have not ended yet. It is to be asked again and
// again, since it also ends each script whose program has gone.
func (e *Ending) Answering() int {
	// This comes first, so that none can end unseen by releaseIdle and yet not be counted.
	e.heard = slices.DeleteFunc(e.heard, func(p process) bool { return !isAlive(p) })
	e.releaseIdle()
	return len(e.heard)
}

// Holding reports whether a script is held, so that the command cannot end before Terminate.
func (e *Ending) Holding() bool { return len(e.held) > 0 }

func isAlive(p process) bool {
	now, found := lookup(p.pid)
	return found && now.born == p.born && !now.dead
}

// Terminate asks the job's processes to end, gives those that hear it the grace to save their work, and
// kills what is left.
func (e *Ending) Terminate(grace time.Duration) {
	began := time.Now()
	asked := Now()
	e.heard = nil
	members := e.members()
	for _, p := range members {
		if signal(p.pid, syscall.SIGTERM) && !p.ignores(syscall.SIGTERM) {
			e.heard = append(e.heard, p)
		}
		resume(p.pid)
	}
	e.releaseAll()
	if len(members) == 0 {
		return
	}
	for slices.ContainsFunc(e.heard, isAlive) && time.Since(began) < grace {
		time.Sleep(pollInterval)
	}
	// What was started since, unless it is deaf too, is probably doing the saving.
	isHelper := func(p process) bool { return p.born.after(asked) && !p.ignores(syscall.SIGTERM) }
	for time.Since(began) < grace {
		left := e.members()
		if len(left) == 0 || time.Since(began) >= leastGrace && !slices.ContainsFunc(left, isHelper) {
			break
		}
		time.Sleep(pollInterval)
	}
	e.killMembers()
}

func (e *Ending) killMembers() {
	for began := time.Now(); time.Since(began) < killTimeout; time.Sleep(pollInterval) {
		reached := false
		for _, p := range e.members() {
			reached = e.kill(p) || reached
		}
		if !reached {
			return
		}
	}
}

func (e *Ending) kill(p process) bool {
	e.killed[p.born] = signal(p.pid, syscall.SIGKILL) || e.killed[p.born]
	return e.killed[p.born]
}

// KillShell ends the shell itself, at once.
func (e *Ending) KillShell() {
	e.members() // Their parent still shows whose they are.
	if shell, found := e.job.currentShell(); found {
		e.seen[shell.born] = shell
		e.kill(shell)
	}
}

// Ended lists, oldest first, the processes that the job had and that are gone now.
func (e *Ending) Ended() (ended record.EndedProcesses) {
	for _, p := range slices.SortedFunc(maps.Values(e.seen), byAge) {
		if !isAlive(p) {
			ended = append(ended, record.EndedProcess{PID: p.pid, Name: p.name, Killed: e.killed[p.born]})
		}
	}
	return ended
}

// Left lists, oldest first, the job's processes that still run: those that were spared, and those that no signal
// of ours could end.
func (e *Ending) Left() (left record.EndedProcesses) {
	known := slices.AppendSeq(slices.Collect(maps.Values(e.seen)), maps.Values(e.spared))
	slices.SortFunc(known, byAge)
	for _, p := range known {
		if isAlive(p) {
			left = append(left, record.EndedProcess{PID: p.pid, Name: p.name})
		}
	}
	return left
}

// Survived reports whether a process that was to be ended still runs.
func (e *Ending) Survived() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(e.seen)), isAlive)
}
