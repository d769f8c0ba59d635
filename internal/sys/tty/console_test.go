package tty

import (
	"errors"
	"io"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func TestAConsoleGivesEveryKey(t *testing.T) {
	const typed = "a\x1a\x1aé😀😀\x03\x04z" // with Ctrl-Z, and characters of two units
	gone := errors.New("the console has gone")
	for unitsAtOnce := 1; unitsAtOnce <= len(typed); unitsAtOnce++ {
		left := utf16.Encode([]rune(typed))
		console := &consoleReader{readUnits: func(units []uint16) (int, error) {
			if len(left) == 0 {
				return 0, gone
			}
			n := copy(units[:unitsAtOnce], left)
			left = left[n:]
			return n, nil
		}}
		read, err := io.ReadAll(iotest.OneByteReader(console))
		if string(read) != typed || !errors.Is(err, gone) {
			t.Errorf("%d units at once: read %q, then %v", unitsAtOnce, read, err)
		}
	}
}
