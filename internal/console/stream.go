package console

import (
	"strings"
	"sync"
	"time"
)

// lines turns pieces of output into whole lines, so that those of several commands do not mix.
type lines struct {
	emit func(line string)

	mu      sync.Mutex
	partial string
	ended   bool // the last line was given its end early
	timer   *time.Timer
}

// lull is how long a line waits for its end. A command's text has none after its latest line.
const lull = 100 * time.Millisecond

// stream passes on a lone verb's output, under its target's name if there are several.
func (c call) stream() *lines {
	return &lines{emit: func(line string) {
		if c.several {
			line = "[" + c.label() + "] " + line
		}
		if c.alone {
			tell(c.evaluation, c.caller.OnText, line)
		}
	}}
}

func (l *lines) write(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended {
		text, l.ended = strings.TrimPrefix(text, "\n"), false
	}
	text = l.partial + text
	whole := strings.LastIndexByte(text, '\n') + 1
	for line := range strings.Lines(text[:whole]) {
		l.emit(line)
	}
	if l.partial = text[whole:]; l.timer == nil {
		l.timer = time.AfterFunc(lull, l.flush)
	}
	l.timer.Reset(lull)
}

func (l *lines) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.partial != "" {
		l.emit(l.partial + "\n")
		l.partial, l.ended = "", true
	}
}
