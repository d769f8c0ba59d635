// Package problems holds the diagnostics that commands have printed, and keeps them true. One goes when a later
// run has checked its subject (verdicts.go) or its own line has changed, and an edit above it moves it.
//
// Start at [Board.Set], which takes what package locate has found in a command's output.
// Each location gets a mark (file.go), which follows its line through the changes on disk (watcher.go) and
// in the editor (editor.go). publish.go makes diagnostics of the marks. The journal (journal.go) brings what no
// terminal is left to tell.
package problems

import (
	"slices"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// Diagnostic is a location as it stands now, with the command that it came from.
type Diagnostic struct {
	record.Location
	ID                     string // tells it from the command's other problems
	CommandID, CommandLine string
}

// MaxCommands is how many commands keep their diagnostics.
const MaxCommands = 64

// Board is safe for concurrent use.
type Board struct {
	publish func(path string, diagnostics []Diagnostic)

	mu        sync.Mutex
	runs      []*run                  // oldest first
	files     map[string]*file        // by path
	published map[string][]Diagnostic // by path
	verdicts  verdicts
	watcher   watcher

	follower follower
}

// run is a command that has reported problems.
type run struct {
	command record.Command
	entries []*entry
}

// entry is a location as the command printed it, with the marks that follow its lines.
type entry struct {
	record.Location
	id    string
	marks []*mark // one for each of its Places
	// awaitsCheck says that it has gone with another command's report of the same problem. If that comes back, a
	// check of this one's subject still ends it.
	awaitsCheck bool
	isChecked   bool // A later run has checked it, or the user has cleared it.
}

// entryKey finds an entry again when a running command reports it once more.
type entryKey struct {
	identity
	line, start int
	seenAt      int64
}

func keyOf(location record.Location) entryKey {
	return entryKey{
		identity: identityOf(location), line: location.Line, start: location.Start, seenAt: location.SeenAt.UnixNano(),
	}
}

// New returns an empty board. publish gets all of a file's diagnostics whenever they change. It is
// called with the board locked, so it must neither block nor call back.
func New(publish func(path string, diagnostics []Diagnostic)) *Board {
	b := &Board{publish: publish, files: map[string]*file{}, published: map[string][]Diagnostic{}}
	b.watcher.changed = func(paths []string) {
		b.reload(paths)
		b.readJournal(paths)
	}
	return b
}

// Set shows a command's problems, in place of those that it has had so far, and drops the others that it has checked.
// It reports whether that has cleared a problem of a compiler, a test or a linter.
func (b *Board) Set(analysis record.Analysis) (hasCleared bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	isChanged := analysis.Command.Ended() && b.reloadStale()
	var judge verdict.Judge
	if b.replace(&judge, analysis) {
		isChanged = true
	}
	var cleared []record.ProblemKind
	if len(analysis.Verdict) > 0 {
		cleared = b.take(&judge, Verdict{CommandID: analysis.Command.ID, Checks: analysis.Verdict})
	}
	if isChanged || len(cleared) > 0 {
		b.dropEnded()
		b.publishChanges()
	}
	return slices.ContainsFunc(cleared, record.ProblemKind.IsOfCheck)
}

// replace gives a command's run its new entries, and reports whether it had or has any.
func (b *Board) replace(judge *verdict.Judge, analysis record.Analysis) bool {
	id := analysis.Command.ID
	known := map[entryKey]*entry{}
	if i := slices.IndexFunc(b.runs, func(r *run) bool { return r.command.ID == id }); i >= 0 {
		// These lines were printed about the files as they were then, so their marks must be kept.
		for _, e := range b.runs[i].entries {
			known[keyOf(e.Location)] = e
		}
		b.runs = slices.Delete(b.runs, i, i+1)
	}
	next := &run{command: analysis.Command}
	loaded := map[string]bool{}
	later := b.verdicts.since(analysis.Locations)
	for _, location := range analysis.Locations {
		e := known[keyOf(location)]
		switch {
		case e == nil || len(e.marks) != len(location.Places()) && e.marks[0].live():
			e = b.newEntry(location, loaded)
			if b.verdicts.apply(judge, later, id, location) {
				e.marks[0].drop()
				e.isChecked = true
			}
		case e.marks[0].live():
			e.Location = location // More of its message may have been printed.
		}
		next.entries = append(next.entries, e)
	}
	if len(next.entries) > 0 {
		b.runs = append(b.runs, next)
		slices.SortStableFunc(b.runs, func(a, b *run) int { return a.lastSeen().Compare(b.lastSeen()) })
	}
	return len(known)+len(next.entries) > 0
}

func (r *run) lastSeen() time.Time { return r.entries[len(r.entries)-1].SeenAt }

// take keeps a verdict for the problems that come late, and is otherwise like dropChecked.
func (b *Board) take(judge *verdict.Judge, v Verdict) []record.ProblemKind {
	b.verdicts.add(v)
	return b.dropChecked(judge, v)
}

// dropChecked drops the problems that a verdict covers, and returns the kind of each.
func (b *Board) dropChecked(judge *verdict.Judge, v Verdict) (cleared []record.ProblemKind) {
	for _, r := range b.runs {
		for _, e := range r.entries {
			if e.isOpen() && b.verdicts.apply(judge, []Verdict{v}, r.command.ID, e.Location) {
				e.marks[0].drop()
				e.awaitsCheck = false
				e.isChecked = true
				cleared = append(cleared, e.Kind)
			}
		}
	}
	return cleared
}

// dropEnded drops the other reports of the problems that have ended, and the runs that have nothing left to show.
func (b *Board) dropEnded() {
	b.runs = slices.DeleteFunc(b.runs, func(r *run) bool {
		for _, e := range r.entries {
			if e.marks[0].live() && b.verdicts.isOver(r.command.ID, e.Location) {
				e.marks[0].drop()
				e.awaitsCheck = true
			}
		}
		// A command that still runs would report its problems again.
		return !slices.ContainsFunc(r.entries, (*entry).isOpen) && r.command.Ended()
	})
	if len(b.verdicts.endings) > maxEndings {
		b.verdicts.endings = nil
	}
	for len(b.runs) > MaxCommands {
		at := max(0, slices.IndexFunc(b.runs[:len(b.runs)-1], b.isHidden))
		b.runs = slices.Delete(b.runs, at, at+1)
	}
}

func (e *entry) isOpen() bool { return e.marks[0].live() || e.awaitsCheck }

// isHidden reports whether later commands have repeated all of a run's problems.
func (b *Board) isHidden(r *run) bool {
	isItsOwn := func(d Diagnostic) bool { return d.CommandID == r.command.ID }
	isShown := func(e *entry) bool { return slices.ContainsFunc(b.published[e.Path], isItsOwn) }
	return !slices.ContainsFunc(r.entries, isShown)
}

func (b *Board) newEntry(location record.Location, loaded map[string]bool) *entry {
	e := &entry{Location: location, id: checksum(placeKey(location) + location.Path + location.Message)}
	for _, place := range location.Places() {
		e.marks = append(e.marks, b.newMark(place, loaded))
	}
	if own := e.marks[0]; own.onDisk == gone {
		own.moveTo(twinIndex(own.file.disk, location))
	}
	return e
}

// Clear drops a command's diagnostics, or every command's if commandID is empty. A command that is still
// running does not bring them back. It returns the verdict that does the same for another board, within folders.
func (b *Board) Clear(commandID string, folders []string) Verdict {
	b.mu.Lock()
	defer b.mu.Unlock()
	// A clock may be too coarse to tell this moment from that of the last problem.
	check := record.Check{At: time.Now().Add(time.Nanosecond), Dismissed: true, CommandID: commandID}
	b.take(&verdict.Judge{}, Verdict{Checks: []record.Check{check}})
	b.dropEnded()
	b.publishChanges()
	for _, folder := range folders {
		check.Scopes = append(check.Scopes, record.Scope{Path: folder, Deep: true})
	}
	return Verdict{Checks: []record.Check{check}}
}

// Readdress withdraws a file's diagnostics, calls rename, and publishes them again. It is for a file that the
// editor now knows by another URI.
func (b *Board) Readdress(path string, rename func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if shown := b.published[path]; len(shown) > 0 {
		b.publish(path, nil)
		defer b.publish(path, shown)
	}
	rename()
}

// Close stops watching the disk.
func (b *Board) Close() { b.watcher.close() }
