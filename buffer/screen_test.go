package buffer

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

// displayed runs output on a 10 by 4 screen that already holds a command line.
func displayed(output string) string {
	s := NewScreen(10, 4, 1<<10)
	s.Write([]byte("$ run\r\n"))
	c := s.Capture(1 << 10)
	s.Write([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	s.Interrupt()
	c.Stop()
	text, _ := c.Text()
	return text
}

func TestTextAsDisplayed(t *testing.T) {
	for name, c := range map[string]struct{ output, want string }{
		"lines":                   {"a\n\nb\n\n", "a\n\nb"},
		"leading blank line":      {"\na", "\na"},
		"scrolled":                {"1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\n5\n6"},
		"colours":                 {"\x1b[1;38:2::1:2:3mred\x1b[m", "red"},
		"carriage return":         {"100%\r5", "500%"},
		"erase to the end":        {"100%\r\x1b[Kok", "ok"},
		"erase to the start":      {"abcd\x1b[2D\x1b[1K", "   d"},
		"erased by spaces":        {"wait\r    \rok", "ok"},
		"backspace":               {"ab\b\bc", "cb"},
		"cursor up":               {"a 1\nb 1\n\x1b[2A\x1b[2Ka 2\n\x1b[2Kb 2\n", "a 2\nb 2"},
		"erase below":             {"a\nb\nc\x1b[1F\x1b[Jd", "a\nd"},
		"wrap":                    {"0123456789abc", "0123456789abc"},
		"full row":                {"0123456789\nx", "0123456789\nx"},
		"spaces at a wrap":        {"01234567    x", "01234567    x"},
		"erase at a full row":     {"0123456789\x1b[Kab", "0123456789ab"},
		"redrawn wrap":            {"0123456789ab\r\x1b[K\x1b[A\x1b[Kx\ny", "x\ny"},
		"no wrap":                 {"\x1b[?7l0123456789abc", "012345678c"},
		"wide at the edge":        {"012345678日本", "012345678日本"},
		"half a wide character":   {"日本\rx", "x 本"},
		"wide over narrow":        {"abc\r日", "日c"},
		"combining":               {"e\u0301x\r\x1b[Cy", "e\u0301y"},
		"tab":                     {"a\tb", "a       b"},
		"tab at the edge":         {"012345678\tx", "012345678 x"},
		"insert and delete":       {"abcd\r\x1b[2@xy\x1b[P", "xybcd"},
		"insert mode":             {"ac\b\x1b[4hb", "abc"},
		"erase characters":        {"abcd\r\x1b[2X", "  cd"},
		"repeat":                  {"-\x1b[3b", "----"},
		"insert and delete lines": {"a\nb\r\x1b[Lc\x1b[A\x1b[M", "c\nb"},
		"saved cursor":            {"a\x1b7bc\x1b8x", "axc"},
		"alternate screen":        {"a\n\x1b[?1049h\x1b[Hvim\n\n\n\n\n\x1b[2J\x1b[?1049lb", "a\nb"},
		"clear":                   {"1\n2\n3\n4\n5\n\x1b[H\x1b[2J\x1b[3Ja\n\nb", "a\n\nb"},
		"clear without home":      {"a\n\x1b[2Jb", "b"},
		"status row":              {"\x1b7\x1b[1;3r\x1b81\n2\n3\n4\n\x1b7\x1b[4H50%\x1b[2K\x1b[r\x1b85", "1\n2\n3\n4\n5"},
		"link":                    {"\x1b]8;;http://x\x1b\\link\x1b]8;;\a", "link"},
		"title with a 9c byte":    {"\x1b]0;✓ done\aok", "ok"},
		"device string":           {"\x1bP\x1b[1mok", "ok"},
		"bad UTF-8":               {"a\xe2\nb\x90c\xff\xe2\x9c", "a\ufffd\nb\ufffdc\ufffd\ufffd\ufffd"},
		"C1 control":              {"a\u009b1mb", "a1mb"},
		"huge counts":             {"\x1b[999999999999999999999C\x1b[999999999Dx", "x"},
	} {
		if got := displayed(c.output); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCaptureLeavesOutOtherText(t *testing.T) {
	s := NewScreen(20, 5, 1<<10)
	s.Write([]byte("before "))
	c := s.Capture(100)
	s.Write([]byte("one"))
	c.Stop()
	s.Write([]byte(" aside\r\n"))
	c.Resume()
	s.Write([]byte("two\r\nthree"))
	if got, _ := c.Text(); got != "onetwo\nthree" {
		t.Errorf("got %q", got)
	}
	if got, cut := s.Text(100); got != "before one aside\ntwo\nthree" || cut {
		t.Errorf("screen: got %q, %v", got, cut)
	}
}

func TestWindowsKeepHeadAndTail(t *testing.T) {
	s := NewScreen(80, 24, 1000)
	c := s.Capture(1000)
	total := -1
	for n := range 5000 {
		line := fmt.Sprintf("línea %d", n)
		total += len(line) + 1
		s.Write([]byte(line + "\r\n"))
	}
	s.Write([]byte(strings.Repeat("\r\n", 5000)))
	text, omitted := c.Text()
	head, tail, marked := strings.Cut(text, fmt.Sprintf(gapFormat, omitted))
	if !marked || len(text) > 1000 || len(head)+len(tail)+int(omitted) != total {
		t.Errorf("%d bytes kept and %d omitted of %d: %q", len(text), omitted, total, text)
	}
	if !strings.HasPrefix(head, "línea 0\n") || !strings.HasPrefix(tail, "línea ") || !strings.HasSuffix(tail, "\nlínea 4999") {
		t.Errorf("got %q", text)
	}
	if newest, cut := s.Text(21); newest != "línea 4998\nlínea 4999" || !cut {
		t.Errorf("newest: got %q, %v", newest, cut)
	}
	if all, cut := s.Text(1 << 20); len(all) > 1000 || !cut || !utf8.ValidString(all) {
		t.Errorf("the terminal's window holds %d bytes, truncated %v", len(all), cut)
	}
}

func TestResizeLosesNoText(t *testing.T) {
	s := NewScreen(10, 6, 1<<10)
	c := s.Capture(1 << 10)
	s.Write([]byte("0123456789ab\r\nc\r\nd\r\n"))
	s.Resize(4, 2)
	s.Write([]byte("efghij\r\n"))
	s.Resize(30, 10)
	s.Write([]byte("k"))
	if got, _ := c.Text(); got != "0123456789ab\nc\nd\nefghij\nk" {
		t.Errorf("got %q", got)
	}
}

func TestQueriesAreAnswered(t *testing.T) {
	s, answers := NewScreen(10, 4, 100), ""
	s.Reply = func(answer string) { answers += answer }
	s.Write([]byte("\r\n日\x1b[6n\x1b[c\x1b[21t\x1b]11;?\a\x1b[?1049h\x1b[4;9H\x1b[6n"))
	if want := "\x1b[2;3R\x1b[?62;22c\x1b[4;9R"; answers != want {
		t.Errorf("got %q, want %q", answers, want)
	}
}

func TestUntouched(t *testing.T) {
	for typed, want := range map[string]bool{"": true, "ls": false, "ls\b\b": false, "l\b\x1b[K": true, "\x1b[30G[right]\x1b[3G": true} {
		s := NewScreen(40, 4, 100)
		s.Write([]byte("$ "))
		c := s.Capture(100)
		if s.Write([]byte(typed)); c.Untouched() != want {
			t.Errorf("after %q: got %v", typed, !want)
		}
	}
}

func TestTranscript(t *testing.T) {
	s, got := NewScreen(10, 4, 100), ""
	s.Transcribe(func(text []byte) { got += string(text) + "|" })
	for _, chunk := range []string{"\x1b[1mName? ", "Ada\r\n", "0123456789ab\r\n", "10%", "\r50%", "\rdone\r\n"} {
		s.Write([]byte(chunk))
	}
	if want := "Name? |Ada\n|0123456789ab\n|10%|\ndone\n|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[31mred\x1b[0m\r\n\tx":                 "red\n\tx",
		"\x1b]8;;https://x\x1b\\link\x1b]8;;\x1b\\": "link",
		"\x1b]633;E;git status;abc\aok":             "ok",
		"\x1b7hello\x1b[38:5:1m\x1b[2 q\x00\u009b":  "hello",
		"bad \xff": "bad \ufffd",
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q, want %q", text, got, want)
		}
	}
}

type lineLog []string

func (l *lineLog) Line(text []byte) { *l = append(*l, string(text)) }
func (l *lineLog) Clear()           { *l = append(*l, "(clear)") }

func TestAnObserverHearsEachLineOnce(t *testing.T) {
	var heard lineLog
	screen := NewScreen(5, 2, 1024)
	capture := screen.Capture(256)
	capture.Observe(&heard)
	screen.Write([]byte("gone\r\na\r\nb\x1b[2J\x1b[Hone\r\nwrapped twice"))
	if _, _ = capture.Text(); capture.Unobserved() != "wrapped twice" {
		t.Errorf("unobserved: %q", capture.Unobserved())
	}
	screen.Write([]byte("\r\nlast"))
	capture.Stop()
	if got := strings.Join(append(heard, capture.Unobserved()), "|"); got != "gone|a|b|(clear)|one|wrapped twice|last" {
		t.Errorf("heard %q", got)
	}
}

func TestAStringThatIsNeverClosedEnds(t *testing.T) {
	screen := NewScreen(80, 5, 1024)
	screen.Write([]byte("\x1b]0;" + strings.Repeat("a", maxStringBytes+1) + "\r\nend"))
	if text, _ := screen.Text(100); !strings.HasSuffix(text, "end") {
		t.Errorf("text: %q", text)
	}
}
