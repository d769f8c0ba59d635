package runner

import (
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
	streamed := from
	quiet := silence{cursor: -1} // No output has this cursor, so the first poll only starts the silence.
	isLastPoll := false
	for interval := minPollInterval; ; interval = min(interval+interval/4, maxPollInterval) {
		whole := e.snapshot()
		if wait.OnText != nil {
			streamed = streamed.stream(whole, wait.OnText)
		}
		result := forClient(whole, from.firstUnread(whole), wait.Redact)
		if result.Over() {
			return result
		}
		waits, secret := e.waitsForInput(whole, &quiet)
		if waits && e.stopsAtInput.Load() {
			e.stop(errInteractive)
		} else if waits {
			result.Status = record.WaitingForInput
			result.SecretInput = secret
		}
		matches := wait.Pattern != nil && result.Command != nil && wait.Pattern.MatchString(result.Command.Output)
		if result.Status == record.WaitingForInput || matches || isLastPoll {
			e.savePosition(whole)
			return result
		}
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
