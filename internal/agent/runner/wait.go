package runner

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// A command that is waited for is polled, since the kernel has no event for a blocked read. The interval
// grows by a quarter each time.
const (
	minPollInterval = 20 * time.Millisecond
	maxPollInterval = 200 * time.Millisecond
)

// Wait says how long to wait for a run. A wait always ends when the run does, or when its command wants input.
type Wait struct {
	Yield   time.Duration  // The wait ends after this time, unless it is 0.
	Pattern *regexp.Regexp // The wait ends when the output after Cursor matches this.
	Cursor  int64          // The output up to here is left out.
	OnText  func(string)   // This gets the output as it grows.
	OnPoll  func(string)   // This gets the result's output at each look.
	// UntilIdle ends a wait without a Pattern when a watcher has finished a run. With UntilServing, it also ends when
	// a server has started.
	UntilIdle, UntilServing bool
	// Whole gives the result an output that is not cut to run.maxOutputBytes, and a FirstLine that counts all of it.
	Whole bool
	// WithCleared keeps the text from before the screen was last cleared. Otherwise only a run's first result has that,
	// since a watcher's earlier errors are stale.
	WithCleared bool
	// Redact sees the line and the whole output, so that no cursor can split a secret.
	Redact func(record.Command) record.Command
}

// CompilePattern compiles a client's pattern for Wait, in which ^ and $ match at each line. "" gives nil.
func CompilePattern(source string) (*regexp.Regexp, error) {
	if source == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile("(?m)" + source)
	if err != nil {
		return nil, fmt.Errorf("pattern is no RE2 pattern: %w", err)
	}
	return pattern, nil
}

// Wait waits for a run, and leaves it running if ctx ends.
func (r *Runner) Wait(ctx context.Context, id string, wait Wait) (record.Run, error) {
	e, err := r.find(id)
	if err != nil {
		return record.Run{}, err
	}
	return e.wait(ctx, wait), ctx.Err()
}

// await waits for the run, and stops it if ctx ends.
func (e *execution) await(ctx context.Context, wait Wait) (record.Run, error) {
	result := e.wait(ctx, wait)
	if ctx.Err() == nil {
		return result, nil
	}
	e.stop(errCancelled)
	<-e.done
	return forClient(e.snapshot(), 0, wait.Redact), ctx.Err()
}

func (e *execution) wait(ctx context.Context, wait Wait) record.Run {
	var yield <-chan time.Time
	if wait.Yield > 0 {
		yield = time.After(wait.Yield)
	}
	from := e.findPosition(wait.Cursor)
	from.skipsCleared = e.wasLeft() && !wait.WithCleared
	streamed := from
	streamed.skipsCleared = false
	searched := wait.Cursor
	var quiet silence
	isLastPoll := false
	for interval := minPollInterval; ; interval = min(interval+interval/4, maxPollInterval) {
		run := e.snapshot()
		if wait.OnText != nil {
			streamed = streamed.stream(run, wait.OnText)
		}
		result := forClient(run, from.firstUnread(run), wait.Redact)
		if wait.OnPoll != nil && result.Command != nil {
			wait.OnPoll(result.Command.Output)
		}
		hasStopped := run.Over() || e.noteRest(&run, &quiet, wait)
		// Once the command has ended, its outcome is a moment away, and is worth waiting for.
		isClosing := !run.Over() && run.Command != nil && run.Command.Ended() && ctx.Err() == nil
		if !isClosing && (hasStopped || isLastPoll || e.matches(run, result, searched, wait)) {
			e.savePosition(run)
			e.noteLeft(run)
			if wait.Whole {
				result = e.inFull(run, result, from, wait)
			}
			result.Status = run.Status
			result.SecretInput = run.SecretInput
			result.Message = run.Message
			return result
		}
		searched = run.Cursor
		select {
		case <-e.done:
		case <-time.After(interval):
		case <-yield:
			isLastPoll = true
		case <-ctx.Done():
			isLastPoll = true
		}
	}
}

// noteLeft notes the first time that a client is given a run which is not over.
func (e *execution) noteLeft(run record.Run) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.leftAt.IsZero() && !run.Over() {
		e.leftAt = time.Now()
	}
}

func (e *execution) wasLeft() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return !e.leftAt.IsZero()
}

// noteRest reports whether a running command waits for input or has nothing to do, and says so in the run.
func (e *execution) noteRest(run *record.Run, quiet *silence, wait Wait) bool {
	if !quiet.lasts(*run) || isClosed(e.stopping) { // One that is being stopped may be back at a prompt for a moment.
		return false
	}
	waits, secret := e.waitsForInput(*run, quiet)
	switch {
	case waits && e.stopsAtInput.Load():
		e.stop(errInteractive)
		return false
	case waits:
		run.Status = record.WaitingForInput
		run.SecretInput = secret
		return true
	}
	why := e.idleness(*run, quiet, wait)
	run.Message = cmp.Or(why, run.Message)
	return why != ""
}

// matches reports whether the wait's pattern is in a result. If more has been printed since an offset than the result
// holds, it looks at all of that too.
func (e *execution) matches(run, result record.Run, since int64, wait Wait) bool {
	if wait.Pattern == nil || result.Command == nil {
		return false
	}
	if wait.Pattern.MatchString(result.Command.Output) {
		return true
	}
	if _, missed := outputAfter(run, since); missed == 0 {
		return false
	}
	whole, found := e.uncut(run)
	since = max(wait.Cursor, since-maxTailBytes) // The line at the offset may not have been whole then.
	// The text is first searched as it is, since redacting all of it takes long.
	if text, _ := outputAfter(whole, since); !found || !wait.Pattern.MatchString(text) {
		return false
	}
	return wait.Pattern.MatchString(forClient(whole, since, wait.Redact).Command.Output)
}
