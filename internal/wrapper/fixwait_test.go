package wrapper

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

func TestHowLongAPromptWaitsForItsFix(t *testing.T) {
	const ms, never = time.Millisecond, time.Hour
	var w waiter
	for _, c := range []struct {
		name, timeout string
		fixAt, keyAt  time.Duration
		waited        time.Duration
		shown         bool
	}{
		{"at once", "", 5 * ms, never, 5 * ms, true},
		{"a busy machine", "", 700 * ms, never, 700 * ms, true},
		{"typed ahead", "", 100 * ms, 0, 100 * ms, true},
		{"a stalled disk", "", never, never, time.Second, false},
		{"still stalled", "", never, never, 250 * ms, false},
		{"well again", "", 5 * ms, never, 5 * ms, true},
		{"a key ends the wait", "", 700 * ms, 400 * ms, 400 * ms, false},
		{"a patient user", "5s", 3 * time.Second, 0, 3 * time.Second, true},
	} {
		t.Setenv("TERMLSP_PATIENCE", c.timeout)
		synctest.Test(t, func(t *testing.T) {
			untilKey, cancel := context.WithTimeout(t.Context(), c.keyAt)
			defer cancel()
			began, found := time.Now(), time.After(c.fixAt)
			fixes := await(untilKey, &w, func(ctx context.Context) ([]record.Fix, error) {
				select {
				case <-found:
					return []record.Fix{{}}, nil
				case <-ctx.Done():
					return nil, ctx.Err()
				}
			})
			if waited := time.Since(began); waited != c.waited || (fixes != nil) != c.shown {
				t.Errorf("%s: waited %v for %d fixes", c.name, waited, len(fixes))
			}
		})
	}
}
