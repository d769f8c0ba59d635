package analysis

import (
	"context"
	"slices"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
)

// maxResults is how many commands of a terminal keep their results.
const maxResults = 64

// result is what has been worked out about a finished command.
type result struct {
	command    record.Command
	decideSlip func(isSlip bool) // see privacy.Guard.ExpectVerdict
	fixed      chan struct{}     // closed when its offline fixes are in
	done       chan struct{}     // closed when its locations are in too

	// These are guarded by the tracker's lock.
	fixes     []record.Fix
	locations []record.Location
	asked     []*Provider
	answers   []<-chan struct{} // each closed when a provider has answered, or is no longer waited for
}

// finder gives the facts about a finished command. The owner of a terminal works them out (reading.go), and
// a mirror has been sent them (mirror.go).
type finder interface {
	// fixes also reports whether a line that the shell did not know was a slip of the finger, and so no password.
	fixes(record.Command) (fixes []record.Fix, isSlip bool)
	locations(record.Command) (locations []record.Location, verdict []record.Check)
	environment() []string
}

// expect makes room for the result of a command that has just ended, so that a request which comes at once
// waits for it. The caller must then call complete.
func (t *Tracker) expect(command record.Command, settings config.Settings) *result {
	r := &result{
		command: command, decideSlip: t.analyzer.guard.ExpectVerdict(command),
		fixed: make(chan struct{}), done: make(chan struct{}),
	}
	t.analyzer.noteOutcome(command)
	t.mu.Lock()
	defer t.mu.Unlock()
	keep := min(maxResults, settings.Buffer.Commands)
	t.results = append(t.results, r)
	t.results = slices.Delete(t.results, 0, max(0, len(t.results)-keep))
	return r
}

// complete is the one way in which a finished command gets its result. The fixes come first, since a prompt
// waits for them.
func (t *Tracker) complete(r *result, find finder) record.Analysis {
	defer close(r.done)
	isSlip := false
	panics.Recover(func() {
		var fixes []record.Fix
		fixes, isSlip = find.fixes(r.command)
		t.addFixes(r, fixes)
	})
	r.decideSlip(isSlip)
	close(r.fixed)
	t.askProviders(r)

	analysis := record.Analysis{Command: t.analyzer.guard.Judged(r.command)}
	analysis.Locations, analysis.Verdict = find.locations(analysis.Command)
	if len(analysis.Locations) > 0 || slices.ContainsFunc(analysis.Verdict, record.Check.IsOfTool) {
		analysis.Environment = find.environment()
	}
	t.mu.Lock()
	r.locations = analysis.Locations
	analysis.Fixes = r.fixes
	t.mu.Unlock()
	t.publish(analysis)
	return analysis
}

// result returns nil for a command that still runs, or that ended too long ago.
func (t *Tracker) result(commandID string) *result {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.results {
		if r.command.ID == commandID {
			return r
		}
	}
	return nil
}

// OfflineFixes waits for a command's offline fixes, but not for its locations, which can take longer.
func (t *Tracker) OfflineFixes(ctx context.Context, commandID string) ([]record.Fix, error) {
	r := t.result(commandID)
	if r == nil {
		return nil, nil
	}
	if err := await(ctx, r.fixed); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return r.fixes, nil
}

// Result waits for a command's locations and fixes, the providers' too. A command that still runs, or that
// ended too long ago, has none.
func (t *Tracker) Result(ctx context.Context, command record.Command) (record.Analysis, error) {
	r := t.result(command.ID)
	if r == nil {
		return record.Analysis{Command: command}, nil
	}
	if err := await(ctx, r.done); err != nil {
		return record.Analysis{}, err
	}
	t.askProviders(r) // Some may have registered since the command ended.
	t.mu.Lock()
	answers := r.answers
	t.mu.Unlock()
	err := await(ctx, answers...)
	t.mu.Lock()
	defer t.mu.Unlock()
	return record.Analysis{Command: command, Fixes: r.fixes, Locations: r.locations}, err
}

// CurrentLocations waits for a command's locations, and returns them as they stand after any edits. t is the
// tracker of its terminal, or nil.
func (a *Analyzer) CurrentLocations(t *Tracker, commandID string) (locations []record.Location) {
	if t != nil {
		if r := t.result(commandID); r != nil {
			<-r.done
			locations = r.locations
		}
	}
	if a.board != nil {
		_, locations, _ = a.board.Of(commandID)
	}
	return slices.Clone(locations)
}

// FixesOf is the fixes of Tracker.Result. A command whose terminal has closed has none.
func (a *Analyzer) FixesOf(ctx context.Context, command record.Command) ([]record.Fix, error) {
	t := a.trackerOf(command.ID)
	if t == nil {
		return nil, nil
	}
	analysis, err := t.Result(ctx, command)
	return analysis.Fixes, err
}

// LocationsOf lists what a command has complained about, so far if it still runs.
func (a *Analyzer) LocationsOf(ctx context.Context, command record.Command) ([]record.Location, error) {
	if t := a.trackerOf(command.ID); t != nil && command.Ended() {
		analysis, err := t.Result(ctx, command)
		return analysis.Locations, err
	}
	return a.CurrentLocations(nil, command.ID), nil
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
