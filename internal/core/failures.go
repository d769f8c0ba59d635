package core

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

// KeepDiagnostics gives the core a board, which it keeps up to date. Call it before any terminal opens.
func (c *Core) KeepDiagnostics(publish func(path string, diagnostics []problems.Diagnostic)) *problems.Board {
	c.board = problems.New(publish)
	return c.board
}

// StandingFailure returns the last command of any terminal, if that failed and has not been dismissed.
func (c *Core) StandingFailure() (command record.Command, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lastFailure == nil || !c.standsFailed {
		return command, false
	}
	return c.lastFailure.command, true
}

// Recall finds a command, or with "" the last failure. Those that failed last or have diagnostics
// outlive their terminal, which is then nil.
func (c *Core) Recall(id string) (*Terminal, record.Command, error) {
	c.mu.Lock()
	last := c.lastFailure
	c.mu.Unlock()
	if last != nil && (id == "" || id == last.command.ID) {
		return c.owner(last.command.ID), last.command, nil
	} else if id == "" {
		return nil, record.Command{}, record.Refuse(record.CommandNotFound, "no command has failed in this workspace")
	}
	t, command, err := c.Command(id)
	if err != nil && c.board != nil {
		if command, _, found := c.board.Of(id); found {
			return c.owner(id), command, nil
		}
	}
	return t, command, err
}

// Dismiss drops a command's diagnostics, or with "" all, and stops offering help with it.
func (c *Core) Dismiss(id string) {
	c.mu.Lock()
	if c.lastFailure != nil && (id == "" || id == c.lastFailure.command.ID) {
		c.standsFailed = false
	}
	c.mu.Unlock()
	c.board.Clear(id)
}

// FixesOf lists a command's offline fixes. One whose terminal has closed has none.
func (c *Core) FixesOf(ctx context.Context, command record.Command) ([]record.Fix, error) {
	t := c.owner(command.ID)
	if t == nil {
		return nil, nil
	}
	analysis, err := t.Analysis(ctx, command)
	return analysis.Fixes, err
}

// LocationsOf lists what a command has complained about, so far if it still runs.
func (c *Core) LocationsOf(ctx context.Context, command record.Command) ([]record.Location, error) {
	if t := c.owner(command.ID); t != nil && !command.EndedAt.IsZero() {
		analysis, err := t.Analysis(ctx, command)
		return analysis.Locations, err
	}
	_, locations, _ := c.board.Of(command.ID)
	return locations, nil
}

// Rerun types a command again: in its own terminal, or if that has closed, in one that waits in the same directory.
func (c *Core) Rerun(id string) (*Typing, error) {
	t, command, err := c.Recall(id)
	if err != nil {
		return nil, err
	} else if command.IsPage() {
		return nil, record.Refuse(record.Disabled, "that is a page, not a command; reload it in its tab")
	}
	if t == nil {
		terminals := c.Terminals()
		at := slices.IndexFunc(terminals, func(other *Terminal) bool {
			info := other.Info()
			return info.Cwd == command.Cwd && info.State == record.Prompt
		})
		if at < 0 {
			return nil, record.Refuse(record.TerminalNotFound, "the command's terminal has closed, and no other is at a prompt in %s", command.Cwd)
		}
		t = terminals[at]
	}
	return t.typeLine(command.Line, command.Cwd, command.ParentID, command.Trusted)
}

// Transcript is a command with its output, redacted so that it may be written to disk.
func (c *Core) Transcript(id string) (string, error) {
	_, command, err := c.Recall(id)
	if err != nil {
		return "", err
	}
	command, err = c.Release(command, privacy.Page)
	if err != nil {
		return "", err
	}
	status := "still running"
	if command.ExitCode != nil {
		status = fmt.Sprintf("exit code %d", *command.ExitCode)
	} else if !command.EndedAt.IsZero() {
		status = "exit code unknown"
	}
	text := fmt.Sprintf("$ %s\n%s", command.Line, command.Output)
	return fmt.Sprintf("%s\n\n[%s, in %s]\n", strings.TrimSuffix(text, "\n"), status, command.Cwd), nil
}

// Problems lists the diagnostics that an agent may see. They are not masked yet.
func (c *Core) Problems() []problems.Diagnostic {
	allowed := map[string]bool{} // by command
	var visible []problems.Diagnostic
	for _, d := range c.board.All() {
		if _, known := allowed[d.CommandID]; !known {
			command, _, found := c.board.Of(d.CommandID)
			allowed[d.CommandID] = found && c.Check(command, privacy.Agent) == nil
		}
		if allowed[d.CommandID] && c.guard.CheckDir(filepath.Dir(d.Path), privacy.Agent) == nil {
			visible = append(visible, d)
		}
	}
	return visible
}
