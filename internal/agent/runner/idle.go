package runner

import (
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/serving"
	"github.com/termlsp/termlsp/internal/sys/ports"
)

// A watcher or a server never ends, so a wait for it ends once it has nothing to do.
const (
	// quietWhenWatcher is how long a watcher's last words have to stay the last.
	quietWhenWatcher = 300 * time.Millisecond
	// quietWhenServer is longer, since a test may start a server too.
	quietWhenServer = 1500 * time.Millisecond
)

// idleness says why a running command has nothing to do, or is "". It says so once for each time that the command
// has come to rest, so that a client which waits again waits for the next.
func (e *execution) idleness(run record.Run, quiet *silence, wait Wait) string {
	e.mu.Lock()
	isTold := e.restedAt == run.Cursor && !quiet.hasBroken
	e.mu.Unlock()
	if !wait.UntilIdle || wait.Pattern != nil || !isRunning(run.Command) || isTold {
		return ""
	}
	why := ""
	switch silent := time.Since(quiet.since); {
	case silent >= quietWhenWatcher && serving.WaitsForChanges(run.Command.Output):
		why = "it has finished for now, and watches for changes"
	case silent >= quietWhenServer && wait.UntilServing && !quiet.isNoServer:
		why = e.served(run.Command.Output)
		quiet.isNoServer = why == ""
	}
	if why != "" {
		e.mu.Lock()
		e.restedAt = run.Cursor
		e.mu.Unlock()
	}
	return why
}

// served says at which of the addresses in its output the command listens, or is "".
func (e *execution) served(output string) string {
	e.mu.Lock()
	job := e.job
	e.mu.Unlock()
	for _, address := range serving.Addresses(nil, output) {
		holder, found := ports.Holder(serving.Port(address))
		if found && slices.Contains(append(holder.Ancestors, holder.PID), job.ShellPID()) && !job.Computing() {
			return "it serves " + address
		}
	}
	return ""
}
