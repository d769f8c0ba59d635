package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

// result is what has been worked out about a finished command.
type result struct {
	command record.Command
	fixed   chan struct{} // closed when its own fixes are in
	done    chan struct{} // and its locations
	isSlip  bool          // a line that the shell did not know has a fix; set before fixed is closed

	// Guarded by the core's lock.
	fixes     []record.Fix
	locations []record.Location
	asked     []*Provider
	awaited   []<-chan struct{}
}

// maxResults is how many commands of a terminal keep their fixes.
const maxResults = 64

// expect makes room for the result of a command that has just ended.
func (t *Terminal) expect(command record.Command) *result {
	r, c := &result{command: command, fixed: make(chan struct{}), done: make(chan struct{})}, t.core
	keep := min(maxResults, c.settingsFor(command).Buffer.Commands)
	c.mu.Lock()
	defer c.mu.Unlock()
	t.results = append(t.results, r)
	t.results = slices.Delete(t.results, 0, max(0, len(t.results)-keep))
	if command.ByAgent || command.IsPage() { // the person did not see it end
		return r
	}
	if c.standsFailed = command.Failed() && *command.ExitCode != interrupted; c.standsFailed {
		c.lastFailure = r
	} else if c.lastFailure != nil && command.ExitCode != nil && !command.Failed() && problems.Rerun(command, c.lastFailure.command) {
		c.lastFailure = nil
	}
	return r
}

// interrupted is the status of a command that was ended with Ctrl-C.
const interrupted = 130

func (t *Terminal) result(commandID string) *result {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	if at := slices.IndexFunc(t.results, func(r *result) bool { return r.command.ID == commandID }); at >= 0 {
		return t.results[at]
	}
	return nil
}

// addFixes offers more fixes for a command, and tells the listener of all that it now has.
func (t *Terminal) addFixes(r *result, fixes []record.Fix) {
	fixes = slices.DeleteFunc(fixes, func(fix record.Fix) bool { return fix.Kind == record.TerminalCommand && !policy.Typeable(fix.Line) })
	if len(fixes) == 0 {
		return
	}
	t.keepFixes(r, t.offer(r.command, r.command.Output, fixes))
}

// AddFixes lists fixes that have been offered already with those of a command.
func (t *Terminal) AddFixes(commandID string, fixes []record.Fix) {
	if r := t.result(commandID); r != nil && len(fixes) > 0 {
		t.keepFixes(r, fixes)
	}
}

func (t *Terminal) keepFixes(r *result, fixes []record.Fix) {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	r.fixes = Merge(r.fixes, fixes)
	t.core.listener.Found(r.command, r.fixes)
}

// Merge orders two lists of fixes by relevance, and leaves out what the second repeats.
func Merge(first, second []record.Fix) []record.Fix {
	merged := slices.Clone(first)
	for _, fix := range second {
		if fix.Kind == record.EditorCommand || !slices.ContainsFunc(merged, func(other record.Fix) bool { return other.Line == fix.Line && other.URI == fix.URI }) {
			merged = append(merged, fix)
		}
	}
	slices.SortStableFunc(merged, func(a, b record.Fix) int { return cmp.Compare(b.Relevance, a.Relevance) })
	return merged
}

// OwnFixes waits for a command's offline fixes, but not for its locations, which can take longer.
func (t *Terminal) OwnFixes(ctx context.Context, commandID string) ([]record.Fix, error) {
	r := t.result(commandID)
	if r == nil {
		return nil, nil
	}
	if err := await(ctx, r.fixed); err != nil {
		return nil, err
	}
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	return r.fixes, nil
}

// Analysis waits for a command's offline fixes and locations. One that runs, or is long ago, has none.
func (t *Terminal) Analysis(ctx context.Context, command record.Command) (record.Analysis, error) {
	r := t.result(command.ID)
	if r == nil {
		return record.Analysis{Command: command}, nil
	}
	if err := await(ctx, r.done); err != nil {
		return record.Analysis{}, err
	}
	t.askProviders(r)
	t.core.mu.Lock()
	awaited := r.awaited
	t.core.mu.Unlock()
	err := await(ctx, awaited...)
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	return record.Analysis{Command: command, Fixes: r.fixes, Locations: r.locations}, err
}

func await(ctx context.Context, events ...<-chan struct{}) error {
	for _, event := range events {
		select {
		case <-event:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
