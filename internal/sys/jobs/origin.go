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
