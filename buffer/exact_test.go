package buffer

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func exactScreen(cols, rows int) *Screen {
	s := NewScreen(cols, rows, 1<<16)
	s.Exact = true
	return s
}

func TestPrintedTextComesBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[ab \t\n日]{0,200}`).Draw(t, "text")
		s := exactScreen(rapid.IntRange(2, 30).Draw(t, "cols"), rapid.IntRange(1, 8).Draw(t, "rows"))
		exact, shown, transcript := s.CaptureExact(1<<16), s.Capture(1<<16), ""
		s.Transcribe(func(piece []byte) { transcript += string(piece) })
		size := rapid.IntRange(1, 50).Draw(t, "size")
		for rest := []byte(strings.ReplaceAll(text, "\n", "\r\n")); len(rest) > 0; rest = rest[min(size, len(rest)):] {
			s.Write(rest[:min(size, len(rest))])
		}
		if got, _ := exact.Text(); got != strings.TrimSuffix(text, "\n") || transcript != text {
			t.Fatalf("got %q, and the transcript %q", got, transcript)
		}
		forPeople, _ := shown.Text()
		if all, _ := s.Text(1 << 16); strings.ContainsAny(forPeople+all, "\t\x1f") {
			t.Fatalf("a person sees %q and %q", forPeople, all)
		}
	})
}

func TestWhatIsLeftOfRedrawnTextIsNotExact(t *testing.T) {
	for stream, want := range map[string]string{
		"working 10%\r           \rdone\r\nnext ": "done\nnext ",
		"working\r\x1b[Kok\tpackage \r\n":         "ok\tpackage ",
		"a\tb\rxyz\r\n":                           "xyz     b",
		"end\r\none\r\ntwo\x1b[A\r\x1b[J":         "end",
		"end\r\n     \r":                          "end\n     ",
	} {
		s := exactScreen(40, 5)
		c := s.CaptureExact(1 << 10)
		s.Write([]byte(stream))
		if got, _ := c.Text(); got != want {
			t.Errorf("%q gave %q, not %q", stream, got, want)
		}
	}
}

func TestAFullScreenIsEmulatedOnlyWhileItIsShown(t *testing.T) {
	const stream = "before\r\n\x1b[?1049h\x1b[6n\x1b[2;3H\x1b(0lqk\x1b(B 日本\x1b[1;1Htop"
	for _, size := range []int{1, len(stream)} {
		s := exactScreen(20, 5)
		for rest := []byte(stream); len(rest) > 0; rest = rest[size:] {
			s.Write(rest[:size])
		}
		if got := s.FullScreen(); got != "top\n  ┌─┐ 日本" {
			t.Errorf("in pieces of %d: %q", size, got)
		}
		if s.Write([]byte("\x1b[?1049l")); s.emulator != nil {
			t.Error("the emulator has stayed")
		}
	}
	plain := NewScreen(20, 5, 1<<10)
	if plain.Write([]byte(stream)); plain.emulator != nil {
		t.Error("a person's screen has an emulator")
	}
}

func TestClearedTextIsKeptBeforeAMark(t *testing.T) {
	const wipe, mark = "\x1b[H\x1b[2J\x1b[3J", "\n" + ClearMark + "\n"
	for stream, want := range map[string]string{
		wipe + "only":                             "only",
		"one\r\n" + wipe + wipe + "two":           "one" + mark + "two",
		"one\x1bctwo\r\n\r\n\x1b[H\x1b[Jthree":    "one" + mark + "two" + mark + "three",
		"1\r\n2\r\n3\r\n4\r\n5\r\n6" + wipe + "7": "1\n2\n3\n4\n5\n6" + mark + "7",
		"one\r\n" + wipe:                          "one\n" + ClearMark,
	} {
		s := exactScreen(40, 4)
		s.Write([]byte("$ earlier\r\n"))
		c := s.CaptureExact(1 << 10)
		s.Write([]byte(stream))
		if got, _ := c.Text(); got != want {
			t.Errorf("%q gave %q, not %q", stream, got, want)
		}
	}
}

func TestVerbatimLosesOnlyEscapes(t *testing.T) {
	kept := map[string]string{"\x1b[1;31m": "", "\x1b]0;title\a": "", "\xe9 ": "\ufffd ", "\x9d ": "\ufffd "}
	pieces := []string{"a", "\r", "\n", "\x00", "\t", "\b", " ", "日", "\x7f", "\x1b[1;31m", "\x1b]0;title\a", "\xe9 ", "\x9d "}
	rapid.Check(t, func(t *rapid.T) {
		var stream, want string
		for _, piece := range rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces") {
			stream += piece
			if replaced, isChanged := kept[piece]; isChanged {
				piece = replaced
			}
			want += piece
		}
		v := NewVerbatim(1 << 16)
		for chunk := range slices.Chunk([]byte(stream), rapid.IntRange(1, 9).Draw(t, "size")) {
			v.Write(chunk)
		}
		v.Close()
		if got, _ := v.Text(1 << 16); got != strings.TrimSuffix(want, "\n") {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
