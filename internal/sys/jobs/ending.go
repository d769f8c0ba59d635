package jobs

import (
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

const (
	// pollInterval is the pause between two checks of the processes. They are not our children, so they
	// cannot be waited for.
	pollInterval = 10 * time.Millisecond
	// minGrace is what a process gets even if it ignores the request to end, since it may be in a step
	// that it does not want interrupted.
	minGrace = time.Second
	// killTimeout bounds the wait for a process that is stuck in the kernel, or is started again and again.
	killTimeout = 2 * time.Second
)

// Ending stops a job, as a rule by [Ending.Interrupt], [Ending.AbandonLine] and [Ending.Terminate] in that
// order, with [Ending.KillShell] as the last resort. It remembers each process that it has seen, so that one
// whose parent has gone is still known to be the job's. It is not safe for concurrent use.
type Ending struct {
	// Over, if set, reports whether the shell has finished with the command. What the shell starts after
	// that is somebody else's.
	Over func() bool
	// Borrowed says that the shell is a person's, which must not be suspended.
	Borrowed bool
	// PressKey, if set, types Ctrl-C into the terminal, which reaches another user's programs too.
	PressKey func()
	// ShellsToHold names the shells whose scripts would go on to their next step after Ctrl-C. Interrupt suspends
	// those scripts; see holding.go.
	ShellsToHold []string
	// HandlerPatterns are regular expressions for the ways in which such a script handles Ctrl-C, besides `trap`.
	HandlerPatterns []string

	job       Job
	seen      map[Moment]process // every process that has been found to be the job's
	spared    map[Moment]process // those that are left running; see spareHosts
	killed    map[Moment]bool
	signalled []process // those that a signal has reached, and that may be acting on it
	held      []process // the scripts that are suspended; see holding.go
	shellHeld bool
}

// Ending starts to follow the job's processes. It signals none yet.
func (j Job) Ending() *Ending {
	return &Ending{job: j, seen: map[Moment]process{}, spared: map[Moment]process{}, killed: map[Moment]bool{}}
}

// AbandonLine tells a shell to give up the rest of the line. It would otherwise take a program that handles
// Ctrl-C, or that has to be ended in another way, for one that has finished. The shell must trap [AbandonSignal].
func (e *Ending) AbandonLine() {
	e.members() // Record them now: once the shell is at its prompt, they cannot be told from others.
	if shell, found := e.job.currentShell(); found {
		sendAbandon(shell.pid)
	}
}

// InterruptShell sends SIGINT to the shell alone, for when there is no time to interrupt its programs.
func (e *Ending) InterruptShell() {
	e.members()
	if shell, found := e.job.currentShell(); found && !e.hasSeen(shell) {
		signal(shell.pid, syscall.SIGINT)
	}
}

// HasOtherUsersProcess reports whether the job has a process of another user's. No signal of ours reaches that,
// but Ctrl-C does if it is typed into the terminal.
func (e *Ending) HasOtherUsersProcess() bool { return slices.ContainsFunc(e.members(), isOtherUsers) }

// Interrupt does what one Ctrl-C would, even to a program that has turned that key off. With abandonLine,
// a shell that waits for that program is told too. It reports false if the key is ignored.
// The caller must call [Ending.Terminate] afterwards, which resumes what is suspended here.
func (e *Ending) Interrupt(abandonLine bool) (effective bool) {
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
			e.signalled = append(e.signalled, p)
		}
	}
	if e.PressKey != nil && slices.ContainsFunc(reached, isOtherUsers) {
		e.PressKey()
	} else {
		signal(target, syscall.SIGINT)
	}
	// With no program in the foreground, the shell itself is running the command.
	shellReacts := len(reached) == 0 && !shell.ignores(syscall.SIGINT)
	return len(e.signalled) > 0 || shellReacts
}

// PollInterrupted returns how many of the processes that have received Ctrl-C are still alive. The caller must
// call it again and again, since it also ends each held script whose program has gone.
func (e *Ending) PollInterrupted() (alive int) {
	// releaseIdle must come second. Otherwise a program could end between the two steps, and the count would be 0
	// while its script is still held.
	e.signalled = slices.DeleteFunc(e.signalled, func(p process) bool { return !isAlive(p) })
	e.releaseIdle()
	return len(e.signalled)
}

// HoldsScript reports whether a script is suspended, so that the command cannot end before Terminate.
func (e *Ending) HoldsScript() bool { return len(e.held) > 0 }

func isAlive(p process) bool {
	now, found := lookup(p.pid)
	return found && now.started == p.started && !now.dead
}

// Terminate asks the job's processes to end, gives those that do not ignore SIGTERM a grace
// period to save their work, and kills what is left.
func (e *Ending) Terminate(grace time.Duration) {
	began := time.Now()
	asked := Now()
	e.signalled = nil
	members := e.members()
	for _, p := range members {
		if signal(p.pid, syscall.SIGTERM) && !p.ignores(syscall.SIGTERM) {
			e.signalled = append(e.signalled, p)
		}
		resume(p.pid)
	}
	e.releaseAll()
	if len(members) == 0 {
		return
	}
	for slices.ContainsFunc(e.signalled, isAlive) && time.Since(began) < grace {
		time.Sleep(pollInterval)
	}
	// A process that has started since is probably doing the saving, unless it ignores SIGTERM.
	isHelper := func(p process) bool { return p.started.after(asked) && !p.ignores(syscall.SIGTERM) }
	for time.Since(began) < grace {
		left := e.members()
		worthWaiting := time.Since(began) < minGrace || slices.ContainsFunc(left, isHelper)
		if len(left) == 0 || !worthWaiting {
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
			if e.kill(p) {
				reached = true
			}
		}
		if !reached {
			return
		}
	}
}

// kill reports whether SIGKILL has reached a process, now or earlier.
func (e *Ending) kill(p process) bool {
	if signal(p.pid, syscall.SIGKILL) {
		e.killed[p.started] = true
	}
	return e.killed[p.started]
}

// KillShell ends the shell itself, at once.
func (e *Ending) KillShell() {
	e.members() // Record them now, while their parent still shows whose they are.
	if shell, found := e.job.currentShell(); found {
		e.seen[shell.started] = shell
		e.kill(shell)
	}
}

// Ended lists, oldest first, the processes that the job had and that are gone now.
func (e *Ending) Ended() (ended record.EndedProcesses) {
	for _, p := range slices.SortedFunc(maps.Values(e.seen), byAge) {
		if !isAlive(p) {
			ended = append(ended, record.EndedProcess{PID: p.pid, Name: p.name, Killed: e.killed[p.started]})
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
