package analysis

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// maxOffered is how many fixes a terminal keeps ready to apply.
const maxOffered = 256

// offeredFix is a fix that can be applied.
type offeredFix struct {
	record.Fix
	parentID string // the command that holds the nested shell that it was made for
}

// Offer gives fixes for a command their ids, decides which may run unseen, and keeps them for Apply. shown
// is the output that they may have been copied from.
func (t *Tracker) Offer(command record.Command, shown string, fixes []record.Fix) []record.Fix {
	for i := range fixes {
		fix := &fixes[i]
		fix.CommandID = command.ID
		fix.Dir = command.DirAfter()
		if command.Private() && fix.Line != "" { // The space makes the fix as private when it runs.
			fix.Line = " " + strings.TrimLeft(fix.Line, " ")
		}
		request := t.analyzer.withRules(policy.Request{Line: fix.Line, Shell: command.Shell, Cwd: fix.Dir})
		fix.ShouldExecute = fix.Kind == record.TerminalCommand && !fix.NeedsReview &&
			policy.MayRunUnseen(request, shown)
		if fix.ShouldExecute && fix.Source == record.FromAI { // A model may offer `iconv a.csv > a.csv`.
			fix.ShouldExecute = !policy.EffectsOf(request).Overwrites
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range fixes {
		t.fixCount++
		fixes[i].ID = t.terminal.ID() + "-fix" + strconv.Itoa(t.fixCount)
		t.offered = append(t.offered, offeredFix{Fix: fixes[i], parentID: command.ParentID})
	}
	t.offered = slices.Delete(t.offered, 0, max(0, len(t.offered)-maxOffered))
	return fixes
}

// addFixes offers new fixes, and lists them in a command's result.
func (t *Tracker) addFixes(r *result, fixes []record.Fix) {
	fixes = slices.DeleteFunc(fixes, func(fix record.Fix) bool {
		return fix.Kind == record.TerminalCommand && !policy.Typeable(fix.Line)
	})
	t.list(r, t.Offer(r.command, r.command.Output, fixes))
}

// ListFixes adds fixes that have been offered already to a command's result.
func (t *Tracker) ListFixes(commandID string, fixes []record.Fix) {
	if r := t.result(commandID); r != nil {
		t.list(r, fixes)
	}
}

func (t *Tracker) list(r *result, fixes []record.Fix) {
	if len(fixes) == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	r.fixes = Merge(r.fixes, fixes)
	if onFixes := t.analyzer.onFixes; onFixes != nil {
		onFixes(r.command, r.fixes) // The lock is held so that an older list never follows a newer one.
	}
}

// Merge orders two lists of fixes by relevance, and leaves out what the second repeats.
func Merge(first, second []record.Fix) []record.Fix {
	merged := slices.Clone(first)
	for _, fix := range second {
		isSame := func(other record.Fix) bool { return other.Line == fix.Line && other.URI == fix.URI }
		if fix.Kind == record.EditorCommand || !slices.ContainsFunc(merged, isSame) {
			merged = append(merged, fix)
		}
	}
	slices.SortStableFunc(merged, func(a, b record.Fix) int { return cmp.Compare(b.Relevance, a.Relevance) })
	return merged
}

// Fix finds a fix that has been offered. "" is the best one for the last failure.
func (a *Analyzer) Fix(ctx context.Context, id string) (record.Fix, error) {
	if id != "" {
		_, fix, err := a.findOffered(id)
		return fix.Fix, err
	}
	command, err := a.Recall("")
	if err != nil {
		return record.Fix{}, err
	}
	fixes, err := a.FixesOf(ctx, command)
	if err != nil {
		return record.Fix{}, err
	}
	if len(fixes) == 0 {
		return record.Fix{}, record.Refuse(record.CommandNotFound,
			"there is no offline fix for %s", Title(command.Line))
	}
	return fixes[0], nil
}

func (a *Analyzer) findOffered(id string) (*Tracker, offeredFix, error) {
	if t := a.trackerOf(id); t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, fix := range t.offered {
			if fix.ID == id {
				return t, fix, nil
			}
		}
	}
	err := record.Refuse(record.Stale, "there is no fix %.60q; it is too old, or its terminal has closed", id)
	return nil, offeredFix{}, err
}

// Apply types a fix at its terminal's prompt. Whatever execute says, a line that needs a second look is
// only typed.
func (a *Analyzer) Apply(fixID string, execute bool) terminal.Receipt {
	t, fix, err := a.findOffered(fixID)
	if err != nil {
		return terminal.Done(err)
	}
	if fix.Kind != record.TerminalCommand {
		return terminal.Done(record.Refuse(record.Disabled,
			"a fix of the kind %s is nothing to type: the editor acts on it", fix.Kind))
	}
	execute = execute && t.MayRun(fix.Fix)
	return t.terminal.Type(terminal.Suggestion{Line: fix.Line, Dir: fix.Dir, ParentID: fix.parentID, Execute: execute})
}

// MayRun reports whether Apply would run a fix, if it is asked to.
func (t *Tracker) MayRun(fix record.Fix) bool {
	return !policy.HasPlaceholder(fix.Line) && t.analyzer.Allows(fix.Line, t.terminal.Info().Shell, fix.Dir)
}
