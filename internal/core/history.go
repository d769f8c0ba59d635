package core

import (
	"context"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/quickfix"
)

// KeepHistory has the commands of this process's own terminals stored. Call it before any opens.
func (c *Core) KeepHistory(store *history.Store) { c.history = store }

func (t *Terminal) remember(command record.Command, settings config.History) {
	guard := t.core.guard
	if t.core.history == nil || !settings.Enabled || settings.Excludes(command.Cwd, command.Line) {
		return // These are the settings as the command found them. The guard reads them as it left them.
	}
	var branch string
	if command.Host == "" {
		branch = gitdir.Find(command.Cwd).Branch()
	}
	keepOutput := settings.Output == "all" || settings.Output == "failed" && command.Failed()
	if !keepOutput && !command.Failed() {
		command.Output = ""
	}
	t.core.history.Add(func() (history.Entry, bool, bool) {
		released, err := guard.Release(command, privacy.History)
		return history.Entry{Command: released, Branch: guard.Mask(branch)}, keepOutput, err == nil
	}, settings.MaxBytes)
}

const (
	// historyPatience keeps a slow disk from delaying a fix.
	historyPatience = 40 * time.Millisecond
	workedLines     = 200
)

func (t *Terminal) consultHistory(command record.Command, setting *quickfix.Setting) {
	if t.core.history == nil || command.Host != "" || !t.core.settingsFor(command).History.Enabled {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(historyPatience))
	defer cancel()
	setting.Remedies = t.core.history.Remedies(ctx, t.core.guard.Masked(command))
	setting.Worked = append(setting.Worked, t.core.history.Worked(ctx, command.Cwd, workedLines)...)
}

// SearchHistory finds stored commands that ran in the workspace.
func (c *Core) SearchHistory(ctx context.Context, query history.Query) ([]history.Entry, error) {
	c.mu.Lock()
	folders := workspace.Of(c.roots)
	c.mu.Unlock()
	if c.history == nil || len(folders) == 0 {
		return nil, nil
	}
	query.Under = folders.Spellings()
	return c.history.Search(ctx, query)
}

// SearchHistoryFor is SearchHistory for an audience, which gets only what it may see.
func (c *Core) SearchHistoryFor(ctx context.Context, query history.Query, audience privacy.Audience) ([]record.Command, error) {
	entries, err := c.SearchHistory(ctx, query)
	var commands []record.Command
	for _, entry := range entries {
		if command, err := c.guard.Release(c.rejudged(entry.Command), audience); err == nil {
			commands = append(commands, command)
		}
	}
	return commands, err
}

// Resume gives a terminal the last commands that ran in its directory, and returns them.
func (t *Terminal) Resume(ctx context.Context) ([]record.Command, error) {
	dir := t.Info().Cwd
	entries, err := t.core.history.Recent(ctx, dir, t.core.settings.For(dir).AI.ContextCommands)
	commands := make([]record.Command, len(entries))
	for i, entry := range entries {
		commands[i] = t.core.rejudged(entry.Command)
	}
	t.Restore(commands)
	return commands, err
}
