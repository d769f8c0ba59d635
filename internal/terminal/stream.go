package terminal

import (
	"bytes"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Watcher receives a terminal's output. Raw and Text are called like a Listener, and their
// argument is valid during the call only. Any may be nil.
type Watcher struct {
	Raw  func(data []byte) // every byte, less the nonce
	Text func(text []byte) // without escapes
	Pace func()            // called unlocked between reads; it may block to slow the shell down
	// Mark, when set, gets the marks in Raw's place, each once it has taken effect.
	Mark func(Marked)
}

// Marked is a mark in a terminal's output.
type Marked struct {
	shellint.Mark
	Raw         []byte // without the nonce
	Own         bool   // one of our scripts sent it
	Outermost   bool   // it is the terminal's own shell's
	AtLineStart bool
}

// Watch replaces the watcher.
func (t *Terminal) Watch(watcher Watcher) {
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
func (t *Terminal) Tap(tap func(data []byte)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tap = tap
}

// Feed takes the next bytes of the terminal's output.
func (t *Terminal) Feed(data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.info.State != record.Exited {
		t.unechoed = false
		t.scanner.Scan(data, (*stream)(t))
		if r := t.innermost().run; r != nil && r.reader != nil {
			r.reader.Printed()
		}
		t.watchKeyboard()
	}
}

// hiddenNonce stands where a command such as `set` printed the nonce.
const hiddenNonce = "[nonce]"

func (t *Terminal) withoutNonce(text string) string {
	if t.nonce == "" {
		return text
	}
	return strings.ReplaceAll(text, t.nonce, hiddenNonce)
}

func (t *Terminal) show(to func([]byte), data []byte) {
	if t.nonce != "" && bytes.Contains(data, []byte(t.nonce)) {
		data = []byte(t.withoutNonce(string(data)))
	}
	to(data)
}

// stream is a locked terminal, as the scanner sees it.
type stream Terminal

func (s *stream) Text(p []byte) {
	t := (*Terminal)(s)
	if t.watcher.Raw != nil {
		t.show(t.watcher.Raw, p)
	}
	if t.tap != nil {
		t.show(t.tap, p)
	}
	if r := t.sessions[0].run; r != nil && r.command.FirstOutputAt.IsZero() {
		r.command.FirstOutputAt = time.Now()
	}
	t.screen.Write(p)
}

func (s *stream) Mark(mark shellint.Mark, raw []byte) {
	t := (*Terminal)(s)
	if t.watcher.Raw != nil && raw != nil && t.watcher.Mark == nil {
		t.watcher.Raw(shellint.Unsigned(mark, raw))
	}
	t.screen.Interrupt()
	if mark.Kind == shellint.Wrapped && t.hosts != nil {
		t.hosts(mark.Text)
	}
	from := t.sender(mark)
	if from != nil {
		t.apply(from, mark)
		t.announce()
	}
	if t.watcher.Mark != nil && raw != nil {
		own := from != nil && mark.Nonce != ""
		t.watcher.Mark(Marked{mark, shellint.Unsigned(mark, raw), own, own && from == t.sessions[0], t.screen.AtLineStart()})
	}
}
