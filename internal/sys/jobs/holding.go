package jobs

import (
	"slices"
	"syscall"
	"time"
)

// When a program handles Ctrl-C and then exits, bash takes it that the key was meant for that program alone,
// and goes on to its next step. So a script or a subshell is held, that is suspended with
// SIGSTOP, while its program ends.

// holdTimeout bounds the wait for a shell to stop.
const holdTimeout = 500 * time.Millisecond

// holdScripts suspends the shells among the members that wait for a program. One that traps Ctrl-C is left to
// its trap, which would never run otherwise.
func (e *Ending) holdScripts(shell process, members []process) {
	for _, p := range members {
		waits := slices.ContainsFunc(members, func(child process) bool { return child.parent == p.pid })
		if !waits || p.session != shell.session || !slices.Contains(e.ShellsToHold, program(p)) {
			continue
		}
		if !p.ignores(syscall.SIGINT) && e.trapsInterrupt(p) {
			continue
		}
		isJob := p.parent == shell.pid && !e.job.dedicated
		if e.Borrowed && (isJob || p.pid == shell.pid) {
			signal(p.pid, syscall.SIGTERM) // A wrapper would suspend itself along with its shell.
			continue
		}
		if isJob && !e.shellHeld {
			// The shell would take the terminal back from a suspended job, so it is suspended first.
			e.shellHeld = hold(shell)
		}
		if hold(p) {
			e.held = append(e.held, p)
		}
	}
}

// hold suspends a process, and waits until it has stopped. It reports false if the signal failed.
func hold(p process) bool {
	if !suspend(p.pid) {
		return false
	}
	for began := time.Now(); time.Since(began) < holdTimeout; time.Sleep(time.Millisecond) {
		if now, found := lookup(p.pid); !found || now.stopped || now.dead {
			break
		}
	}
	return true
}

// releaseIdle lets go of each held shell whose programs have ended. If Ctrl-C has killed one of those, the shell
// ends by itself. Otherwise SIGTERM ends it, which still runs its exit trap.
func (e *Ending) releaseIdle() {
	if len(e.held) == 0 {
		return
	}
	all := processes()
	var stillHeld []process
	for _, p := range e.held {
		busy := slices.ContainsFunc(all, func(child process) bool { return child.parent == p.pid && !child.dead })
		if busy {
			stillHeld = append(stillHeld, p)
		} else if isAlive(p) {
			if !willEnd(p, all) {
				signal(p.pid, syscall.SIGTERM)
			}
			resume(p.pid)
			e.signalled = append(e.signalled, p)
		}
	}
	e.held = stillHeld
	if len(e.held) == 0 {
		e.releaseAll()
	}
}

// willEnd reports whether a shell has had Ctrl-C, and will find that all its programs have died of it.
func willEnd(shell process, all []process) bool {
	children := slices.DeleteFunc(slices.Clone(all), func(p process) bool { return p.parent != shell.pid })
	isOther := func(p process) bool { return p.killedBy != syscall.SIGINT || p.group != shell.group }
	return len(children) > 0 && !slices.ContainsFunc(children, isOther) && !shell.ignores(syscall.SIGINT)
}

// releaseAll resumes the job's own shell last, so that it never finds one of its jobs suspended.
func (e *Ending) releaseAll() {
	for _, p := range e.held {
		if isAlive(p) {
			resume(p.pid)
		}
	}
	if shell, found := e.job.currentShell(); found && e.shellHeld {
		resume(shell.pid)
	}
	e.held = nil
	e.shellHeld = false
}

func (e *Ending) isHeld(p process) bool {
	return slices.ContainsFunc(e.held, func(held process) bool { return held.started == p.started })
}
