package loop

import (
	"context"
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/problems/narrow"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
)

// saveDelay makes one run of the saves that an editor's "save all" sends.
const saveDelay = 100 * time.Millisecond

// saves is what rerun.onSave has yet to do. It is guarded by the loop's lock.
type saves struct {
	timer *time.Timer
	// due starts the run that a save has asked for while another was under way.
	due func()
	// isStarting says that a run is being started now.
	isStarting bool
	refused    string // the last refusal, which is told only once
}

// Saved reruns the last check if the settings ask for that. refuse hears why it has not.
func (l *Loop) Saved(ctx context.Context, path string, refuse func(error)) {
	if !l.Core.Sees(path) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.saves.due = func() { panics.Recover(func() { l.rerunForSave(ctx, refuse) }) }
	l.scheduleSave(saveDelay)
}

// scheduleSave is called with the loop locked, and so is continueSaves.
func (l *Loop) scheduleSave(delay time.Duration) {
	if l.saves.timer != nil {
		l.saves.timer.Stop()
	}
	l.saves.timer = time.AfterFunc(delay, l.saves.due)
}

// continueSaves starts what has had to wait for a run, unless the user has stopped that.
func (l *Loop) continueSaves(ended *run) {
	switch {
	case l.saves.due == nil || !ended.isShown:
	case ended.WasStopped():
		l.saves.due = nil
	default:
		l.scheduleSave(saveDelay)
	}
}

func (l *Loop) rerunForSave(ctx context.Context, refuse func(error)) {
	check, found := l.lastCheck()
	// One that the user has stopped may be a watcher, which is not to come back by itself.
	isWanted := found && !check.WasStopped() && ctx.Err() == nil && l.Settings.For(check.Cwd).Rerun.OnSave
	if !l.takeSave(check, isWanted) {
		return
	}
	err := record.Refuse(record.Disabled,
		"%s is not run on save, since it would need your approval", analysis.Title(check.Line))
	if narrow.Ships(check) {
		err = record.Refuse(record.Disabled, "%s is not run on save, since it does more than check",
			analysis.Title(check.Line))
	} else if l.mayRun(check, check.Line) {
		err = l.start(ctx, check, request{line: check.Line})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.saves.isStarting = false
	if err == nil {
		l.saves.refused = ""
	} else if err.Error() != l.saves.refused {
		l.saves.refused = err.Error()
		refuse(err)
	}
}

// takeSave reports whether a run is to start now. If another is under way, the save stays due.
func (l *Loop) takeSave(check record.Command, isWanted bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	isUnderWay := func(r *run) bool { return !r.Ended() && (r.request.line != "" || r.Repeats(check)) }
	switch {
	case l.saves.due == nil:
		return false
	case !isWanted:
		l.saves.due = nil
		return false
	case slices.ContainsFunc(l.runs, isUnderWay):
		return false
	case l.saves.isStarting || l.isStarting():
		l.scheduleSave(saveDelay)
		return false
	}
	l.saves.due = nil
	l.saves.isStarting = true
	return true
}
