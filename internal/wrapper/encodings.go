package wrapper

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// keyEvent matches a key in one of the encodings that a program can ask a terminal for.
var keyEvent = lazy.Regexp(`\x1b\[[\d;:]*[u~_]`)

// keyPresses returns the keys that have been pressed, as a traditional terminal would have sent them. It leaves out
// what such a terminal does not send: a key's release, and a modifier that is pressed by itself. Any other key,
// such as an arrow, stays as it came.
func keyPresses(keys []byte) []byte {
	if bytes.IndexByte(keys, escape) < 0 {
		return keys
	}
	return keyEvent().ReplaceAllFunc(keys, func(event []byte) []byte {
		last := len(event) - 1
		fields := strings.Split(string(event[len("\x1b["):last]), ";")
		var pressed key
		switch event[last] {
		case 'u':
			pressed = kittyKey(fields)
		case '~':
			pressed = xtermKey(fields)
		case '_':
			pressed = win32Key(fields)
		}
		switch {
		case pressed.silent:
			return nil
		case !pressed.hasTraditionalForm():
			return event
		}
		return pressed.traditional()
	})
}

// The modifiers, as kitty and xterm number them. Both send their sum plus one.
const (
	alt      = 2
	ctrl     = 4
	capsLock = 64
	numLock  = 128
)

// key is what an event says, in any encoding.
type key struct {
	char      rune // 0 if the key is no character
	modifiers int
	silent    bool // A traditional terminal sends nothing for this event.
}

func (k key) hasTraditionalForm() bool {
	isLetter := k.char >= 'a' && k.char <= 'z'
	others := k.modifiers &^ alt
	return k.char != 0 && (others == 0 || others == ctrl && isLetter)
}

func (k key) traditional() []byte {
	var text []byte
	if k.modifiers&alt != 0 {
		text = append(text, escape)
	}
	if k.modifiers&ctrl != 0 {
		return append(text, byte(k.char-'a'+1))
	}
	return append(text, string(k.char)...)
}

// kittyKey reads CSI character:alternatives ; modifiers:event u.
func kittyKey(fields []string) key {
	const release, leftShift, lastModifier = 3, 57441, 57454
	char := number(fields, 0)
	isRelease := len(fields) > 1 && number(strings.Split(fields[1], ":"), 1) == release
	return key{
		char:      rune(char),
		modifiers: max(number(fields, 1)-1, 0) &^ (capsLock | numLock),
		silent:    isRelease || char >= leftShift && char <= lastModifier,
	}
}

// xtermKey reads CSI 27 ; modifiers ; character ~. With another first number, it is a key such as Delete.
func xtermKey(fields []string) key {
	const otherKey = 27
	if number(fields, 0) != otherKey {
		return key{}
	}
	return key{char: rune(number(fields, 2)), modifiers: max(number(fields, 1)-1, 0)}
}

// win32Key reads CSI virtual key ; scan code ; character ; down ; modifiers ; repeats _. This is win32-input-mode,
// which a pseudoconsole asks for as it starts. The character has Shift and Ctrl applied already.
func win32Key(fields []string) key {
	const eitherAlt, eitherCtrl = 0x3, 0xc
	isDown := number(fields, 3) != 0
	pressed := key{char: rune(number(fields, 2)), silent: !isDown || isWin32Modifier(number(fields, 0))}
	// Windows reports AltGr as Ctrl with Alt, and that only chooses the character.
	if state := number(fields, 4); state&eitherAlt != 0 && state&eitherCtrl == 0 {
		pressed.modifiers = alt
	}
	return pressed
}

func isWin32Modifier(virtualKey int) bool {
	switch virtualKey {
	case 0x10, 0x11, 0x12: // Shift, Ctrl and Alt
	case 0xa0, 0xa1, 0xa2, 0xa3, 0xa4, 0xa5: // the same, left and right
	case 0x5b, 0x5c: // the Windows keys
	case 0x14, 0x90, 0x91: // Caps Lock, Num Lock and Scroll Lock
	default:
		return false
	}
	return true
}

// number returns a field up to its first colon. One that is empty or missing is 0.
func number(fields []string, index int) int {
	if index >= len(fields) {
		return 0
	}
	digits, _, _ := strings.Cut(fields[index], ":")
	value, _ := strconv.ParseInt(digits, 10, 32) // A number that is too large becomes the largest, which is no key.
	return int(value)
}
