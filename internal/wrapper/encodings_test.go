package wrapper

import (
	"context"
	"io"
	"slices"
	"testing"
)

// These are keys in win32-input-mode, with Num Lock on.
const (
	win32CtrlDown = "\x1b[17;29;0;1;40;1_"
	win32CtrlUp   = "\x1b[17;29;0;0;32;1_"
	win32CtrlG    = "\x1b[71;34;7;1;40;1_"
	win32CtrlGUp  = "\x1b[71;34;7;0;40;1_"
	win32CtrlR    = "\x1b[82;19;18;1;40;1_"
	win32EnterUp  = "\x1b[13;28;13;0;32;1_"
	win32Left     = "\x1b[37;75;0;1;288;1_"
)

func TestKeyPresses(t *testing.T) {
	for _, c := range []struct{ name, sent, want string }{
		{"traditional keys", "ls\a\x1bf\x1b[A\x1b[3~", "ls\a\x1bf\x1b[A\x1b[3~"},
		{"a paste", "\x1b[200~a\x1b[201~", "\x1b[200~a\x1b[201~"},
		{"kitty's Ctrl", "\x1b[103;5u", "\a"},
		{"kitty's Alt", "\x1b[233;3u", "\x1bé"},
		{"kitty's Ctrl with Num Lock", "\x1b[103;133u", "\a"},
		{"kitty's Ctrl with Shift", "\x1b[103:71;6u", "\x1b[103:71;6u"},
		{"kitty's every event", "\x1b[57442;5u\x1b[103;5:1u\x1b[103;5:3u\x1b[57442;1:3u", "\a"},
		{"kitty's Escape", "\x1b[27u", "\x1b"},
		{"xterm's Ctrl", "\x1b[27;5;114~", "\x12"},
		{"xterm's Alt", "\x1b[27;3;102~", "\x1bf"},
		{"Windows' Ctrl", win32CtrlDown + win32CtrlG + win32CtrlGUp + win32CtrlUp, "\a"},
		{"Windows' Alt", "\x1b[18;56;0;1;2;1_\x1b[70;33;102;1;2;1_", "\x1bf"},
		{"Windows' AltGr", "\x1b[81;16;64;1;9;1_", "@"},
		{"Windows' Shift", "\x1b[16;42;0;1;16;1_\x1b[65;30;65;1;16;1_", "A"},
		{"Windows' arrow", win32Left, win32Left},
		{"Windows' fields left out", "\x1b[;;97;1_\x1b[65_\x1b[_", "a"},
		{"a number that is too large", "\x1b[4294967399;5u", "\x1b[4294967399;5u"},
	} {
		if got := string(keyPresses([]byte(c.sent))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestKeysInWin32InputMode(t *testing.T) {
	const focusAsKeys = "\x1b[0;0;27;1;0;1_\x1b[0;0;91;1;0;1_\x1b[0;0;73;1;0;1_"
	for _, c := range []struct {
		name     string
		reads    []string
		taken    []string
		givesWay bool
	}{
		{"the release of the Enter that ran the command", []string{win32EnterUp}, nil, false},
		{"Ctrl by itself", []string{win32CtrlDown, win32CtrlUp}, nil, false},
		{"a report of the terminal's", []string{focusAsKeys}, nil, false},
		{"an arrow", []string{win32Left}, nil, true},
		{"the fix key", []string{win32CtrlDown, win32CtrlG, win32CtrlGUp, win32CtrlUp}, []string{win32CtrlG}, true},
		{"the fix key in one read", []string{win32CtrlDown + win32CtrlG}, []string{win32CtrlDown + win32CtrlG}, true},
		{"the way out of a search", []string{win32CtrlR, win32CtrlG, win32CtrlGUp}, nil, true},
		{"the fix key after a search", []string{win32CtrlR, win32CtrlG, win32CtrlG}, []string{win32CtrlG}, true},
	} {
		w := &wrapper{out: newOutput(io.Discard)}
		w.shell.FixKey = "ctrl-g"
		w.prompt.keyAction = func() error { return nil }
		gaveWay := false
		w.out.hold(0, func(ctx context.Context) { gaveWay = ctx.Err() != nil })
		var taken []string
		for _, keys := range c.reads {
			if w.onKeys([]byte(keys)) {
				taken = append(taken, keys)
			}
		}
		w.out.giveHelp()
		if !slices.Equal(taken, c.taken) || gaveWay != c.givesWay {
			t.Errorf("%s: took %q, and the help gave way: %v", c.name, taken, gaveWay)
		}
	}
}
