package problems

import (
	"maps"
	"reflect"
	"slices"

	"github.com/termlsp/termlsp/internal/record"
)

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
			d := Diagnostic{Location: e.shown(), ID: e.id, CommandID: r.command.ID, CommandLine: r.command.Line}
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

// shown returns the location with the line numbers that the user sees now, and without the related places and the
// edits whose lines have changed.
func (e *entry) shown() record.Location {
	marks := e.marks[1+len(e.Related):]
	location := e.Location
	location.Edits = nil
	shownMarks := slices.Clone(e.marks[:1+len(e.Related)])
	for _, edit := range e.Edits {
		own := marks[:len(edit.Changes)]
		marks = marks[len(own):]
		if stillFits(edit, own) {
			location.Edits = append(location.Edits, edit)
			shownMarks = append(shownMarks, own...)
		}
	}
	location, _ = location.WithPlaces(func(place *record.Place) bool {
		m := shownMarks[0]
		shownMarks = shownMarks[1:]
		place.Line = m.shown() + 1
		return m.isShown()
	})
	return location
}

// stillFits reports whether the user sees an edit's lines as its tool did, and has not applied it yet.
func stillFits(edit record.Edit, marks []*mark) bool {
	for i, change := range edit.Changes {
		m := marks[i]
		if !m.isShown() || m.isAhead || change.CopiesIn(m.file.shownLines()) != change.Copies {
			return false
		}
		isInBlock := i > 0 && change.Line == edit.Changes[i-1].Line+1
		if isInBlock && m.shown() != marks[i-1].shown()+1 {
			return false
		}
	}
	return true
}
