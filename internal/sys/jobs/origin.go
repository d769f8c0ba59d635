package jobs

// StartedUnder reports whether a process was started in a shell's terminal: it descends from the shell, or has been
// left behind in the shell's session. The shell itself does not count.
func StartedUnder(shell, pid int) bool {
	origin, found := lookup(shell)
	if !found || shell <= 1 {
		return false
	}
	// The order of their starts ends the search, even if a pid has been given anew meanwhile.
	for p, found := lookup(pid); found && p.started.after(origin.started); p, found = lookup(p.parent) {
		if p.parent == shell || p.session == shell {
			return true
		}
	}
	return false
}

// InForeground reports whether a process belongs to the command that a shell runs now: it is in the foreground of the
// shell's terminal, or descends from one that is.
func InForeground(shell, pid int) bool {
	origin, found := lookup(shell)
	if !found || shell <= 1 {
		return false
	}
	if origin.foreground <= 1 { // The system does not tell its jobs apart.
		return pid == shell || StartedUnder(shell, pid)
	}
	for p, found := lookup(pid); found && p.started.after(origin.started); p, found = lookup(p.parent) {
		if p.group == origin.foreground {
			return true
		}
	}
	return pid == shell // It has replaced itself with the command.
}
