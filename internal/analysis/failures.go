package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// noteOutcome keeps the last failure that the person has seen, until the same line succeeds.
func (a *Analyzer) noteOutcome(command record.Command) {
	if command.ByAgent || command.IsPage() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.failureStands = command.Failed() && *command.ExitCode != record.Interrupted
	if a.failureStands {
		a.lastFailure = &command
	} else if command.Succeeded() && a.lastFailure != nil && isRerun(command, *a.lastFailure) {
		a.lastFailure = nil
	}
}

// isRerun reports whether two commands are the same line in the same place.
func isRerun(a, b record.Command) bool {
	return a.Cwd == b.Cwd && a.Host == b.Host && slices.Equal(strings.Fields(a.Line), strings.Fields(b.Line))
}

// failure returns the last failure, or nil, and whether it still stands.
func (a *Analyzer) failure() (last *record.Command, stands bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.lastFailure, a.failureStands
}

// Recall finds a command, or with "" the last failure. That one, and those that have diagnostics, outlive
// their terminal.
func (a *Analyzer) Recall(id string) (record.Command, error) {
	if last, _ := a.failure(); last != nil && (id == "" || id == last.ID) {
		return *last, nil
	}
	if id == "" {
		return record.Command{}, record.Refuse(record.CommandNotFound, "no command has failed in this workspace")
	}
	if t := a.trackerOf(id); t != nil {
		if command, found := t.terminal.Command(id); found {
			return command, nil
		}
	}
	if a.board != nil {
		if command, _, found := a.board.Of(id); found {
			return a.withStoredOutput(command), nil
		}
	}
	return record.Command{}, terminal.NoCommand(id)
}

// Dismiss drops a command's diagnostics, or with "" all, and stops offering help with it.
func (a *Analyzer) Dismiss(id string) {
	a.mu.Lock()
	if a.lastFailure != nil && (id == "" || id == a.lastFailure.ID) {
		a.failureStands = false
	}
	a.mu.Unlock()
	a.writeJournal(problems.Entry{Verdict: a.board.Clear(id, a.workspace.Roots())})
}

// Rerun types a command again: in its own terminal, or if that has closed, in one that waits in the same
// directory.
func (a *Analyzer) Rerun(id string) terminal.Receipt {
	command, err := a.Recall(id)
	if err != nil {
		return terminal.Done(err)
	}
	if command.IsPage() {
		return terminal.Done(record.Refuse(record.Disabled, "that is a page, not a command; reload it in its tab"))
	}
	t := a.trackerOf(command.ID)
	if t == nil {
		t = a.atPromptIn(command.Cwd)
	}
	if t == nil {
		return terminal.Done(record.Refuse(record.TerminalNotFound,
			"the command's terminal has closed, and no other is at a prompt in %s", command.Cwd))
	}
	return t.terminal.Type(terminal.Suggestion{
		Line: command.Line, Dir: command.Cwd, ParentID: command.ParentID,
		Execute: command.Trusted && t.policyAllows(command.Line, command.Cwd),
	})
}

func (a *Analyzer) atPromptIn(dir string) *Tracker {
	for _, t := range a.openTrackers() {
		if info := t.terminal.Info(); info.Cwd == dir && info.State == record.Prompt {
			return t
		}
	}
	return nil
}

// Transcript is a command with its output, masked so that it may be written to disk.
func (a *Analyzer) Transcript(id string) (string, error) {
	command, err := a.Recall(id)
	if err != nil {
		return "", err
	}
	command, err = a.guard.Release(command, privacy.Page)
	if err != nil {
		return "", err
	}
	status := "still running"
	if command.ExitCode != nil {
		status = fmt.Sprintf("exit code %d", *command.ExitCode)
	} else if command.Ended() {
		status = "exit code unknown"
	}
	text := fmt.Sprintf("$ %s\n%s", command.Line, command.Output)
	return fmt.Sprintf("%s\n\n[%s, in %s]\n", strings.TrimSuffix(text, "\n"), status, command.Cwd), nil
}
