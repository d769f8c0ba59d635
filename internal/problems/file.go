package problems

import (
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// file is a file that has marks, or is open in the editor. The two versions differ while it has unsaved edits.
type file struct {
	disk   []string // the lines on disk; nil while it has no marks
	editor []string // the lines in the editor; nil while it is not open
	marks  []*mark
	stamp  stamp // the version that disk was read from
	// stampAtEdit is the version that was on disk when the editor last opened or changed its copy.
	stampAtEdit stamp
}

// mark is a line that is followed through both versions of its file. While only the editor lacks the line, the mark
// is hidden, and waits for the user to undo the edit.
type mark struct {
	file             *file
	onDisk, inEditor int // indexes from 0, or gone
	// isAhead says that the editor lacks the line because it has not reloaded the file, as after a merge. The mark is
	// then shown at its number on disk, or the list would look clean.
	isAhead bool
}

func (m *mark) live() bool { return m.onDisk != gone }

func (m *mark) isShown() bool { return m.live() && m.shown() != gone }

func (m *mark) drop() { m.onDisk = gone }

// shown is the index of the line in the version that the user sees.
func (m *mark) shown() int {
	switch {
	case m.file.editor == nil:
		return m.onDisk
	case m.isAhead:
		return min(m.onDisk, len(m.file.editor)-1)
	}
	return m.inEditor
}

// shownLines is the version that the user sees.
func (f *file) shownLines() []string {
	if f.editor != nil {
		return f.editor
	}
	return f.disk
}

// file returns the entry for a path, which it adds if there is none.
func (b *Board) file(path string) *file {
	if b.files[path] == nil {
		b.files[path] = &file{}
	}
	return b.files[path]
}

// newMark starts following a place. It reads the file unless its path is in loaded, and adds it there.
func (b *Board) newMark(place record.Place, loaded map[string]bool) *mark {
	f := b.file(place.Path)
	if !loaded[place.Path] {
		loaded[place.Path] = true
		// Watch before reading, so that no change falls between the two.
		b.watcher.watch(place.Path)
		f.load(place.Path)
	}
	index := place.Line - 1
	if text := toUTF8(place.Text); lineAt(f.disk, index) != text {
		// The file has changed since the place was found.
		index = onlyIndex(f.disk, text)
	}
	m := &mark{file: f}
	m.moveTo(index)
	return m
}

// moveTo puts a mark on a line of the version on disk.
func (m *mark) moveTo(index int) {
	m.onDisk = index
	if m.file.editor != nil {
		m.inEditor = diffLines(m.file.disk, m.file.editor).follow(index)
		m.isAhead = m.inEditor == gone && m.file.stamp != m.file.stampAtEdit
	}
}

// findHidden looks in the editor's version for the lines that it has lacked. It takes one only if as many lines
// equal it as on disk, since the user may have deleted this very one.
func (f *file) findHidden() {
	for _, m := range f.marks {
		if !m.live() || m.inEditor != gone {
			continue
		}
		onDisk := lineDiff{}.occurrences(f.disk, f.disk[m.onDisk])
		inEditor := lineDiff{}.occurrences(f.editor, f.disk[m.onDisk])
		if len(onDisk) == len(inEditor) {
			m.inEditor = inEditor[slices.Index(onDisk, m.onDisk)]
			m.isAhead = false
		}
	}
}

// onlyIndex returns the index of the one line that equals text, or gone if none or several do.
func onlyIndex(lines []string, text string) int {
	i := slices.Index(lines, text)
	if i < 0 || slices.Contains(lines[i+1:], text) {
		return gone
	}
	return i
}

// twinIndex finds a location among the lines that equal its own. It returns gone if one has been added or removed.
func twinIndex(lines []string, location record.Location) int {
	twins := lineDiff{}.occurrences(lines, toUTF8(location.Text))
	if len(twins) != location.Twins || location.Twin < 0 || location.Twin >= len(twins) {
		return gone
	}
	return twins[location.Twin]
}

// load reads the file from the disk, and moves its marks to match.
func (f *file) load(path string) {
	f.stamp = stampOf(path)
	lines := readLines(path)
	diff := diffLines(f.disk, lines)
	for _, m := range f.marks {
		m.onDisk = diff.follow(m.onDisk)
	}
	f.disk = lines
}

// reload takes the files that the watcher has seen change.
func (b *Board) reload(paths []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, path := range paths {
		f := b.files[path]
		if f == nil || len(f.marks) == 0 {
			continue
		}
		// The delay may have begun with another file's change, and have ended in the middle of this one's save.
		if now := stampOf(path); now.isEmptyFile() && time.Since(time.Unix(0, now.modified)).Abs() < debounceDelay {
			b.watcher.note(path)
			continue
		}
		f.load(path)
	}
	b.publishChanges()
}

// reloadStale reads the files that changed with no event, as when a directory further up was moved.
func (b *Board) reloadStale() (changed bool) {
	for path, f := range b.files {
		if len(f.marks) == 0 {
			continue
		}
		if now := stampOf(path); now != f.stamp && !now.isEmptyFile() { // An empty one is left to the watcher.
			f.load(path)
			changed = true
		}
	}
	return changed
}
