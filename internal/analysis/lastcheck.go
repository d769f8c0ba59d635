package analysis

import (
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// LastCheck is the latest command of a terminal that has found problems, or has shown that there are none.
type LastCheck struct {
	Command record.Command // without its output
	At      time.Time      // when it last did
	// IsOfTool says that a known compiler, test runner or linter has given a verdict.
	IsOfTool bool
	// HasRechecked says that it has taken back a problem of its own while it ran, as only a watcher does.
	HasRechecked bool

	firstProblem *record.Location // of those that it has now
}

// after returns the last check once a command has been analysed. hasCleared says that it has ended another's problem.
func (c LastCheck) after(analysis record.Analysis, hasCleared bool) LastCheck {
	command := analysis.Command
	next := c
	if c.Command.ID != command.ID {
		next = LastCheck{}
	}
	next.Command = command
	next.Command.Output = ""
	advance := func(at time.Time) {
		if at.After(next.At) {
			next.At = at
		}
	}
	for _, check := range analysis.Verdict {
		if check.IsOfTool() || hasCleared {
			next.IsOfTool = next.IsOfTool || check.IsOfTool()
			advance(check.At)
		}
	}
	for _, location := range analysis.Locations {
		if location.Kind.IsOfCheck() {
			advance(location.SeenAt)
		}
	}
	if !command.Ended() && next.hasTakenBack(analysis.Locations) {
		next.HasRechecked = true
		advance(time.Now())
	}
	if next.At.IsZero() {
		return c
	}
	next.firstProblem = nil
	if len(analysis.Locations) > 0 {
		next.firstProblem = new(analysis.Locations[0])
	}
	return next
}

func (c LastCheck) hasTakenBack(now []record.Location) bool {
	return c.firstProblem != nil && !slices.ContainsFunc(now, func(location record.Location) bool {
		return location.Path == c.firstProblem.Path && location.Line == c.firstProblem.Line
	})
}
