package terminal

import (
	"github.com/termlsp/termlsp/buffer"
)

// MaxWholeBytes is how much of an agent's command a Printout keeps. Beyond that it too loses its middle.
const MaxWholeBytes = 16 << 20

// Printout is a command's output for a program to read: as it was printed, with its tabs and blanks. A command's
// record has it as a person sees it, which is what fixes and problems are found in. It is safe for concurrent use.
type Printout struct {
	terminal *Local
	limited  *buffer.Capture
	whole    *buffer.Capture
}

// startOutput has a run collect what is printed from now on.
func (t *Local) startOutput(r *run) {
	r.output = t.screen.Capture(r.limits.MaxOutputBytes)
	r.captures = []*buffer.Capture{r.output}
	if !t.screen.Exact || t.own().run != r {
		return
	}
	limited := t.screen.CaptureExact(r.limits.MaxOutputBytes)
	t.printout = &Printout{terminal: t, limited: limited, whole: limited}
	if t.expected != nil && t.expected.For != nil {
		t.printout.whole = t.screen.CaptureExact(MaxWholeBytes)
	}
	t.printoutOf = r.command.ID
	r.captures = append(r.captures, limited, t.printout.whole)
}

func (r *run) stopOutput() {
	for _, capture := range r.captures {
		capture.Stop()
	}
}

func (r *run) resumeOutput() {
	for _, capture := range r.captures {
		capture.Resume()
	}
}

// TakePrintout hands over that of the own shell's latest command, if it has this id and the terminal is exact.
// Otherwise it returns nil.
func (t *Local) TakePrintout(commandID string) *Printout {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.printoutOf != commandID {
		return nil
	}
	printout := t.printout
	t.printout = nil
	return printout
}

// Text returns the output so far, within the terminal's limit, and how many bytes are missing from its middle.
func (p *Printout) Text() (text string, omitted int64) { return p.read(p.limited) }

// Whole is Text with the limit MaxWholeBytes, for an agent's command.
func (p *Printout) Whole() (text string, omitted int64) { return p.read(p.whole) }

func (p *Printout) read(capture *buffer.Capture) (text string, omitted int64) {
	p.terminal.mu.Lock()
	defer p.terminal.mu.Unlock()
	text, omitted = capture.Text()
	return p.terminal.withoutNonce(text), omitted
}

// FullScreen returns what a full-screen program shows in an exact terminal, or "".
func (t *Local) FullScreen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.withoutNonce(t.screen.FullScreen())
}
