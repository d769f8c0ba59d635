package wrapper

import (
	"context"
	"strings"
	"testing"
	"time"
)

func TestOnlyAQueryThatIsStillAwaitedFollowsHelp(t *testing.T) {
	for timeout, want := range map[time.Duration]int{0: 3, time.Hour: 1, time.Nanosecond: 0} {
		var terminal strings.Builder
		o := newOutput(&terminal)
		o.hold(timeout, func(context.Context) {})
		o.add([]byte(strings.Repeat("prompt"+cursorQuery, 3)))
		o.giveHelp()
		if got := terminal.String(); strings.Count(got, cursorQuery) != want || strings.Count(got, "prompt") != 3 {
			t.Errorf("with a timeout of %v: got %q", timeout, got)
		}
	}
}
