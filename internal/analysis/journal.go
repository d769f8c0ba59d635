package analysis

import (
	"log/slog"
	"reflect"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

// This file applies the privacy rule and the settings to what goes into the journal of problems, and comes out of it.

// journal keeps what a finished command has found and checked. settings are as the command found them.
func (t *Tracker) journal(analysis record.Analysis, settings config.History) {
	a := t.analyzer
	command := analysis.Command
	if len(analysis.Verdict)+len(analysis.Locations) == 0 {
		return
	}
	// A secret on the line could be guessed from the line's hash.
	if a.guard.Check(command, privacy.History) != nil || a.guard.Mask(command.Line) != command.Line {
		warnOfJournal(problems.WriteOutcome(analysis.Verdict, analysis.Locations))
		return
	}
	entry := problems.Entry{Verdict: problems.Verdict{CommandID: command.ID, Checks: analysis.Verdict}}
	mayQuote := settings.Output != "none" && a.settingsFor(command).History.Output != "none"
	found := problems.WithoutSource(analysis.Locations)
	if mayQuote && len(found) > 0 && a.guard.ReleaseQuotes(command, &found) {
		for i, problem := range problems.WithoutSource(analysis.Locations) {
			if !reflect.DeepEqual(found[i].Edits, problem.Edits) { // It would write the mask into the source.
				found[i].Edits = nil
			}
		}
		command.Output = ""
		command.TypedAhead = ""
		entry.Command = &command
		entry.Problems = found
		entry.Dir = command.Cwd
		if command.Host != "" { // A remote shell belongs to the directory where it was started.
			entry.Dir = t.terminal.Info().Cwd
		}
	}
	a.writeJournal(entry)
}

func (a *Analyzer) writeJournal(entry problems.Entry) {
	warnOfJournal(problems.WriteJournal(entry, a.guard.Mask))
}

func warnOfJournal(err error) {
	if err != nil {
		slog.Warn("an editor that starts later may show other problems than those that stand", "error", err)
	}
}

// FollowJournal puts on the board the workspace's problems that no link brings. Call it again when the workspace
// has changed.
func (a *Analyzer) FollowJournal() {
	a.board.FollowJournal(func(entry problems.Entry) problems.Entry {
		if entry.Command == nil || !a.workspace.Folders().Holds(entry.Dir) {
			return problems.Entry{Verdict: entry.Verdict}
		}
		sent := record.Analysis{Command: *entry.Command, Locations: entry.Problems, Verdict: entry.Checks}
		sent = a.admitted(sent, a.settingsFor(sent.Command).Diagnostics)
		entry.Problems = sent.Locations
		entry.Checks = sent.Verdict
		return entry
	})
}
