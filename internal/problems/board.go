// Package problems holds the diagnostics that commands have printed, and keeps them true. One goes when a later
// run has checked its subject (verdicts.go) or its own line has changed, and an edit above it moves it.
//
// Start at [Board.Set], which takes what package locate has found in a command's output.
// Each location gets a mark (file.go), which follows its line through the changes on disk (watcher.go) and
// in the editor (editor.go). The journal (journal.go) brings what no terminal is left to tell.
package problems

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// Diagnostic is a location as it stands now, with the command that it came from.
type Diagnostic struct {
	record.Location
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
	marks []*mark // its own mark, then one for each of Related
	// awaitsCheck says that it has gone with another command's report of the same problem. If that comes back, a
	// check of this one's subject still ends it.
	awaitsCheck bool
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
func (b *Board) Set(analysis record.Analysis) {
	b.mu.Lock()
	defer b.mu.Unlock()
	isChanged := analysis.Command.Ended() && b.reloadStale()
	var judge verdict.Judge
	if b.replace(&judge, analysis) {
		isChanged = true
	}
	if len(analysis.Verdict) > 0 && b.take(&judge, Verdict{CommandID: analysis.Command.ID, Checks: analysis.Verdict}) {
		isChanged = true
	}
	if isChanged {
		b.dropEnded()
		b.publishChanges()
	}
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
		case e == nil || len(e.Related) != len(location.Related) && e.marks[0].live():
			e = b.newEntry(location, loaded)
			if b.verdicts.apply(judge, later, id, location) {
				e.marks[0].drop()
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
func (b *Board) take(judge *verdict.Judge, v Verdict) (isChanged bool) {
	b.verdicts.add(v)
	return b.dropChecked(judge, v)
}

// dropChecked drops the problems that a verdict covers, and reports whether there were any.
func (b *Board) dropChecked(judge *verdict.Judge, v Verdict) (isChanged bool) {
	for _, r := range b.runs {
		for _, e := range r.entries {
			if e.isOpen() && b.verdicts.apply(judge, []Verdict{v}, r.command.ID, e.Location) {
				e.marks[0].drop()
				e.awaitsCheck = false
				isChanged = true
			}
		}
	}
	return isChanged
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
	e := &entry{Location: location, marks: []*mark{b.newMark(location.Place, loaded)}}
	if own := e.marks[0]; own.onDisk == gone {
		own.moveTo(twinIndex(own.file.disk, location))
	}
	for _, related := range location.Related {
		e.marks = append(e.marks, b.newMark(related.Place, loaded))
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

// In lists a file's diagnostics, those of the newest command first.
func (b *Board) In(path string) []Diagnostic {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.published[path]
}

// All lists every file's diagnostics, the worst first.
func (b *Board) All() (all []Diagnostic) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(b.published)) {
		all = append(all, b.published[path]...)
	}
	slices.SortStableFunc(all, func(a, b Diagnostic) int { return int(a.Severity - b.Severity) })
	return all
}

// Of lists a command's locations as they stand on disk.
func (b *Board) Of(commandID string) (command record.Command, locations []record.Location, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range b.runs {
		if r.command.ID != commandID {
			continue
		}
		for _, e := range r.entries {
			if location := e.Location; e.marks[0].live() {
				location.Line = e.marks[0].onDisk + 1
				locations = append(locations, location)
			}
		}
		return r.command, locations, true
	}
	return command, nil, false
}

// Close stops watching the disk.
func (b *Board) Close() { b.watcher.close() }

// publishChanges publishes the files whose diagnostics have changed, and stops following those with no marks left.
func (b *Board) publishChanges() {
	current := b.collect()
	for _, path := range slices.Sorted(maps.Keys(b.files)) {
		if !reflect.DeepEqual(current[path], b.published[path]) {
			b.publish(path, current[path])
		}
		f := b.files[path]
		if len(f.marks) > 0 {
			continue
		}
		f.disk = nil
		if f.editor == nil {
			delete(b.files, path)
		}
		b.watcher.forget(path)
	}
	b.published = current
}

// collect returns the live diagnostics by path, and leaves each file with only the marks that they use.
// A problem that several commands report is listed once, for the newest.
func (b *Board) collect() map[string][]Diagnostic {
	type problem struct {
		identity
		line int
	}
	current := map[string][]Diagnostic{}
	described := b.bestReports()
	shownBy := map[problem]*run{}
	for _, f := range b.files {
		f.marks = f.marks[:0]
	}
	for _, r := range slices.Backward(b.runs) {
		for _, e := range r.entries {
			if !e.marks[0].live() {
				continue
			}
			for _, m := range e.marks {
				if m.live() {
					m.file.marks = append(m.file.marks, m)
				}
			}
			if !e.marks[0].isShown() {
				continue
			}
			d := Diagnostic{Location: e.shown(), CommandID: r.command.ID, CommandLine: r.command.Line}
			key := problem{identity: identityOf(d.Location), line: d.Line}
			if best := described[testOf(e.Location)]; e.Unplaced && best != e {
				continue
			}
			if shownBy[key] == nil || shownBy[key] == r {
				shownBy[key] = r
				current[d.Path] = append(current[d.Path], d)
			}
		}
	}
	return current
}

type testKey struct{ path, test string }

func testOf(location record.Location) testKey {
	return testKey{path: location.Subject.Path, test: location.Test}
}

// bestReports returns for each failed test a report that has a line of its own, or else its newest.
func (b *Board) bestReports() map[testKey]*entry {
	best := map[testKey]*entry{}
	for _, r := range b.runs {
		for _, e := range r.entries {
			key := testOf(e.Location)
			if e.Test != "" && e.marks[0].live() && (best[key] == nil || best[key].Unplaced) {
				best[key] = e
			}
		}
	}
	return best
}

// shown returns the location with the line numbers that the user sees now, and without the related places
// whose lines have changed.
func (e *entry) shown() record.Location {
	location := e.Location
	location.Line = e.marks[0].shown() + 1
	location.Related = nil
	for i, related := range e.Related {
		if m := e.marks[i+1]; m.isShown() {
			related.Line = m.shown() + 1
			location.Related = append(location.Related, related)
		}
	}
	return location
}
