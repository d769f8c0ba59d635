// Package agent decides what a coding agent may see of a workspace: its terminals, their problems and fixes, and
// the history. The face masks all that it returns.
//
// Below this package, runner runs an agent's commands, gate lets each through or not, and audit logs them.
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
}

// Terminals describes the terminals that the agent may know of.
func (v View) Terminals() (all []Description) {
	for _, t := range v.Core.Terminals() {
		if v.isVisible(t) {
			all = append(all, v.Describe(t))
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
	return d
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

// SureFix is the line of the best fix for the agent's own command, if that is very likely right. Else it is "".
func (v View) SureFix(ctx context.Context, command record.Command) string {
	fixes, _ := v.Analyzer.FixesOf(ctx, command) // The run's result stands without a fix.
	if len(fixes) == 0 || fixes[0].Relevance != record.High {
		return ""
	}
	return fixes[0].Line
}
