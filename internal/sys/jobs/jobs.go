// Package jobs looks at the processes that a shell has started: which belong to one command,
// whether they wait for the keyboard, and how to end them all.
//
// A [Job] is made before a command starts. [Job.Keyboard] tells whether it waits for input, and an
// [Ending] stops it; members.go decides which processes are its own. All of it reads the system's
// process table, through one file for each system.
package jobs

import (
	"os"
	"slices"
	"syscall"

	"github.com/termlsp/termlsp/internal/sys/proc"
)

// process is a row of the system's process table.
type process struct {
	pid, parent, group, session int
	foreground                  int    // the foreground group of its terminal
	terminal                    string // that terminal's path, such as /dev/pts/3
	name                        string
	started                     Moment
	running                     bool // Only Linux has this in its table, so ask isRunning.
	stopped, dead               bool
	killedBy                    syscall.Signal // known only while it is a zombie
	ignored                     uint64         // a bit for each signal that it ignores, the lowest for signal 1
}

func (p process) ignores(signal syscall.Signal) bool { return p.ignored>>(signal-1)&1 != 0 }

// table holds the system's processes by their ids.
type table map[int]process

func readTable() table {
	all := table{}
	for _, p := range processes() {
		all[p.pid] = p
	}
	return all
}

// Moment is a point in the order in which processes start. A process's Moment also identifies it,
// since unlike its pid that is never given to another.
type Moment struct {
	time int64
	pid  int // It orders the processes that start within one tick of the clock.
}

func (m Moment) after(other Moment) bool {
	return m.time > other.time || m.time == other.time && m.pid > other.pid
}

// Job is the processes of one command. What earlier commands left running is no part of it, nor is
// anything that those start later.
type Job struct {
	shell process // as it was when the command began
	since Moment
	// dedicated says that the shell was started for this command alone, and so is one of its processes.
	dedicated bool
	// A tag or a marker is inherited by all that the command starts, and so identifies even a daemon
	// that has left both its parent and its session. Either may be unset.
	tag    tag
	marker string
}

// Of returns a job that has no processes yet. It is enough for [Job.Keyboard].
func Of(shell int) Job {
	p, _ := lookup(shell)
	return Job{shell: p, since: Now()}
}

// Begin returns the job of the command that a waiting shell is about to be given. The caller must
// call [Job.Release] when the command is over.
func Begin(shell int) Job {
	job := Of(shell)
	if job.Known() {
		job.tag = newTag(shell)
	}
	return job
}

// Dedicated returns the job of a shell that was started for one command, later than since. The marker
// is an entry of its environment, NAME=value, that no other process was given.
func Dedicated(shell int, since Moment, marker string) Job {
	job := Of(shell)
	job.since = since
	job.dedicated = true
	job.marker = marker
	return job
}

// Release takes the tag off the shell, so that what it starts from now on is not taken for the command's.
func (j Job) Release() {
	if _, found := j.currentShell(); found {
		j.tag.remove(j.shell.pid)
	}
}

// Known reports whether the job's shell was found. The shell of an editor's terminal may not be.
func (j Job) Known() bool { return j.shell.pid > 1 }

// ShellPID returns the process id of the job's shell.
func (j Job) ShellPID() int { return j.shell.pid }

// Running reports whether the command has a living process.
func (j Job) Running() bool { return len(j.Ending().members()) > 0 }

// HangUp sends SIGHUP to the jobs of a shell, if the shell has ended. The ids are their process groups.
func (j Job) HangUp(ids []int) {
	all := readTable()
	if p, found := all[j.shell.pid]; !j.Known() || found && !p.dead {
		return
	}
	for _, p := range all {
		if p.session == j.shell.pid && (slices.Contains(ids, p.group) || slices.Contains(ids, p.pid)) {
			signal(p.pid, syscall.SIGHUP)
			resume(p.pid)
		}
	}
}

// Family lists the process that [Of] was given, if it lives, and those under it in its group. That is one job of a
// shell without job control, whose jobs all share a group.
func (j Job) Family() (pids []int) {
	first, found := j.currentShell()
	if !found {
		return nil
	}
	all := readTable()
	fromItsStart := Job{since: first.started}
	for _, p := range all {
		line := fromItsStart.lineage(p, all)
		if p.pid == first.pid || p.group == first.group && len(line) > 0 && line[len(line)-1].parent == first.pid {
			pids = append(pids, p.pid)
		}
	}
	return pids
}

// HangUpFamily sends SIGHUP to the processes of [Job.Family].
func (j Job) HangUpFamily() {
	for _, pid := range j.Family() {
		signal(pid, syscall.SIGHUP)
	}
}

// currentShell looks the shell up again. It is not fooled by a new process with the same pid.
func (j Job) currentShell() (process, bool) {
	p, found := lookup(j.shell.pid)
	return p, found && j.Known() && p.started == j.shell.started
}

// lineage lists a process and its ancestors, as far up as they started after the command began.
func (j Job) lineage(p process, all table) (line []process) {
	for p.started.after(j.since) && p.pid != os.Getpid() && len(line) < len(all) {
		line = append(line, p)
		p = all[p.parent]
	}
	return line
}

// marked reports whether a process has inherited the command's tag or marker.
func (j Job) marked(p process) bool {
	return j.tag.isOn(p.pid) || j.marker != "" && slices.Contains(proc.Env(p.pid), j.marker)
}

// leftInSession reports whether an orphan was started by the command, as far as its session and group
// can tell. An earlier job's orphans stay in that job's group.
func (j Job) leftInSession(orphan process, all table) bool {
	if !j.Known() || orphan.session != j.shell.pid {
		return false
	}
	if shell, found := all[j.shell.pid]; found && shell.started != j.shell.started {
		return false
	}
	for _, p := range all {
		related := p.group == orphan.group || p.pid == orphan.parent && p.session == orphan.session
		if related && p.pid != j.shell.pid && !p.started.after(j.since) {
			return false
		}
	}
	return true
}

// interruptTarget is the group that Ctrl-C would reach, as kill takes it. In a container the group
// can be 1 or 0, which kill would take for every process, or for ours: then it is the process alone.
func (p process) interruptTarget() int {
	switch {
	case p.foreground > 1:
		return -p.foreground
	case p.group > 1:
		return -p.group
	}
	return p.pid
}
