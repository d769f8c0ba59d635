package wrapper

import (
	"bytes"
	"context"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/tty"
)

// The bytes of the keys that the wrapper looks for.
const (
	escape     = 0x1b
	ctrlG      = "\a"
	searchKeys = "\x12\x13" // Ctrl-R and Ctrl-S
)

// passKeys gives the shell every byte that is typed, except the fix key while that has an action.
func (w *wrapper) passKeys() {
	const readSize, retryInterval = 32 << 10, 10 * time.Millisecond
	keys := make([]byte, readSize)
	keyboard := tty.RawKeys(os.Stdin)
	for {
		n, err := keyboard.Read(keys)
		w.outer.showSecret(false) // The line has been entered, and the next key may be for another reader.
		taken := false
		panics.Recover(func() { taken = n > 0 && w.onKeys(keys[:n]) })
		// A write fails while the program has yet to read a long paste.
		for !taken && w.terminal.Write(keys[:n]).Err(context.Background()) != nil {
			time.Sleep(retryInterval)
		}
		if err != nil {
			w.terminal.Close()
			return
		}
	}
}

// terminalReports matches what a terminal sends by itself: answers to queries, focus and the mouse.
var terminalReports = sync.OnceValue(func() *regexp.Regexp {
	const (
		controlSequence = `\x1b\[(?:[?>][\d;]*\$?[a-z]|[\d;]+[Rtn]|[IO]|<[\d;]+[Mm])`
		controlString   = `\x1b[\]P_][^\a\x1b]*(?:\a|\x1b\\)`
	)
	return regexp.MustCompile(`^(?:` + controlSequence + `|` + controlString + `)+$`)
})

// onKeys makes any help give way to the user. It reports whether the keys were the fix key, and have been used.
func (w *wrapper) onKeys(keys []byte) (taken bool) {
	keys = keyPresses(keys)
	if len(keys) == 0 || keys[0] == escape && terminalReports().Match(keys) {
		return false
	}
	w.out.release()
	w.mu.Lock()
	action := w.prompt.keyAction
	// In a search of the history the line can look empty, and Ctrl-G is the way out.
	if w.searching || string(keys) != w.shell.FixKeyBytes() {
		action = nil
	}
	if bytes.ContainsAny(keys, searchKeys) {
		w.searching = true
	} else if bytes.ContainsAny(keys, ctrlG) {
		w.searching = false
	}
	w.prompt.accepted = nil
	w.mu.Unlock()
	return action != nil && action() == nil
}
