// Package agent decides what a coding agent may see of a workspace: its terminals, their problems and fixes, and
// the history. The face masks all that it returns.
//
// output.go chooses what it gets of a long output, servers.go tells it of those that run already, and settle.go,
// changes.go and checkers.go say what its edits have broken. Below this package, runner runs an agent's commands, gate
// lets each through or not, audit logs them, and digest shortens their output.
package agent

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// View is the workspace as an agent may see it. Set every field.
type View struct {
	Guard    *privacy.Guard
	Analyzer *analysis.Analyzer
	Core     *core.Core
	Board    *problems.Board
	Runner   *runner.Runner
}

// Terminal finds a terminal that the agent may know of. "" is the active one.
func (v View) Terminal(id string) (*core.Terminal, error) {
	t, err := v.Core.Terminal(id)
	if err == nil && !v.isVisible(t) {
		return nil, errors.New("the user's terminals are not shared; see mcp.userTerminals")
	}
	return t, err
}

// OwnTerminal finds a terminal that the agent has opened.
func (v View) OwnTerminal(id string) (*core.Terminal, error) {
	t, err := v.Terminal(cmp.Or(id, "none")) // The active one must not be taken for one that was not named.
	if err == nil && !v.Runner.Owns(t) {
		return nil, errors.New("that terminal is the user's")
	}
	return t, err
}

// isVisible is true of this process's own terminals, and of others' while the user shares them.
func (v View) isVisible(t *core.Terminal) bool { return t.Local != nil || v.Guard.SharesTerminals() }

// Description is a terminal as an agent is told of it.
type Description struct {
	record.Terminal
	Owner     string // "agent", "user" or "browser"
	RequestID string // of the agent's command that runs there
	// Command is what runs there, masked, unless that is nothing or private. Addresses are those that it has announced.
	Command   record.Command
	Addresses []string
	Problems  int // how many of the terminal's stand
}

// Terminals describes the terminals that the agent may know of.
func (v View) Terminals() (all []Description) {
	counts := map[string]int{}
	for _, problem := range v.Problems() {
		counts[terminal.IDOf(problem.CommandID)]++
	}
	for _, t := range v.Core.Terminals() {
		if v.isVisible(t) {
			d := v.Describe(t)
			d.Problems = counts[t.ID()]
			all = append(all, d)
		}
	}
	return all
}

// Describe leaves out the directory of a user's terminal if the settings exclude it.
func (v View) Describe(t *core.Terminal) Description {
	d := Description{Terminal: t.Info(), RequestID: cmp.Or(v.Runner.Active(t.ID())...)}
	switch {
	case v.Runner.Owns(t):
		d.Owner = "agent"
	case t.IsTab():
		d.Owner = "browser"
	default:
		d.Owner = "user"
		if v.Guard.CheckDir(d.Cwd, privacy.Agent) != nil {
			d.Cwd = ""
		}
	}
	if command, found := v.runningIn(t); found {
		d.Command, _ = v.Guard.Release(command, privacy.Agent) // If it has become private meanwhile, there is none.
	}
	if news := t.Analysis.Newest(); news.CommandID == d.Command.ID && d.Command.Output != "" {
		d.Addresses = news.Addresses
	}
	return d
}

// runningIn returns the innermost command that runs in a terminal, if the agent may see it.
func (v View) runningIn(t *core.Terminal) (_ record.Command, found bool) {
	running := t.Running()
	if len(running) == 0 || !v.isVisible(t) {
		return record.Command{}, false
	}
	command := running[len(running)-1]
	return command, v.Guard.Check(command, privacy.Agent) == nil
}

// Watch waits for the command that runs in a terminal, or else reads the last that has. Its output is redacted.
func (v View) Watch(ctx context.Context, t *core.Terminal, wait runner.Wait) (record.Run, error) {
	commands := append(t.Commands(), t.Running()...)
	if len(commands) == 0 {
		return record.Run{}, errors.New("no command has run in that terminal")
	}
	command := commands[len(commands)-1]
	if err := v.Guard.Check(command, privacy.Agent); err != nil {
		return record.Run{}, err
	}
	wait.Redact = func(command record.Command) record.Command {
		released, _ := v.Guard.Release(command, privacy.Agent) // One that has turned out private has no output.
		return released
	}
	run, err := v.Runner.Watch(ctx, t, command.ID, wait)
	if err != nil {
		return record.Run{}, err
	}
	return run, v.Guard.Check(*run.Command, privacy.Agent)
}

// Problems lists the diagnostics whose command and file the agent may see, the worst first.
func (v View) Problems() (visible []problems.Diagnostic) {
	allowed := map[string]bool{} // The key is a command's id.
	for _, d := range v.Board.All() {
		if _, known := allowed[d.CommandID]; !known {
			command, _, found := v.Board.Of(d.CommandID)
			allowed[d.CommandID] = found && v.Guard.Check(command, privacy.Agent) == nil
		}
		if allowed[d.CommandID] && v.Guard.CheckDir(filepath.Dir(d.Path), privacy.Agent) == nil {
			visible = append(visible, d)
		}
	}
	return visible
}

// SearchHistory finds the stored commands of the workspace that the agent may see, masked.
func (v View) SearchHistory(ctx context.Context, query history.Query) (visible []record.Command, err error) {
	stored, err := v.Analyzer.SearchHistory(ctx, query)
	for _, command := range stored {
		if released, err := v.Guard.Release(v.Analyzer.JudgeStored(command), privacy.Agent); err == nil {
			visible = append(visible, released)
		}
	}
	return visible, err
}

// Fixes returns a command, masked, and those of its fixes that an agent can use. "" is the user's last failure.
func (v View) Fixes(ctx context.Context, commandID string) (_ record.Command, usable []record.Fix, _ error) {
	command, err := v.Analyzer.Recall(commandID)
	if err != nil {
		return record.Command{}, nil, err
	}
	released, err := v.Guard.Release(command, privacy.Agent)
	if err != nil {
		return record.Command{}, nil, err
	}
	fixes, err := v.Analyzer.FixesOf(ctx, command)
	for _, fix := range fixes {
		asLine := record.Command{Line: fix.Line, Cwd: fix.Dir} // A fix from the history is a line of the user's too.
		if fix.Kind != record.EditorCommand && v.Guard.Check(asLine, privacy.Model) == nil {
			usable = append(usable, fix)
		}
	}
	return released, usable, err
}

// SureFix is the line of the best fix for a command, if that is very likely right and the command is an agent's. If
// not, it says whether Fixes has any.
func (v View) SureFix(ctx context.Context, command record.Command) (line string, hasGuesses bool) {
	fixes, _ := v.Analyzer.FixesOf(ctx, command) // The run's result stands without a fix.
	if len(fixes) == 0 || fixes[0].Relevance != record.High || !command.ByAgent {
		return "", len(fixes) > 0
	}
	return fixes[0].Line, false
}
