package analysis

import (
	"context"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/quickfix"
)

const (
	// historyTimeout keeps a slow disk from delaying a fix.
	historyTimeout = 40 * time.Millisecond
	// maxWorkedLines is how many of a directory's successful lines a mistyped one is compared with.
	maxWorkedLines = 200
)

// remember stores a finished command. settings are as the command found them, or older if the disk was slow. They
// are read again as the command has left them, and both must allow it.
func (a *Analyzer) remember(command record.Command, settings config.History) {
	if a.history == nil || !settings.Enabled || settings.Excludes(command.Cwd, command.Line) {
		return
	}
	var branch string
	if command.Host == "" {
		branch = gitdir.Find(command.Cwd).Branch()
	}
	keepOutput := keepsOutput(settings, command) && keepsOutput(a.settingsFor(command).History, command)
	if !keepOutput && !command.Failed() { // The history learns from a failure's output even if it keeps none.
		command.Output = ""
	}
	a.history.Add(func() (history.Entry, bool, bool) {
		released, err := a.guard.Release(command, privacy.History)
		return history.Entry{Command: released, Branch: a.guard.Mask(branch)}, keepOutput, err == nil
	}, settings.MaxBytes)
}

func keepsOutput(settings config.History, command record.Command) bool {
	return settings.Output == "all" || settings.Output == "failed" && command.Failed()
}

// withStoredOutput gives a command from the journal the output that the history has kept, if any.
func (a *Analyzer) withStoredOutput(command record.Command) record.Command {
	if a.history == nil || command.Output != "" {
		return command
	}
	if stored, err := a.history.Get(context.Background(), command.ID); err == nil && stored.ID == command.ID {
		command.Output = stored.Output
		command.OmittedBytes = stored.OmittedBytes
	}
	return command
}

// consultHistory tells the fix engine what has mended such a failure before, and what has worked there.
func (a *Analyzer) consultHistory(command record.Command, facts *quickfix.TerminalFacts) {
	if a.history == nil || command.Host != "" || !a.settingsFor(command).History.Enabled {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(historyTimeout))
	defer cancel()
	facts.Remedies = a.history.Remedies(ctx, a.guard.Masked(command))
	facts.Worked = append(facts.Worked, a.history.Worked(ctx, command.Cwd, maxWorkedLines)...)
}

// SearchHistory finds stored commands that ran in the workspace.
func (a *Analyzer) SearchHistory(ctx context.Context, query history.Query) ([]record.Command, error) {
	folders := a.workspace.Folders()
	if a.history == nil || len(folders) == 0 {
		return nil, nil
	}
	query.Under = folders.Spellings()
	entries, err := a.history.Search(ctx, query)
	commands := make([]record.Command, len(entries))
	for i, entry := range entries {
		commands[i] = entry.Command
	}
	return commands, err
}

// Resume gives the terminal the last commands that ran in its directory, and returns them.
func (t *Tracker) Resume(ctx context.Context) ([]record.Command, error) {
	a := t.analyzer
	dir := t.terminal.Info().Cwd
	entries, err := a.history.Recent(ctx, dir, a.settings.For(dir).AI.ContextCommands)
	commands := make([]record.Command, len(entries))
	for i, entry := range entries {
		commands[i] = a.JudgeStored(entry.Command)
	}
	t.terminal.Restore(commands)
	return commands, err
}
