package jobs

import (
	"cmp"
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

	job    Job
	seen   map[Moment]process
	killed map[Moment]bool
	heard  []process // those that a signal has reached, and that may be acting on it
}

// Ending starts to follow the job's processes. It signals none yet.
func (j Job) Ending() *Ending {
	return &Ending{job: j, seen: map[Moment]process{}, killed: map[Moment]bool{}}
}

// members lists the job's living processes, oldest first, so that a script is signalled before the
// program that it waits for, and does not go on to its next.
func (e *Ending) members() (members []process) {
	all := readTable()
	over := e.Over != nil && e.Over() // This is asked second, so that it holds for all that the table has.
	if over {
		e.job.Release()
	}
	for _, p := range all {
		if !p.dead && e.owns(p, all, over) {
			members = append(members, p)
		}
	}
	for _, p := range members {
		e.seen[p.born] = p
	}
	slices.SortFunc(members, byAge)
	return members
}

func byAge(a, b process) int {
	return cmp.Or(cmp.Compare(a.born.time, b.born.time), cmp.Compare(a.pid, b.pid))
}

func (e *Ending) owns(p process, all table, over bool) bool {
	job := e.job
	if !job.Known() {
		return false
	}
	if p.born == job.shell.born {
		// With another name, the shell has become the command's program by `exec`.
		return job.dedicated || !over && p.name != job.shell.name
	}
	line := job.lineage(p, all)
	if len(line) == 0 {
		return false
	}
	if slices.ContainsFunc(line, e.hasSeen) {
		return true
	}
	eldest := line[len(line)-1]
	if eldest.born == job.shell.born {
		return true
	}
	if all[eldest.parent].born == job.shell.born {
		return !over
	}
	if slices.ContainsFunc(line, job.marked) {
		return true
	}
	return !job.tag.isSet() && (job.dedicated || !over) && job.leftInSession(eldest, all)
}

func (e *Ending) hasSeen(p process) bool {
	_, seen := e.seen[p.born]
	return seen
}

// Abandon tells a shell to give up the rest of the line. It would otherwise take a program that handles
// Ctrl-C, or that has to be ended in another way, for one that has finished.
func (e *Ending) Abandon() {
	e.members() // They are the command's only until the shell is back at its prompt.
	if shell, found := e.job.currentShell(); found {
		sendAbandon(shell.pid)
	}
}

// Interrupt does what one Ctrl-C would, even to a program that has turned that key off. With abandonLine,
// a shell that waits for that program is told too. It reports false if the key is ignored.
func (e *Ending) Interrupt(abandonLine bool) (heard bool) {
	members := e.members()
	shell, found := e.job.currentShell()
	if !found {
		return false
	}
	target := shell.interruptTarget()
	isReached := func(p process) bool { return -p.group == target || p.pid == target }
	for _, p := range members {
		if isReached(p) && !p.ignores(syscall.SIGINT) {
			e.heard = append(e.heard, p)
		}
	}
	if abandonLine && !isReached(shell) {
		signal(shell.pid, syscall.SIGINT)
		sendAbandon(shell.pid)
	}
	signal(target, syscall.SIGINT)
	return len(e.heard) > 0 || !slices.ContainsFunc(members, isReached) && !shell.ignores(syscall.SIGINT)
}

// Await waits until the processes that have heard a signal have ended, or until a deadline.
func (e *Ending) Await(deadline time.Time) {
	for slices.ContainsFunc(e.heard, isAlive) && time.Now().Before(deadline) {
		time.Sleep(pollInterval)
	}
}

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
	if len(members) == 0 {
		return
	}
	for _, p := range members {
		if signal(p.pid, syscall.SIGTERM) && !p.ignores(syscall.SIGTERM) {
			e.heard = append(e.heard, p)
		}
		resume(p.pid)
	}
	e.Await(began.Add(grace))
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

// KillShell ends the shell itself, at once. Unlike a hang-up, that leaves its earlier jobs alone.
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
