package core

import (
	"context"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/gitdir"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/stretch"
	"github.com/termlsp/termlsp/internal/workspace"
	"github.com/termlsp/termlsp/quickfix"
)

// KeepHistory has the commands of this process's own terminals stored. Call it before any opens.
func (c *Core) KeepHistory(store *history.Store) { c.history = store }

func (t *Terminal) redacted(command record.Command) record.Command {
	redactor := t.core.Redactor(t)
	command.Line, command.Output = redactor.String(command.Line), redactor.String(command.Output)
	command.Cwd, command.EndCwd = redactor.String(command.Cwd), redactor.String(command.EndCwd)
	return command
}

func (t *Terminal) remember(command record.Command, settings config.History) {
	if t.core.history == nil || !settings.Enabled || command.Private() || settings.Excludes(command.Cwd, command.Line) {
		return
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
		if command.Host == "" && command.EndCwd != command.Cwd { // as after `cd secret && cat key`
			if there := t.core.settings.For(command.EndCwd).History; !there.Enabled || there.Excludes(command.EndCwd, command.Line) {
				return history.Entry{}, false, false
			}
		}
		return history.Entry{Command: t.redacted(command), Branch: t.core.Redactor(t).String(branch)}, keepOutput, true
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
	ctx, cancel := context.WithTimeout(context.Background(), stretch.Limit(historyPatience))
	defer cancel()
	setting.Remedies = t.core.history.Remedies(ctx, t.redacted(command))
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

// Resume gives a terminal the last commands that ran in its directory, and returns them.
func (t *Terminal) Resume(ctx context.Context) ([]record.Command, error) {
	dir := t.Info().Cwd
	entries, err := t.core.history.Recent(ctx, dir, t.core.settings.For(dir).AI.ContextCommands)
	commands := make([]record.Command, len(entries))
	for i, entry := range entries {
		commands[i] = entry.Command
	}
	t.Restore(commands)
	return commands, err
}
