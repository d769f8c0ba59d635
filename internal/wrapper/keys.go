package wrapper

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/sys/panics"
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
	for {
		n, err := os.Stdin.Read(keys)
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
	if keys[0] == escape && terminalReports().Match(keys) {
		return false
	}
	w.out.release()
	w.mu.Lock()
	action := w.prompt.keyAction
	// In a search of the history the line can look empty, and Ctrl-G is the way out.
	if w.prompt.searching || action == nil || !slices.Contains(encodings(w.shell.FixKeyBytes()), string(keys)) {
		action = nil
	}
	if bytes.ContainsAny(keys, searchKeys) {
		w.prompt.searching = true
	} else if bytes.ContainsAny(keys, ctrlG) {
		w.prompt.searching = false
	}
	w.prompt.accepted = nil
	w.mu.Unlock()
	return action != nil && action() == nil
}

// encodings lists the ways in which a terminal sends a Ctrl or Alt key: the traditional one, kitty's and xterm's.
func encodings(key string) []string {
	const alt, ctrl = 3, 5 // as both protocols number the modifiers
	if key == "" {
		return nil
	}
	modifier := ctrl
	char := rune(key[0]) - 1 + 'a'
	if len(key) > 1 {
		modifier = alt
		char, _ = utf8.DecodeRuneInString(key[1:])
	}
	return []string{key, fmt.Sprintf("\x1b[%d;%du", char, modifier), fmt.Sprintf("\x1b[27;%d;%d~", modifier, char)}
}
