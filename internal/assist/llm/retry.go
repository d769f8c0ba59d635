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

// A person is waiting for the reply, so the retries are few and soon.
const (
	maxRetries      = 2
	firstRetryDelay = 500 * time.Millisecond
	// maxRetryDelay is the longest Retry-After that is obeyed. A longer one is reported as an error.
	maxRetryDelay = 10 * time.Second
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
		if !ok || retries == maxRetries || out.hasShown {
			return err
		}
		delay, asked := retryAfter(transient.header, time.Now())
		if !asked {
			delay = backoff(retries)
		}
		if delay > maxRetryDelay {
			return fmt.Errorf("%w (in %v)", err, delay.Round(time.Second))
		}
		// The server's message is more use than the timeout that would replace it.
		if deadline, limited := ctx.Deadline(); limited && time.Until(deadline) < delay {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(delay):
			out.restart()
		}
	}
}

// backoff doubles with each retry, less up to a quarter so that clients spread out.
func backoff(retries int) time.Duration {
	delay := firstRetryDelay << retries
	return delay - rand.N(delay/4)
}

// retryAfter returns the delay that a response asks for, if it asks for one.
func retryAfter(header http.Header, now time.Time) (time.Duration, bool) {
	if delay, ok := parseDelay(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return delay, true
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, date.Sub(now)), true
	}
	return parseDelay(header.Get("Retry-After"), time.Second)
}

func parseDelay(text string, unit time.Duration) (time.Duration, bool) {
	const longest = 365 * 24 * time.Hour // This keeps the conversion from overflowing.
	if count, err := strconv.ParseFloat(text, 64); err == nil && count >= 0 {
		return time.Duration(min(count*float64(unit), float64(longest))), true
	}
	return 0, false
}

// isRetryable reports whether a failed response may go better next time.
func isRetryable(response *http.Response, p *problem) bool {
	if p.outOfCredit() || response.Header.Get("X-Should-Retry") == "false" {
		return false
	}
	return transientStatus(response.StatusCode)
}

func transientStatus(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status/100 == 5
}
