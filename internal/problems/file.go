package problems

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// file is a file that has marks, or is open in the editor.
type file struct {
	disk   []string // nil while it has no marks
	editor []string // nil while it is not open
	marks  []*mark
	stamp  stamp // of the file that disk was read from
}

// mark is a line that is followed through both versions of its file.
type mark struct {
	file             *file
	onDisk, inEditor int
}

func (m *mark) live() bool { return m.onDisk != gone && m.inEditor != gone }

func (m *mark) drop() { m.onDisk = gone }

func (m *mark) shown() int {
	if m.file.editor != nil {
		return m.inEditor
	}
	return m.onDisk
}

func (b *Board) file(path string) *file {
	if b.files[path] == nil {
		b.files[path] = &file{}
	}
	return b.files[path]
}

// mark starts following a place. fresh holds the files that have just been read.
func (b *Board) mark(place record.Place, fresh map[string]bool) *mark {
	f := b.file(place.Path)
	if !fresh[place.Path] {
		fresh[place.Path] = true
		b.watcher.watch(place.Path) // first, so that no change falls between the two
		f.load(place.Path)
	}
	m := &mark{file: f, onDisk: place.Line - 1}
	if text := decoded(place.Text); at(f.disk, m.onDisk) != text { // the file has changed since the place was found
		if m.onDisk = slices.Index(f.disk, text); m.onDisk == gone || slices.Contains(f.disk[m.onDisk+1:], text) {
			m.drop()
		}
	}
	if f.editor != nil {
		m.inEditor = newFollower(f.disk, f.editor).follow(m.onDisk)
	}
	return m
}

func (f *file) load(path string) {
	f.stamp = stampOf(path)
	lines := readLines(path)
	change := newFollower(f.disk, lines)
	for _, m := range f.marks {
		m.onDisk = change.follow(m.onDisk)
	}
	f.disk = lines
}

func (b *Board) reread(paths []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, path := range paths {
		if f := b.files[path]; f != nil && len(f.marks) > 0 {
			f.load(path)
		}
	}
	b.settle()
}

// catchUp reads the files that changed with no event, as when a directory further up was moved.
func (b *Board) catchUp() (changed bool) {
	for path, f := range b.files {
		if len(f.marks) > 0 && f.stamp != stampOf(path) {
			f.load(path)
			changed = true
		}
	}
	return changed
}

// Show takes the whole text of a file, as the editor has it.
func (b *Board) Show(path, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f := b.file(path)
	if f.editor == nil {
		f.editor = f.disk
		for _, m := range f.marks {
			m.inEditor = m.onDisk
		}
	}
	b.change(f, splitLines(strings.TrimPrefix(text, "\ufeff")))
}

// Position is a place in an open file. Offset turns the line's text into a count of bytes.
type Position struct {
	Line   int
	Offset func(line string) int
}

// Edit replaces a range of an open file.
func (b *Board) Edit(path string, start, end Position, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f := b.files[path]
	if f == nil || f.editor == nil {
		return
	}
	resolve := func(p Position) (line, offset int) {
		if p.Line >= len(f.editor) {
			return len(f.editor) - 1, len(f.editor[len(f.editor)-1])
		}
		return max(p.Line, 0), p.Offset(f.editor[max(p.Line, 0)])
	}
	first, from := resolve(start)
	last, to := resolve(end)
	if last < first || last == first && to < from {
		return
	}
	replaced := splitLines(f.editor[first][:from] + text + f.editor[last][to:])
	if len(f.marks) == 0 {
		f.editor = slices.Replace(f.editor, first, last+1, replaced...)
		return
	}
	// Only the lines that were touched are compared, so that twins elsewhere cannot mislead.
	change := newFollower(f.editor[first:last+1], replaced)
	if to == 0 && replaced[len(replaced)-1] == f.editor[last] { // the last line was only pushed along
		change = follower{before: change.before, after: replaced, suffix: 1}
	}
	for _, m := range f.marks {
		if m.inEditor > last {
			m.inEditor += len(replaced) - len(change.before)
		} else if m.inEditor >= first {
			if m.inEditor = change.follow(m.inEditor - first); m.inEditor != gone {
				m.inEditor += first
			}
		}
	}
	f.editor = slices.Concat(f.editor[:first], replaced, f.editor[last+1:])
	b.settle()
}

func (b *Board) change(f *file, lines []string) {
	change := newFollower(f.editor, lines)
	for _, m := range f.marks {
		m.inEditor = change.follow(m.inEditor)
	}
	if f.editor = lines; len(f.marks) > 0 {
		b.settle()
	}
}

// Hide says that the editor has closed a file.
func (b *Board) Hide(path string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if f := b.files[path]; f != nil {
		f.editor = nil
		b.settle()
	}
}
