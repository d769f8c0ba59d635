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

// passKeys gives the shell every byte that is typed, but the key for fixes while there is one to take.
func (w *wrapper) passKeys() {
	keys := make([]byte, 32<<10)
	for {
		n, err := os.Stdin.Read(keys)
		taken := false
		panics.Recover(func() { taken = n > 0 && w.pressed(keys[:n]) })
		for !taken && w.terminal.Write(keys[:n]).Err(context.Background()) != nil { // a paste that the program has yet to read
			time.Sleep(10 * time.Millisecond)
		}
		if err != nil {
			w.terminal.Close()
			return
		}
	}
}

// reports matches what a terminal sends by itself: answers to queries, focus and the mouse.
var reports = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\x1b\[(?:[?>][\d;]*\$?[a-z]|[\d;]+[Rtn]|[IO]|<[\d;]+[Mm])|\x1b[\]P_][^\a\x1b]*(?:\a|\x1b\\))+$`)
})

func (w *wrapper) pressed(keys []byte) (taken bool) {
	if keys[0] == 0x1b && reports().Match(keys) {
		return false
	}
	w.out.release()
	w.mu.Lock()
	offer := w.prompt.offer
	if w.prompt.searching || offer == nil || !slices.Contains(encodings(w.key.FixKeyBytes()), string(keys)) {
		offer = nil
	}
	// In a search of the history the line can look empty, and Ctrl-G is the way out.
	w.prompt.searching = w.prompt.searching && !bytes.Contains(keys, []byte{'\a'}) || bytes.ContainsAny(keys, "\x12\x13")
	w.prompt.deferred = nil
	w.mu.Unlock()
	return offer != nil && offer() == nil
}

// encodings lists the ways in which a terminal sends a key: the old, kitty's and xterm's.
func encodings(key string) []string {
	const alt, ctrl = 3, 5
	if key == "" {
		return nil
	}
	modifier, char := ctrl, rune(key[0])-1+'a'
	if len(key) > 1 {
		modifier = alt
		char, _ = utf8.DecodeRuneInString(key[1:])
	}
	return []string{key, fmt.Sprintf("\x1b[%d;%du", char, modifier), fmt.Sprintf("\x1b[27;%d;%d~", modifier, char)}
}
