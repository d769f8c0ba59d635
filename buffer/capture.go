package buffer

import (
	"bytes"
	"slices"
)

// Capture collects the text that is written from one moment on, as it is finally displayed.
// Several may be open on a screen at once.
type Capture struct {
	screen  *Screen
	start   position
	since   uint64 // the screen's clock when it began; a row with an older stamp holds earlier text
	started bool   // whether a row has been taken
	open    bool
	exact   bool
	// markedAt is the length that the text had after the last ClearMark.
	markedAt int64
	kept     excerpt
	joiner   joiner
	lines    lineFeeder
}

// Capture starts collecting at the cursor, and keeps at most maxBytes: the head and the tail.
func (s *Screen) Capture(maxBytes int) *Capture {
	c := &Capture{screen: s, kept: newExcerpt(maxBytes)}
	c.Resume()
	return c
}

// CaptureExact is Capture for the text as it was printed, on a screen that is Exact. That keeps its tabs, the blanks
// at its lines' ends, every line end but the last, and the text that the program has cleared, before a [ClearMark].
func (s *Screen) CaptureExact(maxBytes int) *Capture {
	c := s.Capture(maxBytes)
	c.exact = true
	return c
}

// Resume goes on collecting at the cursor, after Stop.
func (c *Capture) Resume() {
	if c.open {
		return
	}
	s := c.screen
	s.clock++
	c.start = s.primaryCursor()
	c.since = s.clock
	c.started = false
	c.open = true
	s.captures = append(s.captures, c)
}

// Stop takes what is still on the screen, and leaves out whatever is written next.
func (c *Capture) Stop() {
	if !c.open {
		return
	}
	c.takeScreen()
	c.open = false
	c.screen.captures = slices.DeleteFunc(c.screen.captures, func(other *Capture) bool { return other == c })
}

// Text returns the text so far, and how many bytes are missing from its middle.
func (c *Capture) Text() (text string, omitted int64) {
	if !c.open {
		return c.kept.text()
	}
	snapshot := *c
	snapshot.kept.head = slices.Clone(c.kept.head)
	snapshot.kept.tail = c.kept.tail.clone()
	snapshot.lines = lineFeeder{}
	snapshot.takeScreen()
	return snapshot.kept.text()
}

// Untouched reports whether the cursor stands where the capture began, with no text after it.
// Text far to the right, such as a right-hand prompt, does not count.
func (c *Capture) Untouched() bool {
	s := c.screen
	if !c.open || s.alternate || s.cursor != c.start {
		return false
	}
	after := s.asShown(s.row(s.cursor.y).from(s.cursor.x))
	return len(bytes.TrimLeft(after[:min(len(after), tabWidth)], " ")) == 0
}

// takeScreen takes the rows down to the cursor, and any below it that were written since the capture began.
func (c *Capture) takeScreen() {
	s := c.screen
	last := s.primaryCursor().y
	for y := last + 1; y < len(s.rows); y++ {
		if s.row(y).stamp >= c.since && len(s.row(y).text) > 0 {
			last = y
		}
	}
	for y := range last {
		c.take(s.row(y), y)
	}
	// The last row is taken as wrapped, so that text after a Resume joins its line.
	unfinished := *s.row(last)
	if c.exact && unfinished.redrawn {
		unfinished.text = bytes.TrimRight(unfinished.text, " ")
	}
	unfinished.wrapped = true
	unfinished.stamp = max(unfinished.stamp, c.since)
	if s.row(last).stamp < c.since {
		unfinished.text = nil
		unfinished.width = 0
	}
	c.take(&unfinished, last)
}

// take adds the row at y, or the part of it that is the capture's.
func (c *Capture) take(r *row, y int) {
	text := r.text
	wrapped := r.wrapped
	switch {
	case r.stamp < c.since && y < c.start.y && !c.started:
		return
	case r.stamp < c.since:
		text = nil
		wrapped = false
	case y == c.start.y && c.start.x > 0:
		text = r.from(c.start.x)
	}
	c.started = true
	if c.exact {
		c.joiner.addExact(&c.kept, c.screen.asPrinted(r, text), wrapped)
		return
	}
	text = c.screen.asShown(text)
	c.joiner.add(&c.kept, text, wrapped)
	if c.lines.observer != nil {
		c.lines.add(text, wrapped)
	}
}

// forget drops what has scrolled away, because the program erased the scrollback.
func (c *Capture) forget() {
	if c.exact {
		return
	}
	c.kept.head = c.kept.head[:0]
	c.joiner = joiner{}
	c.started = false
	c.kept.tail.reset()
	c.lines.clear()
}

func (s *Screen) primaryCursor() position {
	if s.alternate {
		return s.primary
	}
	return s.cursor
}
