package tty

import (
	"context"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// Keyboard gives a line editor one key at a time. It never reads ahead, so keys that are typed early are
// left for the next reader, such as the command that the line starts.
type Keyboard struct {
	ctx      context.Context // ends a wait for a key
	saved    *term.State
	width    int
	onResize func(cols, rows int)
}

// NewKeyboard returns a keyboard that reads standard input.
func NewKeyboard(ctx context.Context) *Keyboard { return &Keyboard{ctx: ctx} }

// IsOpen reports whether the terminal is raw.
func (k *Keyboard) IsOpen() bool { return k.saved != nil }

// Open makes the terminal raw. If its width changes, onResize is called before the next key is returned.
func (k *Keyboard) Open(onResize func(cols, rows int)) (err error) {
	k.width, _, _ = k.Size()
	k.onResize = onResize
	k.saved, err = term.MakeRaw(int(os.Stdin.Fd()))
	return err
}

// Close gives the terminal its modes back.
func (k *Keyboard) Close() error {
	saved := k.saved
	k.saved = nil
	return term.Restore(int(os.Stdin.Fd()), saved)
}

// Size returns the terminal's size, or 80 by 24 if that is unknown.
func (*Keyboard) Size() (cols, rows int, _ error) {
	if cols, rows, err := term.GetSize(int(os.Stderr.Fd())); err == nil && cols > 0 {
		return cols, rows, nil
	}
	return 80, 24, nil
}

// GetKey returns a character or a whole escape sequence. Terminals send several sequences for keys such as Home,
// and it gives the one that the line editor knows.
func (k *Keyboard) GetKey() (key string, err error) {
	for !isWholeKey(key) {
		next, err := readByte(k.ctx, os.Stdin)
		if err != nil {
			return "", err
		}
		key += string([]byte{next})
	}
	if cols, rows, _ := k.Size(); cols != k.width {
		k.width = cols
		k.onResize(cols, rows)
	}
	switch key {
	case "\n": // This is an Enter that was typed while the terminal was not raw.
		return "\r", nil
	case "\x1b[1~", "\x1b[7~":
		return "\x1b[H", nil
	case "\x1b[4~", "\x1b[8~":
		return "\x1b[F", nil
	}
	return strings.Replace(key, "\x1bO", "\x1b[", 1), nil
}

func isWholeKey(key string) bool {
	rest, escaped := strings.CutPrefix(key, "\x1b")
	if escaped && rest != "" && (rest[0] == '[' || rest[0] == 'O') {
		last := rest[len(rest)-1]
		return len(rest) > 1 && (last >= '@' || last < ' ') // A final byte or a control character ends a sequence.
	}
	return utf8.FullRuneInString(rest)
}
