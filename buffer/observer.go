package buffer

import (
	"bytes"
	"strings"
)

// LineObserver gets every line of a capture, including those that the capture has no room to keep.
type LineObserver interface {
	// Line takes a line that can no longer change. The slice is valid during the call only.
	Line(text []byte)
	// Clear says that the program has cleared the screen.
	Clear()
}

// maxObserved is how much of one line an observer gets.
const maxObserved = 4096

// lineFeeder joins wrapped rows for an observer. The zero value has none.
type lineFeeder struct {
	observer LineObserver
	partial  []byte
}

func (l *lineFeeder) add(row []byte, continues bool) {
	if continues || len(l.partial) > 0 {
		l.partial = append(l.partial, row[:min(len(row), maxObserved-len(l.partial))]...)
		row = l.partial
	}
	if !continues {
		l.observer.Line(bytes.TrimRight(row, " "))
		l.partial = l.partial[:0]
	}
}

func (l *lineFeeder) clear() {
	l.partial = l.partial[:0]
	if l.observer != nil {
		l.observer.Clear()
	}
}

// Observe passes each line to an observer as it leaves the screen, or the capture stops.
func (c *Capture) Observe(observer LineObserver) { c.lines = lineFeeder{observer: observer} }

// Unobserved returns the text that the observer has not had yet.
func (c *Capture) Unobserved() string {
	if !c.open {
		return string(c.lines.partial)
	}
	rest := *c
	rest.kept = newExcerpt(c.kept.headLimit + c.kept.tail.limit)
	rest.joiner = joiner{}
	rest.lines = lineFeeder{}
	rest.joiner.add(&rest.kept, c.lines.partial, true)
	rest.takeScreen()
	text, _ := rest.kept.text()
	return text
}

// observeScreen gives the observer the lines that are about to be erased, which may hold a watcher's last errors.
func (c *Capture) observeScreen() {
	if c.lines.observer == nil || c.screen.alternate {
		return
	}
	for line := range strings.Lines(c.Unobserved()) {
		c.lines.observer.Line([]byte(strings.TrimSuffix(line[:min(len(line), maxObserved)], "\n")))
	}
}
