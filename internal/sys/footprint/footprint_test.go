package footprint

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestAProcessShrinksOnceForEachPause(t *testing.T) {
	shrinks := func() uint32 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.NumForcedGC
	}
	synctest.Test(t, func(t *testing.T) {
		before, busy := shrinks(), ShrinkWhenIdle()
		for i, step := range []struct {
			pause time.Duration
			want  uint32
		}{{Idle - time.Second, 0}, {Idle - time.Second, 0}, {time.Hour, 1}, {Idle, 2}} {
			busy()
			time.Sleep(step.pause) // on the test's own clock
			synctest.Wait()
			if got := shrinks() - before; got != step.want {
				t.Errorf("after pause %d: %d shrinks, not %d", i, got, step.want)
			}
		}
	})
}
