package problems

import (
	"maps"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/files"
)

// In lists a file's diagnostics, those of the newest command first. It looks at the disk first, since an edit among
// them must not rest on a change that the watcher has yet to report.
func (b *Board) In(path string) []Diagnostic {
	b.mu.Lock()
	defer b.mu.Unlock()
	if f := b.files[path]; f != nil && len(f.marks) > 0 {
		f.stamp = stamp{} // A change within one tick of the disk's clock may have left its stamp as it was.
		b.reloadStale()
		b.publishChanges()
	}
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

// Shown lists a command's diagnostics, the worst first, and else in the order in which it has printed them.
func (b *Board) Shown(commandID string) (shown []Diagnostic) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range b.runs {
		for _, e := range r.entries {
			if r.command.ID == commandID && e.marks[0].isShown() {
				shown = append(shown, Diagnostic{Location: e.shown(), ID: e.id, CommandID: commandID, CommandLine: r.command.Line})
			}
		}
	}
	slices.SortStableFunc(shown, func(a, b Diagnostic) int { return int(a.Severity - b.Severity) })
	return shown
}

// Checks lists the commands that have problems of a compiler, a test or a linter, oldest first.
func (b *Board) Checks() (commands []record.Command) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range b.runs {
		if slices.ContainsFunc(r.entries, func(e *entry) bool { return e.Kind.IsOfCheck() }) {
			commands = append(commands, r.command)
		}
	}
	return commands
}

// Failed lists the tests that have failed in a command, and that no run has checked since. That includes those whose
// mark has gone with an edit of its line.
func (b *Board) Failed(commandID string) (failed []record.Location) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range b.runs {
		for _, e := range r.entries {
			if r.command.ID != commandID || e.Test == "" || e.isChecked || e.awaitsCheck {
				continue
			}
			location := e.Location
			if e.marks[0].live() {
				location.Line = e.marks[0].onDisk + 1
			}
			failed = append(failed, location)
		}
	}
	return failed
}

// Text returns a file as the user sees it, which is the editor's copy if there is one, with the line ends on disk.
func (b *Board) Text(path string) string {
	lineEnd := "\n"
	if first, _, _ := strings.Cut(files.Text(path), "\n"); strings.HasSuffix(first, "\r") {
		lineEnd = "\r\n"
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if f := b.files[path]; f != nil && f.editor != nil {
		return strings.Join(f.editor, lineEnd)
	}
	return strings.Join(readLines(path), lineEnd)
}

// IsUnsaved reports whether the editor has changes to a file with marks that are not on disk.
func (b *Board) IsUnsaved(path string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	f := b.files[path]
	if f == nil || f.editor == nil || f.stamp != f.stampAtEdit { // Then it is the disk that has changed last.
		return false
	}
	// An editor may add the last line end that the file lacks.
	return strings.TrimSuffix(strings.Join(f.editor, "\n"), "\n") != strings.TrimSuffix(strings.Join(f.disk, "\n"), "\n")
}
