package buffer

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var pieces = []string{
	"a", "hello wide world", " ", "\r", "\n", "\r\n", "\b", "\t", "日本", "é", "\u0301", "🙂", "\xe2", "\x9c", "\xf0\x9f", "\x18", "\a",
	"\x1b", "\x1b[", "\x1b]0;", "\x1bP", "\x1b\\", "\x1b7", "\x1b8", "\x1bM", "\x1bc", "\x1b[31m", "\x1b[K", "\x1b[1K", "\x1b[J", "\x1b[2J",
	"\x1b[3J", "\x1b[A", "\x1b[2B", "\x1b[3C", "\x1b[D", "\x1b[H", "\x1b[2@", "\x1b[P", "\x1b[2X", "\x1b[L", "\x1b[M", "\x1b[S", "\x1b[T",
	"\x1b[2;3r", "\x1b[3b", "\x1b[4h", "\x1b[4l", "\x1b[?7l", "\x1b[?7h", "\x1b[?1049h", "\x1b[?1049l", "\x1b[6n",
}

// outcome is all that can be seen of a stream that is written size bytes at a time.
func outcome(t interface{ Fatalf(string, ...any) }, stream []byte, size int) string {
	s, answers := NewScreen(9, 4, 300), ""
	s.Reply = func(answer string) { answers += answer }
	c := s.Capture(300)
	for half, rest := range [][]byte{stream[:len(stream)/2], stream[len(stream)/2:]} {
		for ; len(rest) > 0; rest = rest[min(size, len(rest)):] {
			s.Write(rest[:min(size, len(rest))])
		}
		s.Resize(7+half*5, 3+half*3)
	}
	s.Interrupt()
	captured, omitted := c.Text()
	all, _ := s.Text(1000)
	for _, text := range []string{captured, all} {
		control := strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' })
		if control || !utf8.ValidString(text) || len(text) > 300 || strings.HasSuffix(text, "\n") {
			t.Fatalf("%q gave the text %q", stream, text)
		}
	}
	return fmt.Sprintf("%q %d %q %q %v", captured, omitted, all, answers, s.cursor)
}

func checkChunking(t interface{ Fatalf(string, ...any) }, stream []byte, size int) {
	if whole, cut := outcome(t, stream, len(stream)), outcome(t, stream, size); whole != cut {
		t.Fatalf("%q\nwhole:     %s\nin chunks: %s", stream, whole, cut)
	}
}

func TestAnyChunkingGivesTheSameText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 120).Draw(t, "stream"), "")
		checkChunking(t, []byte(stream), rapid.IntRange(1, 9).Draw(t, "size"))
	})
}

func TestPrintedLinesComeBackAtAnyWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching(`[a-c 日é]{0,40}[a-c日]`), 1, 30).Draw(t, "lines")
		s := NewScreen(rapid.IntRange(2, 30).Draw(t, "cols"), rapid.IntRange(1, 8).Draw(t, "rows"), 1<<16)
		c := s.Capture(1 << 16)
		s.Write([]byte(strings.Join(lines, "\r\n")))
		if got, _ := c.Text(); got != strings.Join(lines, "\n") {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzScreen(f *testing.F) {
	f.Add([]byte(strings.Join(pieces, "")), uint8(0))
	f.Add([]byte(strings.Join(pieces, "x日")), uint8(2))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) { checkChunking(t, stream, int(size)+1) })
}

var floods = map[string]string{
	"plain":  "2026-01-01T10:00:00 INFO request served path=/api/items/12345 status=200 elapsed=12ms cache=miss\r\n",
	"colour": "\x1b[2m10:00:00\x1b[0m \x1b[32m✓\x1b[0m \x1b[1;34mcompiled\x1b[0m src/module12345.ts \x1b[38;5;244m(12 ms)\x1b[0m\r\n",
}

// fullScreen returns a screen whose windows have grown to their limits, and a chunk of the line.
func fullScreen(line string) (*Screen, []byte) {
	s, chunk := NewScreen(120, 40, 256<<10), bytes.Repeat([]byte(line), 40)
	s.Capture(64 << 10)
	for range 400 {
		s.Write(chunk)
	}
	return s, chunk
}

func TestAFloodAllocatesNothing(t *testing.T) {
	for name, line := range floods {
		s, chunk := fullScreen(line)
		if allocations := testing.AllocsPerRun(20, func() { s.Write(chunk) }); allocations > 0 {
			t.Errorf("%s: %v allocations a chunk", name, allocations)
		}
	}
}

func BenchmarkFlood(b *testing.B) {
	for name, line := range floods {
		b.Run(name, func(b *testing.B) {
			s, chunk := fullScreen(line)
			b.SetBytes(int64(len(chunk)))
			for b.Loop() {
				s.Write(chunk)
			}
		})
	}
}
