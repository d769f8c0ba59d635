package wrapper

import (
	"context"
	"time"

	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

const (
	// fixTimeout is how long a prompt waits for its offline fix, or its problems, so that a busy machine still shows it.
	fixTimeout = time.Second
	// briefFixTimeout holds instead once the user has typed on, or after a fix that was late, as on a stalled disk.
	briefFixTimeout = 250 * time.Millisecond
)

// waiter decides how long each prompt waits. It needs no lock, since prompts get their help one at a time.
type waiter struct{ wasLate bool }

// await returns nothing if what it waits for is late.
// That is then still there for `termlsp fix` or `termlsp errors`.
func await[T any](untilKey context.Context, w *waiter, find func(context.Context) ([]T, error)) []T {
	brief, cancel := context.WithTimeout(context.Background(), timeouts.Limit(briefFixTimeout))
	defer cancel()
	longer, cancel := context.WithTimeout(untilKey, fixTimeout)
	defer cancel()
	found, err := find(brief)
	if err != nil && !w.wasLate {
		found, err = find(longer)
	}
	w.wasLate = err != nil
	return found
}
