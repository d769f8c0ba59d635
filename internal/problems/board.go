// Package problems keeps the locations that commands have complained about true: a rerun
// replaces them, edits move them, and one whose line has changed is dropped.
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
	runs      []*run // oldest first
	files     map[string]*file
	published map[string][]Diagnostic
	watcher   watcher
}

// run is the last run of a command line in a directory.
type run struct {
	command record.Command
	build   int
	entries []*entry
}

type entry struct {
	record.Location
	marks []*mark // its own, then one for each Related
}

// New returns an empty board. publish gets all of a file's diagnostics whenever they change. It is
// called with the board locked, so it must neither block nor call back.
func New(publish func(path string, diagnostics []Diagnostic)) *Board {
	b := &Board{publish: publish, files: map[string]*file{}, published: map[string][]Diagnostic{}}
	b.watcher.changed = b.reread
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
	if !analysis.Command.EndedAt.IsZero() && b.catchUp() {
		b.settle()
	}
	next := &run{command: analysis.Command, build: analysis.Build}
	type key struct {
		path, message string
		line          int
	}
	known := map[key]*entry{}
	at := slices.IndexFunc(b.runs, func(r *run) bool { return Rerun(r.command, next.command) })
	switch {
	case at < 0 && len(analysis.Locations) == 0:
		return
	case at < 0:
	case b.runs[at].command.ID != next.command.ID && b.runs[at].command.EndedAt.After(next.command.EndedAt) && !next.command.EndedAt.IsZero():
		return // a replay of an older run
	default:
		if last := b.runs[at]; last.command.ID == next.command.ID && last.build == next.build {
			for _, e := range last.entries { // printed once, so about the file as it was then
				known[key{e.Path, e.Message, e.Line}] = e
			}
		}
		b.runs = slices.Delete(b.runs, at, at+1)
	}
	fresh := map[string]bool{}
	for _, location := range analysis.Locations {
		e := known[key{location.Path, location.Message, location.Line}]
		if e == nil || e.Start != location.Start && e.Text == location.Text || len(e.Related) < len(location.Related) && e.marks[0].live() {
			e = &entry{location, []*mark{b.mark(location.Place, fresh)}}
			for _, related := range location.Related {
				e.marks = append(e.marks, b.mark(related.Place, fresh))
			}
		}
		next.entries = append(next.entries, e)
	}
	if len(next.entries) > 0 {
		b.runs = append(b.runs, next)
		b.runs = slices.Delete(b.runs, 0, max(0, len(b.runs)-maxRuns))
	}
	b.settle()
}

// Clear drops a command's diagnostics, or with "" all. They stay away while the command runs on.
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
	b.settle()
}

// Readdress withdraws a file's diagnostics, and publishes them again once rename has given it another address.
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

// settle publishes what has changed, and lets go of the files that no longer matter.
func (b *Board) settle() {
	type said struct {
		path, message string
		line, start   int
	}
	current, seen := map[string][]Diagnostic{}, map[said]bool{}
	for _, f := range b.files {
		f.marks = f.marks[:0]
	}
	for _, r := range slices.Backward(b.runs) {
		for _, e := range r.entries {
			if !e.marks[0].live() {
				continue
			}
			d := Diagnostic{e.Location, r.command.ID, r.command.Line}
			d.Related = nil
			for i, m := range e.marks {
				if !m.live() {
					continue
				}
				m.file.marks = append(m.file.marks, m)
				if i == 0 {
					d.Line = m.shown() + 1
					continue
				}
				related := e.Related[i-1]
				related.Line = m.shown() + 1
				d.Related = append(d.Related, related)
			}
			if same := (said{d.Path, d.Message, d.Line, d.Start}); !seen[same] {
				seen[same], current[d.Path] = true, append(current[d.Path], d)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(b.files)) {
		if !reflect.DeepEqual(current[path], b.published[path]) {
			b.publish(path, current[path])
		}
		if f := b.files[path]; len(f.marks) == 0 {
			if f.disk = nil; f.editor == nil {
				delete(b.files, path)
			}
			b.watcher.forget(path)
		}
	}
	b.published = current
}
