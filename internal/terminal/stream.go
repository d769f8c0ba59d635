package terminal

import (
	"bytes"
	"time"

	"github.com/termlsp/termlsp/shellint"
)

// Watcher receives a terminal's output. Any of its functions may be nil. All except Pace are called with the
// terminal locked, as a Listener is, and their argument is valid only during the call.
type Watcher struct {
	Raw  func(data []byte) // every byte, less the nonce
	Text func(text []byte) // without escapes
	// Mark gets each mark once it has taken effect. If it is set, Raw gets only the bytes between the marks.
	Mark func(Marked)
	// Secret hears, again and again while a command runs, whether that reads a line without showing it.
	Secret func(bool)
	// Pace is called between reads, with no lock held. It may block to slow the shell down.
	Pace func()
}

// Marked is a mark in a terminal's output.
type Marked struct {
	shellint.Mark
	Raw         []byte // without the nonce
	Signed      bool   // it has the nonce of one of the shells, so our script sent it
	Outermost   bool   // it is signed by the terminal's own shell, and not by a nested one
	AtLineStart bool
}

// Watch is part of Device.
func (t *Local) Watch(watcher Watcher) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watcher = watcher
	if watcher.Text == nil {
		t.screen.Transcribe(nil)
	} else {
		t.screen.Transcribe(func(text []byte) { t.show(watcher.Text, text) })
	}
}

// Tap adds a second receiver of the output, without its marks. It is called like a Listener.
func (t *Local) Tap(tap func(data []byte)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tap = tap
}

// Feed takes the next bytes of the terminal's output.
func (t *Local) Feed(data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isOver() {
		return
	}
	t.unechoed = false
	t.scan(data)
	if r := t.innermost().run; r != nil && r.reader != nil {
		r.reader.Printed()
	}
	t.watchKeyboard()
}

// scan splits output into text, for printed, and marks, for marked.
func (t *Local) scan(data []byte) { t.scanner.Scan(data, scanHandler{t}) }

// scanHandler keeps the scanner's two methods out of Local's own.
type scanHandler struct{ local *Local }

func (h scanHandler) Text(text []byte)                    { h.local.printed(text) }
func (h scanHandler) Mark(mark shellint.Mark, raw []byte) { h.local.marked(mark, raw) }

func (t *Local) printed(text []byte) {
	if t.watcher.Raw != nil {
		t.show(t.watcher.Raw, text)
	}
	if t.tap != nil {
		t.show(t.tap, text)
	}
	if r := t.own().run; r != nil && r.command.FirstOutputAt.IsZero() {
		r.command.FirstOutputAt = time.Now()
	}
	t.screen.Write(text)
}

// show passes output on without the nonce, and copies it only if it holds that.
func (t *Local) show(to func([]byte), data []byte) {
	if t.nonce != "" && bytes.Contains(data, []byte(t.nonce)) {
		data = []byte(t.withoutNonce(string(data)))
	}
	to(data)
}

func (t *Local) marked(mark shellint.Mark, raw []byte) {
	if t.watcher.Raw != nil && raw != nil && t.watcher.Mark == nil {
		t.watcher.Raw(shellint.Unsigned(mark, raw))
	}
	t.screen.Interrupt()
	if mark.Kind == shellint.Wrapped {
		t.host.WrapperAnnounced(mark.Text)
		if r := t.innermost().run; r != nil { // It may be `poetry shell`, whose shell has a PTY of its own.
			r.command.HasNested = true
		}
	}
	from := t.sender(mark)
	if from != nil {
		t.apply(from, mark)
		t.announce()
	}
	if t.watcher.Mark != nil && raw != nil {
		signed := from != nil && mark.Nonce != ""
		t.watcher.Mark(Marked{
			Mark: mark, Raw: shellint.Unsigned(mark, raw),
			Signed: signed, Outermost: signed && from == t.own(), AtLineStart: t.screen.AtLineStart(),
		})
	}
}
