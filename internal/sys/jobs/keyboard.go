package jobs

import (
	"slices"

	"github.com/termlsp/termlsp/internal/sys/proc"
)

// Keyboard is what the programs in a terminal's foreground are doing about input.
type Keyboard struct {
	Asleep   bool // None of them is computing.
	Reading  bool // One is blocked in reading the terminal.
	Watching bool // One waits for the terminal among other things, as with poll.
	Serving  bool // One that reads or watches it also listens on a port.
	Opaque   bool // The system does not say what one of them is blocked in.
	Raw      bool // The terminal passes on each key at once.
	Secret   bool // The terminal takes a line without showing it, as for a password.
	// Program is the name of the newest of them, and Dir its directory where that is known.
	Program, Dir string
}

// inputWait says whether one process waits for a terminal, in the terms of [Keyboard].
type inputWait struct{ known, reading, watching bool }

// Computing reports whether a program in the foreground of the shell's terminal is at work, and not asleep.
func (j Job) Computing() bool {
	shell, found := j.currentShell()
	return found && slices.ContainsFunc(processes(), func(p process) bool {
		return (p.pid == shell.pid || -p.group == shell.interruptTarget()) && isRunning(p)
	})
}

// IsLeftRaw reports whether a program has left the terminal of a shell at its prompt in raw mode.
func (j Job) IsLeftRaw() bool { return j.shell.terminal != "" && isOutputRaw(j.shell.terminal) }

// Keyboard inspects the shell's terminal, and the programs in its foreground.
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
		wait := inputWaitOf(p.pid, shell.terminal)
		k.Asleep = k.Asleep && !isRunning(p)
		k.Opaque = k.Opaque || !wait.known
		k.Reading = k.Reading || wait.reading
		k.Watching = k.Watching || wait.watching
		k.Serving = k.Serving || (wait.reading || wait.watching) && listens(p.pid)
		if p.started.after(newest.started) {
			newest = p
		}
	}
	k.Program = newest.name
	k.Dir = directory(newest.pid)
	return k
}

// Readers lists the arguments of each process that typed keys could reach: those in the terminal's foreground, and
// all that the command has started. The shell is among them only while it is in the foreground itself, and its forks
// never are, since those read no commands. It returns nil if the processes are not known.
func (j Job) Readers() (readers [][]string) {
	shell, found := j.currentShell()
	if !found || shell.foreground <= 1 {
		return nil
	}
	all := readTable()
	shellArgs := proc.Args(shell.pid)
	for _, p := range all {
		line := j.lineage(p, all)
		isCommands := len(line) > 0 && line[len(line)-1].parent == shell.pid
		if p.dead || p.group != shell.foreground && !isCommands {
			continue
		}
		switch args := proc.Args(p.pid); {
		case len(args) == 0:
			readers = append(readers, []string{p.name})
		case p.pid == shell.pid || !slices.Equal(args, shellArgs):
			readers = append(readers, args)
		}
	}
	return readers
}
