package llm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	maxRetries = 2
	firstPause = 500 * time.Millisecond
	// maxPause is as long as a person is kept waiting on a server's say-so.
	maxPause = 10 * time.Second
)

// transientError is a failure that another attempt may not meet.
type transientError struct {
	error
	header http.Header // may say when to come back
}

func (e *transientError) Unwrap() error { return e.error }

// withRetries runs attempt until it succeeds, or until trying again cannot help.
func withRetries(ctx context.Context, out *reply, attempt func() error) error {
	for retries := 0; ; retries++ {
		err := attempt()
		transient, ok := errors.AsType[*transientError](err)
		if !ok || retries == maxRetries || !out.empty() {
			return err
		}
		pause, asked := retryAfter(transient.header, time.Now())
		if !asked {
			pause = backoff(retries)
		}
		if pause > maxPause {
			return fmt.Errorf("%w (in %v)", err, pause.Round(time.Second))
		}
		// The server's message is more use than the timeout that would replace it.
		if deadline, limited := ctx.Deadline(); limited && time.Until(deadline) < pause {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
			out.restart()
		}
	}
}

// backoff doubles with each retry, less up to a quarter so that clients spread out.
func backoff(retries int) time.Duration {
	pause := firstPause << retries
	return pause - rand.N(pause/4)
}

// retryAfter returns the pause that a response asks for, if it asks for one.
func retryAfter(header http.Header, now time.Time) (time.Duration, bool) {
	if pause, ok := parsePause(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return pause, true
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, date.Sub(now)), true
	}
	return parsePause(header.Get("Retry-After"), time.Second)
}

func parsePause(text string, unit time.Duration) (time.Duration, bool) {
	const longest = 365 * 24 * time.Hour // keeps the conversion from overflowing
	if count, err := strconv.ParseFloat(text, 64); err == nil && count >= 0 {
		return time.Duration(min(count*float64(unit), float64(longest))), true
	}
	return 0, false
}

// worthRetrying reports whether a failed response may go better next time.
func worthRetrying(response *http.Response, p *problem) bool {
	if p.outOfCredit() || response.Header.Get("X-Should-Retry") == "false" {
		return false
	}
	return transientStatus(response.StatusCode)
}

func transientStatus(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status/100 == 5
}
