package wrapper

import (
	"context"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// A prompt waits for its offline fix up to hintPatience, so that a busy machine still shows it; but
// only briefly once the user has gone on, or after one that was late, as on a stalled disk.
const (
	hintPatience  = time.Second
	briefPatience = 250 * time.Millisecond
)

// patience decides how long each prompt waits. Prompts get their help one at a time.
type patience struct{ wasLate bool }

// await gives nothing if the fixes are late. They are then still there for `termlsp fix`.
func (p *patience) await(untilKey context.Context, find func(context.Context) ([]record.Fix, error)) []record.Fix {
	brief, cancel := context.WithTimeout(context.Background(), timeouts.Limit(briefPatience))
	defer cancel()
	longer, cancel := context.WithTimeout(untilKey, hintPatience)
	defer cancel()
	fixes, err := find(brief)
	if err != nil && !p.wasLate {
		fixes, err = find(longer)
	}
	p.wasLate = err != nil
	return fixes
}
