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
}

// Members lists the job's living processes. The shell is none of them, nor is what its older jobs start.
func (j Job) Members() (pids []int) {
	table := map[int]process{}
	for _, p := range processes() {
		table[p.pid] = p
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
	if shell, found := lookup(j.Shell); found && shell.foreground > 1 {
		signal(-shell.foreground, syscall.SIGINT)
	} else if found {
		signal(-shell.group, syscall.SIGINT)
	}
}

// KillShell ends the shell itself, at once.
func (j Job) KillShell() {
	if j.Shell > 1 {
		signal(j.Shell, syscall.SIGKILL)
	}
}

// Keyboard is what the programs in a terminal's foreground are doing about input.
type Keyboard struct {
	Asleep  bool // none of them is computing
	Reading bool // one is blocked in reading the terminal
	Opaque  bool // the system does not say what one is blocked in
	Raw     bool // the terminal passes on each key
	Secret  bool // it takes a line without showing it
}

// Keyboard looks at the shell's terminal.
func (j Job) Keyboard() (k Keyboard) {
	shell, found := lookup(j.Shell)
	if !found || shell.terminal == "" {
		return k
	}
	k.Raw, k.Secret = modes(shell.terminal)
	k.Asleep = true
	for _, p := range processes() {
		if p.group == shell.foreground && !p.dead {
			reading, known := reads(p.pid, shell.terminal)
			k.Asleep, k.Reading, k.Opaque = k.Asleep && !p.running, k.Reading || reading, k.Opaque || !known
		}
	}
	return k
}

// Kill ends some processes, at once.
func Kill(pids []int) {
	for _, pid := range pids {
		signal(pid, syscall.SIGKILL)
	}
}
