package console

import (
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/sys/panics"
)

// lineBuffer turns pieces of output into whole lines, so that those of several commands do not mix.
type lineBuffer struct {
	onLine func(line string)

	mu         sync.Mutex
	partial    string
	endedEarly bool // The last line was passed on before its line end came.
	timer      *time.Timer
}

// quietPeriod is how long a line waits for its end. A command's text has no line end after its latest line.
const quietPeriod = 100 * time.Millisecond

// stream passes on the output of a verb that stands alone, under its target's name if there are several.
func (c call) stream() *lineBuffer {
	return &lineBuffer{onLine: func(line string) {
		if c.several {
			line = "[" + c.label() + "] " + line
		}
		if c.alone {
			emit(c.evaluation, c.caller.OnText, line)
		}
	}}
}

func (l *lineBuffer) write(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.endedEarly {
		text = strings.TrimPrefix(text, "\n")
		l.endedEarly = false
	}
	text = l.partial + text
	whole := strings.LastIndexByte(text, '\n') + 1
	for line := range strings.Lines(text[:whole]) {
		l.onLine(line)
	}
	l.partial = text[whole:]
	if l.timer == nil {
		l.timer = time.AfterFunc(quietPeriod, func() { panics.Recover(l.flush) })
	}
	l.timer.Reset(quietPeriod)
}

func (l *lineBuffer) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.partial != "" {
		l.onLine(l.partial + "\n")
		l.partial = ""
		l.endedEarly = true
	}
}
