package agent

import (
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/serving"
)

// Checkers are the lines, masked, of the commands that the lack of a problem rests on.
type Checkers struct {
	Watchers []string // These check each edit. Pages are among them.
	Runs     []string // These have checked something once, and know nothing of later edits.
}

// Checkers finds the watchers that run now, and each terminal's last check if that was made after some moment. An
// editor, a shell or a server with no page open is neither.
func (v View) Checkers(since time.Time) (found Checkers) {
	add := func(lines []string, command record.Command) []string {
		if line := v.Guard.Mask(command.Line); !slices.Contains(lines, line) {
			return append(lines, line)
		}
		return lines
	}
	for _, t := range v.Core.Terminals() {
		check := t.Analysis.Newest().LastCheck
		command, isRunning := v.runningIn(t)
		switch {
		case isRunning && watches(t, command):
			found.Watchers = add(found.Watchers, command)
		case check.At.After(since) && v.isVisible(t) && v.Guard.Check(check.Command, privacy.Agent) == nil:
			found.Runs = add(found.Runs, check.Command)
		}
	}
	return found
}

// watches reports whether a terminal's running command would tell of an edit that breaks something.
func watches(t *core.Terminal, command record.Command) bool {
	if t.IsTab() {
		return len(serving.Addresses(nil, command.Line)) > 0 // A page from elsewhere has none of the workspace's code.
	}
	news := t.Analysis.Newest()
	if news.CommandID != command.ID {
		return false
	}
	hasChecked := news.LastCheck.Command.ID == command.ID
	// A development server waits for changes too, but compiles only what a page asks for.
	if len(news.Addresses) > 0 {
		return hasChecked && news.LastCheck.IsOfTool && serving.WaitsForChanges(news.Output)
	}
	isAtWork := func(step cmdline.Step) bool { return !verdict.IsNoise(step) } // `tail -f` only shows a watcher's log.
	return hasChecked && news.LastCheck.HasRechecked ||
		serving.WaitsForChanges(news.Output) && slices.ContainsFunc(cmdline.Steps(command), isAtWork)
}
