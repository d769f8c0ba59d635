package problems

import (
	"slices"
	"strings"
)

// Show takes the whole text of a file that the editor has opened or changed.
func (b *Board) Show(path, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f := b.file(path)
	if f.editor == nil {
		f.editor = f.disk
		for _, m := range f.marks {
			m.inEditor = m.onDisk
			m.isAhead = false
		}
	}
	lines := splitLines(strings.TrimPrefix(text, byteOrderMark))
	diff := diffLines(f.editor, lines)
	for _, m := range f.marks {
		m.inEditor = diff.follow(m.inEditor)
	}
	f.editor = lines
	f.stampAtEdit = stampOf(path)
	f.findHidden()
	if len(f.marks) > 0 {
		b.publishChanges()
	}
}

// Hide says that the editor has closed a file.
func (b *Board) Hide(path string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if f := b.files[path]; f != nil {
		f.editor = nil
		b.publishChanges()
	}
}

// Position is a place in an open file.
type Position struct {
	Line int // from 0

	// Offset is given the line's text, and returns how many of its bytes come before the position.
	// Only the caller knows the unit in which its editor counts columns.
	Offset func(line string) int
}

// resolve returns the position's line and byte offset. A position past the last line is the end of the file.
func (p Position) resolve(lines []string) (line, offset int) {
	if last := len(lines) - 1; p.Line > last {
		return last, len(lines[last])
	}
	line = max(p.Line, 0)
	return line, p.Offset(lines[line])
}

// Edit replaces a range of an open file.
func (b *Board) Edit(path string, start, end Position, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f := b.files[path]
	if f == nil || f.editor == nil {
		return
	}
	f.stampAtEdit = stampOf(path)
	first, from := start.resolve(f.editor)
	last, to := end.resolve(f.editor)
	if last < first || last == first && to < from {
		return
	}
	after := splitLines(f.editor[first][:from] + text + f.editor[last][to:])
	if len(f.marks) == 0 {
		f.editor = slices.Replace(f.editor, first, last+1, after...)
		return
	}

	// Only the lines that were touched are compared, so that equal lines elsewhere cannot mislead.
	before := f.editor[first : last+1]
	diff := diffLines(before, after)
	if to == 0 && after[len(after)-1] == f.editor[last] {
		// The edit ends before the last line, which has only moved, even if a copy of it was inserted.
		diff = lineDiff{before: before, after: after, suffix: 1}
	}
	for _, m := range f.marks {
		switch {
		case m.inEditor > last:
			m.inEditor += len(after) - len(before)
		case m.inEditor >= first:
			m.inEditor = diff.follow(m.inEditor - first)
			if m.inEditor != gone {
				m.inEditor += first
			}
		}
	}
	f.editor = slices.Concat(f.editor[:first], after, f.editor[last+1:])
	f.findHidden()
	b.publishChanges()
}
