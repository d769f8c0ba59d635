package wrapper

import (
	"context"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

const (
	// fixTimeout is how long a prompt waits for its offline fix, so that a busy machine still shows it.
	fixTimeout = time.Second
	// briefFixTimeout holds instead once the user has typed on, or after a fix that was late, as on a stalled disk.
	briefFixTimeout = 250 * time.Millisecond
)

// fixWaiter decides how long each prompt waits. It needs no lock, since prompts get their help one at a time.
type fixWaiter struct{ wasLate bool }

// await returns nothing if the fixes are late. They are then still there for `termlsp fix`.
func (f *fixWaiter) await(untilKey context.Context, find func(context.Context) ([]record.Fix, error)) []record.Fix {
	brief, cancel := context.WithTimeout(context.Background(), timeouts.Limit(briefFixTimeout))
	defer cancel()
	longer, cancel := context.WithTimeout(untilKey, fixTimeout)
	defer cancel()
	fixes, err := find(brief)
	if err != nil && !f.wasLate {
		fixes, err = find(longer)
	}
	f.wasLate = err != nil
	return fixes
}
