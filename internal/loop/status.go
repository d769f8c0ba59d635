package loop

import (
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

// State is how a check stands.
type State string

// The states. None is for no check at all, as when its problems have been cleared.
const (
	None    State = "none"
	Running State = "running"
	Passed  State = "passed"
	Failed  State = "failed"
	Stopped State = "stopped"
)

// Status is how the newest check stands.
type Status struct {
	State           State
	Text            string // such as "3 failed"
	CommandID, Line string
}

func statusOf(news record.Analysis) Status {
	command := news.Command
	tally := problems.Tally(news.Locations)
	status := Status{CommandID: command.ID, Line: command.Line, State: Failed, Text: tally}
	switch {
	case !command.Ended():
		status.State = Running
		status.Text = string(Running)
		if tally != "" {
			status.Text += ", " + tally
		}
	case command.WasStopped():
		status.State = Stopped
		status.Text = string(Stopped)
	case problems.HasErrors(news.Locations): // Behind a pipe, the exit code says nothing.
	case command.Succeeded():
		status.State = Passed
		status.Text = string(Passed)
	case tally == "":
		status.Text = string(Failed)
	}
	return status
}

// setStatus is called with the loop locked, so that an older status never follows a newer.
func (l *Loop) setStatus(status Status) {
	if status != l.status {
		l.status = status
		l.OnStatus(status)
	}
}
