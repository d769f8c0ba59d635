// Package problems holds the diagnostics that commands have printed, and keeps them true. A rerun of the
// command replaces them, an edit above them moves them, and one whose own line has changed is dropped.
//
// Start at [Board.Set], which takes the locations that package locate has found in a command's output.
// Each location gets a mark (file.go), which follows its line through the changes on disk (watcher.go) and
// in the editor (editor.go).
package problems

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/record"
)

// Diagnostic is a location as it stands now, with the command that it came from.
type Diagnostic struct {
	record.Location
	CommandID, CommandLine string
}

// maxRuns is how many different commands keep their diagnostics.
const maxRuns = 32

// Board is safe for concurrent use.
type Board struct {
	publish func(path string, diagnostics []Diagnostic)

	mu        sync.Mutex
	runs      []*run                  // oldest first
	files     map[string]*file        // by path
	published map[string][]Diagnostic // by path
	watcher   watcher
}

// run is the last run of a command line in a directory.
type run struct {
	command record.Command
	build   int
	entries []*entry
}

// entry is a location as the command printed it, with the marks that follow its lines.
type entry struct {
	record.Location
	marks []*mark // its own mark, then one for each of Related
}

// entryKey finds an entry again when a running command reports it once more.
type entryKey struct {
	path, message string
	line          int
}

func keyOf(location record.Location) entryKey {
	return entryKey{path: location.Path, message: location.Message, line: location.Line}
}

// New returns an empty board. publish gets all of a file's diagnostics whenever they change. It is
// called with the board locked, so it must neither block nor call back.
func New(publish func(path string, diagnostics []Diagnostic)) *Board {
	b := &Board{publish: publish, files: map[string]*file{}, published: map[string][]Diagnostic{}}
	b.watcher.changed = b.reload
	return b
}

// Rerun reports whether two commands are the same line in the same place.
func Rerun(a, b record.Command) bool {
	return a.Cwd == b.Cwd && a.Host == b.Host && slices.Equal(strings.Fields(a.Line), strings.Fields(b.Line))
}

// Set shows a command's locations in place of those of its earlier runs.
func (b *Board) Set(analysis record.Analysis) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !analysis.Command.EndedAt.IsZero() && b.reloadStale() {
		b.publishChanges()
	}
	next := &run{command: analysis.Command, build: analysis.Build}
	known := map[entryKey]*entry{}
	if i := slices.IndexFunc(b.runs, func(r *run) bool { return Rerun(r.command, next.command) }); i >= 0 {
		last := b.runs[i]
		sameCommand := last.command.ID == next.command.ID
		if !sameCommand && endedBefore(next.command, last.command) {
			return // An older run is being replayed.
		}
		if sameCommand && last.build == next.build {
			// These lines were printed about the files as they were then, so their marks must be kept.
			for _, e := range last.entries {
				known[keyOf(e.Location)] = e
			}
		}
		b.runs = slices.Delete(b.runs, i, i+1)
	} else if len(analysis.Locations) == 0 {
		return
	}

	loaded := map[string]bool{}
	for _, location := range analysis.Locations {
		e := known[keyOf(location)]
		if e == nil || e.supersededBy(location) {
			e = b.newEntry(location, loaded)
		}
		next.entries = append(next.entries, e)
	}
	if len(next.entries) > 0 {
		b.runs = append(b.runs, next)
		b.runs = slices.Delete(b.runs, 0, max(0, len(b.runs)-maxRuns))
	}
	b.publishChanges()
}

func endedBefore(a, b record.Command) bool { return !a.EndedAt.IsZero() && a.EndedAt.Before(b.EndedAt) }

// supersededBy reports whether a location with the entry's key says something new: it is another problem in
// the same line, or more of its stack has been printed.
func (e *entry) supersededBy(location record.Location) bool {
	otherColumn := e.Start != location.Start && e.Text == location.Text
	moreRelated := len(e.Related) < len(location.Related) && e.marks[0].live()
	return otherColumn || moreRelated
}

func (b *Board) newEntry(location record.Location, loaded map[string]bool) *entry {
	e := &entry{Location: location, marks: []*mark{b.newMark(location.Place, loaded)}}
	for _, related := range location.Related {
		e.marks = append(e.marks, b.newMark(related.Place, loaded))
	}
	return e
}

// Clear drops a command's diagnostics, or every command's if commandID is empty. A command that is still
// running does not bring them back.
func (b *Board) Clear(commandID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range b.runs {
		for _, e := range r.entries {
			if commandID == "" || r.command.ID == commandID {
				e.marks[0].drop()
			}
		}
	}
	b.publishChanges()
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
		entryKey
		start int
	}
	current := map[string][]Diagnostic{}
	seen := map[problem]bool{}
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
			d := Diagnostic{Location: e.shown(), CommandID: r.command.ID, CommandLine: r.command.Line}
			if key := (problem{entryKey: keyOf(d.Location), start: d.Start}); !seen[key] {
				seen[key] = true
				current[d.Path] = append(current[d.Path], d)
			}
		}
	}
	return current
}

// shown returns the location with the line numbers that the user sees now, and without the related places
// whose lines have changed.
func (e *entry) shown() record.Location {
	location := e.Location
	location.Line = e.marks[0].shown() + 1
	location.Related = nil
	for i, related := range e.Related {
		if m := e.marks[i+1]; m.live() {
			related.Line = m.shown() + 1
			location.Related = append(location.Related, related)
		}
	}
	return location
}
