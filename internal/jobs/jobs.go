// Package jobs looks at the processes that a shell has started: which belong to one command,
// whether they wait for the keyboard, and how to end them all.
package jobs

import (
	"os"
	"slices"
	"syscall"
	"time"
)

// process is a row of the system's table.
type process struct {
	pid, parent, group, session int
	foreground                  int    // the group that has its terminal
	terminal                    string // that terminal's file
	name                        string
	born                        Moment
	running, dead               bool
}

// Moment orders the births of processes.
type Moment struct {
	time int64
	pid  int // for those within one tick of the clock
}

func (m Moment) after(other Moment) bool {
	return m.time > other.time || m.time == other.time && m.pid > other.pid
}

// Job is what a shell has started since a moment. With the zero Moment that is everything.
type Job struct {
	Shell int
	Since Moment
	// Marker, if set, is an entry of the shell's environment. It betrays a daemon that has left
	// both its parent and its session.
	Marker string

	born Moment // the shell's, since its pid may go to a stranger once it has ended
}

// Of returns the job of a shell that has been started already.
func Of(shell int, since Moment, marker string) Job {
	p, _ := lookup(shell)
	return Job{Shell: shell, Since: since, Marker: marker, born: p.born}
}

func (j Job) shell() (process, bool) {
	p, found := lookup(j.Shell)
	return p, found && j.Shell > 1 && p.born == j.born
}

// Members lists the job's living processes. The shell is none of them, nor is what its older jobs start.
func (j Job) Members() (pids []int) {
	table := map[int]process{}
	for _, p := range processes() {
		table[p.pid] = p
	}
	if p, found := table[j.Shell]; found && p.born != j.born {
		j.Shell = 0
	}
	for _, p := range table {
		if !p.dead && p.pid != j.Shell && j.owns(p, table) {
			pids = append(pids, p.pid)
		}
	}
	return pids
}

func (j Job) owns(p process, table map[int]process) (owned bool) {
	const deepest = 1000
	for range deepest {
		switch {
		case p.pid == j.Shell && j.Shell > 1:
			return true
		case p.pid == 0 || p.pid == os.Getpid():
			return owned
		}
		ours := j.Shell > 1 && p.session == j.Shell || j.Marker != "" && slices.Contains(environment(p.pid), j.Marker)
		if !p.born.after(j.Since) {
			return owned && !ours // an older job's, unless this is whoever adopts orphans
		}
		owned, p = owned || ours, table[p.parent]
	}
	return false
}

// End asks the job's processes to end, and kills those that outstay the grace.
func (j Job) End(grace time.Duration) {
	const patience, step = 2 * time.Second, 5 * time.Millisecond
	began := time.Now()
	for asked := false; time.Since(began) < grace+patience; asked = true {
		members := j.Members()
		if len(members) == 0 {
			return
		}
		for _, pid := range members {
			if time.Since(began) >= grace {
				signal(pid, syscall.SIGKILL)
			} else if !asked {
				signal(pid, syscall.SIGTERM)
			}
		}
		time.Sleep(step)
	}
}

// Interrupt does what Ctrl-C would, even to a program that has turned that key off.
func (j Job) Interrupt() {
	if shell, found := j.shell(); found {
		signal(shell.interruptTarget(), syscall.SIGINT)
	}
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

// InterruptShell tells a shell that has handed its terminal to a program of the Ctrl-C too.
func (j Job) InterruptShell() {
	if shell, found := j.shell(); found && shell.foreground > 1 && shell.foreground != shell.group {
		signal(j.Shell, syscall.SIGINT)
	}
}

// KillShell ends the shell itself, at once.
func (j Job) KillShell() {
	if _, found := j.shell(); found {
		signal(j.Shell, syscall.SIGKILL)
	}
}

// Kill ends some processes, at once.
func Kill(pids []int) {
	for _, pid := range pids {
		signal(pid, syscall.SIGKILL)
	}
}
