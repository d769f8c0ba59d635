// Package jobs looks at the processes that a shell has started: which belong to one command,
// whether they wait for the keyboard, and how to end them all.
package jobs

import (
	"os"
	"slices"
	"syscall"
)

// process is a row of the system's table.
type process struct {
	pid, parent, group, session int
	foreground                  int    // the group that has its terminal
	terminal                    string // that terminal's file
	name                        string
	born                        Moment
	running, stopped, dead      bool
	killedBy                    syscall.Signal // is known from its end until its parent has waited for it
	ignored                     uint64         // has a bit for each signal that it ignores, the lowest for signal 1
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

// Moment orders the births of processes. Unlike a pid, that of a birth is never given to another process.
type Moment struct {
	time int64
	pid  int // for those within one tick of the clock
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
	// A tag or a marker is inherited by all that the command starts, and so betrays a daemon that has
	// left both its parent and its session. Either may be unset.
	tag    tag
	marker string
}

// Of returns a job with no processes, through which a shell's terminal can be looked at.
func Of(shell int) Job {
	p, _ := lookup(shell)
	return Job{shell: p, since: Now()}
}

// Begin returns the job of the command that a waiting shell is about to be given. Release must follow.
func Begin(shell int) Job {
	job := Of(shell)
	if job.Known() {
		job.tag = newTag(shell)
	}
	return job
}

// Dedicated returns the job of a shell that was started for one command, after a moment. marker is an
// entry of its environment that no other process was given.
func Dedicated(shell int, since Moment, marker string) Job {
	job := Of(shell)
	job.since = since
	job.dedicated = true
	job.marker = marker
	return job
}

// Release says that what the shell starts from now on is not the command's.
func (j Job) Release() {
	if _, found := j.currentShell(); found {
		j.tag.remove(j.shell.pid)
	}
}

// Known reports whether the job's shell was found, which that of an editor's terminal may not be.
func (j Job) Known() bool { return j.shell.pid > 1 }

// Running reports whether the command has a living process.
func (j Job) Running() bool { return len(j.Ending().members()) > 0 }

// HangUp sends SIGHUP to the jobs of a shell, if that has ended. ids are those of their groups.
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

// currentShell does not find a stranger that has been given the pid of a shell that has ended.
func (j Job) currentShell() (process, bool) {
	p, found := lookup(j.shell.pid)
	return p, found && j.Known() && p.born == j.shell.born
}

// lineage lists a process and its ancestors, as far up as they were born after the command began.
func (j Job) lineage(p process, all table) (line []process) {
	for p.born.after(j.since) && p.pid != os.Getpid() && len(line) < len(all) {
		line = append(line, p)
		p = all[p.parent]
	}
	return line
}

// marked reports whether a process has inherited the command's tag or marker.
func (j Job) marked(p process) bool {
	return j.tag.isOn(p.pid) || j.marker != "" && slices.Contains(environment(p.pid), j.marker)
}

// leftInSession reports whether an orphan was started by the command, as far as its session and group
// can tell. An earlier job's orphans stay in that job's group.
func (j Job) leftInSession(orphan process, all table) bool {
	if !j.Known() || orphan.session != j.shell.pid {
		return false
	}
	if shell, found := all[j.shell.pid]; found && shell.born != j.shell.born {
		return false
	}
	for _, p := range all {
		related := p.group == orphan.group || p.pid == orphan.parent && p.session == orphan.session
		if related && p.pid != j.shell.pid && !p.born.after(j.since) {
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
