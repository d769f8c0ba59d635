package core

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// maxOffered is how many fixes a terminal keeps ready to apply.
const maxOffered = 256

// AIFixes asks the model for commands that would mend one of the terminal's.
func (t *Terminal) AIFixes(ctx context.Context, command record.Command) ([]record.Fix, error) {
	v := t.core.view(t)
	v.focus = &command
	if err := v.forbidden(); err != nil {
		return nil, err
	}
	question := Question{view: v, write: func(scene prompt.Scene, budget clip.Budget) prompt.Prompt {
		scene.Facts = prompt.PathFacts(*scene.Focus)
		return prompt.Fixes(scene, budget)
	}}
	reply, err := question.Send(ctx, nil)
	if err != nil {
		return nil, err
	}
	fixes, err := prompt.ParseFixes(reply)
	if err != nil {
		return nil, record.Refuse(record.ProviderError, "%v", err)
	}
	fixes = slices.DeleteFunc(fixes, func(fix record.Fix) bool { return fix.Line == strings.TrimSpace(command.Line) })
	return t.offer(command, v.shown(), fixes), nil
}

// offered is a fix that can be applied.
type offered struct {
	record.Fix
	parentID string
}

// offer gives fixes their ids and verdicts, and keeps them. shown is the text that they may have been copied from.
func (t *Terminal) offer(command record.Command, shown string, fixes []record.Fix) []record.Fix {
	for i := range fixes {
		fix := &fixes[i]
		fix.CommandID, fix.Dir = command.ID, directoryAfter(command)
		if command.Private() && fix.Line != "" { // so that it is as private when it runs
			fix.Line = " " + strings.TrimLeft(fix.Line, " ")
		}
		request := t.core.withRules(policy.Request{Line: fix.Line, Shell: command.Shell, Cwd: fix.Dir})
		fix.ShouldExecute = fix.Kind == record.TerminalCommand && !fix.NeedsReview && policy.MayRunUnseen(request, shown)
	}
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	for i := range fixes {
		t.fixCount++
		fixes[i].ID = t.ID() + "-fix" + strconv.Itoa(t.fixCount)
		t.fixes = append(t.fixes, offered{fixes[i], command.ParentID})
	}
	t.fixes = slices.Delete(t.fixes, 0, max(0, len(t.fixes)-maxOffered))
	return fixes
}

// Typing is a line that another process has to type, because the terminal is its own.
type Typing struct {
	TerminalID string
	Line       string
	Execute    bool
	// Send has a wrapper type it. It is nil where the editor must.
	Send func(context.Context) error
}

// Fix finds a fix that has been offered.
func (c *Core) Fix(id string) (record.Fix, error) {
	_, fix, err := c.offered(id)
	return fix.Fix, err
}

func (c *Core) offered(id string) (*Terminal, offered, error) {
	if t := c.owner(id); t != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if at := slices.IndexFunc(t.fixes, func(fix offered) bool { return fix.ID == id }); at >= 0 {
			return t, t.fixes[at], nil
		}
	}
	return nil, offered{}, record.Refuse(record.Stale, "there is no fix %.60q; it is too old, or its terminal has closed", id)
}

// Apply types a fix at its terminal's prompt.
func (c *Core) Apply(fixID string, execute bool) (*Typing, error) {
	t, fix, err := c.offered(fixID)
	if err != nil {
		return nil, err
	} else if fix.Kind != record.TerminalCommand {
		return nil, record.Refuse(record.Disabled, "a fix of the kind %s is nothing to type: the editor acts on it", fix.Kind)
	}
	return t.typeLine(fix.Line, fix.Dir, fix.parentID, execute && !policy.HasPlaceholder(fix.Line))
}

// typeLine leaves a line unrun, whatever execute says, if the policy wants a second look at it.
func (t *Terminal) typeLine(line, dir, parentID string, execute bool) (*Typing, error) {
	return t.Submit(terminal.Suggestion{Line: line, Dir: dir, ParentID: parentID, Execute: execute && t.MayRun(line, dir)})
}

// MayRun reports whether the policy lets a line run in the terminal with no more than a pick.
func (t *Terminal) MayRun(line, dir string) bool {
	verdict := t.core.Assess(policy.Request{Line: line, Shell: shellint.Name(t.Info().Shell), Cwd: dir})
	return verdict.Risk < record.HighRisk && !verdict.RequiresConfirmation
}

// Submit types a suggestion, or returns what another process must do to type it.
func (t *Terminal) Submit(suggestion terminal.Suggestion) (*Typing, error) {
	typing := &Typing{TerminalID: t.ID(), Line: suggestion.Line, Execute: suggestion.Execute}
	if t.attachment != nil {
		typing.Send = func(ctx context.Context) error { return t.attachment.remote.Type(ctx, suggestion) }
		return typing, nil
	}
	if typed, err := t.Type(suggestion); typed || err != nil {
		return nil, err
	}
	return typing, nil
}
