package policy

import (
	"slices"
	"strconv"
	"strings"
)

// Agent is who would run a line at once. What is an agent's own, or can be made again, needs no yes. That is
// judged by the disk as it is now, so a line that is only suggested has no Agent.
type Agent struct {
	// Workspace is the project's directory. Nothing in it is temporary, wherever it lies.
	Workspace string
	// OwnsTerminal says that the line would run in a terminal of the agent's, whose jobs are all its own.
	OwnsTerminal bool
	// OwnsProcess, if set, reports whether a process was started in one of the agent's terminals.
	OwnsProcess func(pid int) bool
	// Memory, if set, holds what the agent's earlier lines did.
	Memory *Memory
}

// These stand for values that only the shell knows, but whose nature is known. No system has such a pid.
const (
	someNumber = "00000"
	ownJob     = "99999991"
	shellPID   = "99999992"
	ownTemp    = "/tmp/tmp.99999993" // what mktemp has made
)

// isByAgent reports whether an agent would run the command in hand now, and where the line shows.
func (j *judge) isByAgent() bool { return j.agent != nil && !j.displaced }

// elsewhere judges what runs on another machine, in a directory that the line does not show, or at a later time.
func (j *judge) elsewhere(walk func()) {
	displaced := j.displaced
	j.displaced = true
	walk()
	j.displaced = displaced
}

// kill judges sending a signal.
func (j *judge) kill(args []string) {
	signal, targets := "", args
	switch {
	case oneOf(first(args), "-s -n --signal"):
		signal, targets = first(rest(args)), rest(rest(args))
	case first(args) != "--" && isOption(first(args)):
		signal, targets = args[0][1:], args[1:]
	}
	if first(targets) == "--" {
		targets = targets[1:]
	}
	switch {
	case oneOf(signal, "0 l L") && allKnown(targets) && !slices.ContainsFunc(targets, isOption):
		j.note(reads, "")
	case j.isByAgent() && known(signal) && len(targets) > 0 && every(targets, j.isOwnProcess):
		j.note(endsOwn, "")
	default:
		j.note(kills, summary("kill", args))
	}
}

// isOwnProcess reports whether a job, a pid or a process group is the agent's.
func (j *judge) isOwnProcess(target string) bool {
	id := strings.TrimPrefix(target, "-")
	if id == ownJob || strings.HasPrefix(target, "%") && known(target) {
		return j.agent.OwnsTerminal
	}
	pid, err := strconv.Atoi(id)
	return err == nil && pid > 1 && j.agent.OwnsProcess != nil && j.agent.OwnsProcess(pid)
}
