package agent

import (
	"context"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/serving"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

const (
	// quietAfterBuild is the silence that has to follow the end of a build, since a second edit may start another.
	quietAfterBuild = 300 * time.Millisecond
	// quietOtherwise gives a watcher time to notice an edit, and its terminal time to tell of what it prints.
	quietOtherwise = time.Second
	settlePoll     = 50 * time.Millisecond
)

// Settle waits until the commands that are running, and the browser's pages, have reacted to the latest edits. It
// gives up when ctx ends, and returns the lines, masked, of those that were still at work.
func (v View) Settle(ctx context.Context) (busy []string) {
	began := time.Now()
	lastNews := began
	// A server that logs now and then would never let all be silent at once, so each has to settle only once.
	settled := map[string]bool{}
	for {
		busy = nil
		for _, t := range v.Core.Terminals() {
			command, found := v.runningIn(t)
			if !found || !t.IsTab() && isInteractive(t) {
				continue
			}
			if settled[t.ID()] {
				continue
			}
			news := t.Analysis.Newest()
			lastNews = later(lastNews, news.At)
			if t.IsTab() { // A page reacts only after its server has.
				settled[t.ID()] = len(busy) == 0 && time.Since(lastNews) >= timeouts.Limit(quietOtherwise)
			} else {
				endsBuild := news.At.After(began) && serving.WaitsForChanges(news.Output)
				settled[t.ID()] = hasSettled(t, later(began, news.At), endsBuild)
			}
			if !settled[t.ID()] {
				busy = append(busy, v.Guard.Mask(command.Line))
			}
		}
		if len(busy) == 0 {
			v.Analyzer.Drain(timeouts.Limit(quietOtherwise)) // A command may just have ended.
			return busy
		}
		select {
		case <-time.After(settlePoll):
		case <-ctx.Done():
			return busy
		}
	}
}

// isInteractive reports whether a terminal's command is the agent itself, or a full-screen program of the agent's.
func isInteractive(t *core.Terminal) bool {
	return jobs.IsAncestor(t.Info().PID) || t.Status().FullScreen
}

func hasSettled(t *core.Terminal, silentSince time.Time, endsBuild bool) bool {
	silence := time.Since(silentSince)
	if endsBuild && silence >= quietAfterBuild {
		return true
	}
	// A compiler may print nothing for a long time.
	return silence >= timeouts.Limit(quietOtherwise) && !jobs.Of(t.Info().PID).Computing()
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
