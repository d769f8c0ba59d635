package jobs

import "slices"

// Keyboard is what the programs in a terminal's foreground are doing about input.
type Keyboard struct {
	Asleep   bool // none of them is computing
	Reading  bool // one is blocked in reading the terminal
	Watching bool // one waits for the terminal among other things
	Serving  bool // one that reads also listens on a port
	Opaque   bool // the system does not say what one is blocked in
	Raw      bool // the terminal passes on each key
	Secret   bool // it takes a line without showing it
	// Program is the name of the newest of them, and Dir its directory where that is known.
	Program, Dir string
}

// interest is what one process is doing about a terminal.
type interest struct{ known, reading, watching bool }

// Computing reports whether a program in the foreground of the shell's terminal is at work, and not asleep.
func (j Job) Computing() bool {
	shell, found := j.currentShell()
	return found && slices.ContainsFunc(processes(), func(p process) bool {
		return p.running && (p.pid == shell.pid || -p.group == shell.interruptTarget())
	})
}

// Keyboard looks at the shell's terminal.
func (j Job) Keyboard() (k Keyboard) {
	shell, found := j.currentShell()
	if !found || shell.terminal == "" {
		return k
	}
	k.Raw, k.Secret = modes(shell.terminal)
	k.Asleep = true
	var newest process
	for _, p := range processes() {
		if p.group != shell.foreground || p.dead {
			continue
		}
		in := interestOf(p.pid, shell.terminal)
		k.Asleep, k.Opaque = k.Asleep && !p.running, k.Opaque || !in.known
		k.Reading, k.Watching, k.Serving = k.Reading || in.reading, k.Watching || in.watching, k.Serving || in.reading && listens(p.pid)
		if p.born.after(newest.born) {
			newest = p
		}
	}
	k.Program, k.Dir = newest.name, directory(newest.pid)
	return k
}
