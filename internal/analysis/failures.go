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
	if command.ByAgent || command.IsPage() || command.IsLog() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.failureStands = command.Failed() && *command.ExitCode != record.Interrupted
	if a.failureStands {
		a.lastFailure = &command
	} else if command.Succeeded() && a.lastFailure != nil && command.Repeats(*a.lastFailure) {
		a.lastFailure = nil
	}
}

// noteStart stops offering help with a failure whose terminal has moved on.
func (a *Analyzer) noteStart(command record.Command) {
	a.mu.Lock()
	defer a.mu.Unlock()
	last := a.lastFailure
	if last != nil && last.TerminalID == command.TerminalID && command.StartedAt.After(last.StartedAt) {
		a.failureStands = false
	}
}

// failure returns the last failure, or nil, and whether it still stands.
func (a *Analyzer) failure() (last *record.Command, stands bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.lastFailure, a.failureStands
}

// StandingFailure returns the last command, if that has failed and has not been dismissed.
func (a *Analyzer) StandingFailure() (failure record.Command, stands bool) {
	if last, stands := a.failure(); stands {
		return *last, true
	}
	return failure, false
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

// LineOf returns the index of the line in a transcript at which a problem's report starts, or 0.
func (a *Analyzer) LineOf(problem record.Location, transcript string) int {
	heading := strings.Join(strings.Fields(a.guard.Mask(problem.Heading)), "")
	isIt := func(line string) bool { return strings.Contains(strings.Join(strings.Fields(line), ""), heading) }
	return max(0, slices.IndexFunc(strings.Split(transcript, "\n"), isIt))
}

// Title shortens a command line to fit a menu or a message.
func Title(line string) string {
	const maxChars = 100
	return Shorten(line, maxChars)
}

// Shorten makes one line of a text, with at most so many characters.
func Shorten(line string, maxChars int) string {
	chars := []rune(strings.Join(strings.Fields(line), " "))
	if len(chars) > maxChars {
		return string(chars[:maxChars-1]) + "…"
	}
	return string(chars)
}
