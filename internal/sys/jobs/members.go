package jobs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/proc"
)

// members lists the job's living processes, oldest first, so that a script is signalled before the
// program that it waits for, and does not go on to its next.
func (e *Ending) members() (members []process) {
	all := readTable()
	// The table is read first. If the command is not over now, no process in it can be a later command's.
	over := e.Over != nil && e.Over()
	if over {
		e.job.Release()
	}
	for _, p := range all {
		if !p.dead && e.owns(p, all, over) {
			members = append(members, p)
		}
	}
	e.spareHosts(members, all)
	members = slices.DeleteFunc(members, e.isSpared)
	for _, p := range members {
		e.seen[p.started] = p
	}
	slices.SortFunc(members, byAge)
	return members
}

func byAge(a, b process) int {
	return cmp.Or(cmp.Compare(a.started.time, b.started.time), cmp.Compare(a.pid, b.pid))
}

// owns reports whether a process is the job's. It tries the surest signs first: having been seen,
// ancestry, the tag or marker, and only then the session. With over, the shell has finished
// with the command, so its new children are not the job's.
func (e *Ending) owns(p process, all table, over bool) bool {
	job := e.job
	if !job.Known() {
		return false
	}
	if p.started == job.shell.started {
		// With another name, the shell has become the command's program by `exec`.
		return job.dedicated || !over && p.name != job.shell.name
	}
	if e.hasSeen(p) || !over && job.inForeground(p, all) {
		return true
	}
	line := job.lineage(p, all)
	if len(line) == 0 {
		return false
	}
	eldest := line[len(line)-1]
	parent := all[eldest.parent]
	if eldest.started == job.shell.started || slices.ContainsFunc(line, e.hasSeen) {
		return true
	}
	if parent.started == job.shell.started {
		return !over
	}
	if e.hasSeen(parent) || slices.ContainsFunc(line, job.marked) {
		return true
	}
	if job.tag.isSet() {
		return false // It would have had the tag.
	}
	return (job.dedicated || !over) && job.leftInSession(eldest, all)
}

func (e *Ending) hasSeen(p process) bool {
	_, seen := e.seen[p.started]
	return seen
}

// inForeground reports whether the shell has given a process its terminal, as `fg` does to an earlier job.
func (j Job) inForeground(p process, all table) bool {
	shell := all[j.shell.pid]
	if shell.started != j.shell.started {
		return false
	}
	return p.group > 1 && p.group == shell.foreground && p.group != shell.group
}

// spareHosts sets aside each daemon that has programs on another terminal, with all that it has started. A
// person may be at work there, as in a tmux server that the command happened to be the first to need.
func (e *Ending) spareHosts(members []process, all table) {
	for _, p := range members {
		line := e.job.lineage(p, all)
		if len(line) < 2 || p.terminal == "" || p.terminal == e.job.shell.terminal {
			continue
		}
		host := line[len(line)-1]
		isDaemon := host.terminal == "" && host.session != e.job.shell.session
		if isDaemon && !e.hasSeen(host) {
			e.spared[host.started] = host
		}
	}
	if len(e.spared) == 0 {
		return
	}
	for _, p := range slices.SortedFunc(slices.Values(members), byAge) {
		if !e.hasSeen(p) && e.isUnderSpared(p) {
			e.spared[p.started] = p
		}
	}
}

// isUnderSpared reports whether a process was started under one that is spared. A daemon from a
// pane of tmux or screen has left both its parent and its session, so that only its environment tells.
func (e *Ending) isUnderSpared(p process) bool {
	entries := proc.Env(p.pid)
	for _, other := range e.spared {
		id := strconv.Itoa(other.pid)
		namesIt := func(entry string) bool {
			inTmux := strings.HasPrefix(entry, "TMUX=") && strings.Contains(entry, ","+id+",")
			return inTmux || strings.HasPrefix(entry, "STY="+id+".")
		}
		if p.parent == other.pid || p.session == other.session || slices.ContainsFunc(entries, namesIt) {
			return true
		}
	}
	return false
}

func (e *Ending) isSpared(p process) bool {
	_, spared := e.spared[p.started]
	return spared
}
