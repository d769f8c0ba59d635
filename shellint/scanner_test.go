package shellint

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type collected struct {
	log   strings.Builder // text and marks, in order
	bytes strings.Builder
	marks []Mark
}

func (c *collected) Text(p []byte) {
	c.log.Write(p)
	c.bytes.Write(p)
}

func (c *collected) Mark(mark Mark, raw []byte) {
	fmt.Fprintf(&c.log, "<%d %q>", mark.Kind, raw)
	c.bytes.Write(raw)
	c.marks = append(c.marks, mark)
}

func scan(stream string, size int) *collected {
	var s Scanner
	c := &collected{}
	for ; stream != ""; stream = stream[min(size, len(stream)):] {
		s.Scan([]byte(stream[:min(size, len(stream))]), c)
	}
	return c
}

func TestMarks(t *testing.T) {
	for body, want := range map[string]Mark{
		"633;A;n=K":                           {Kind: PromptStart, Nonce: "K"},
		"633;D;130;n=K":                       {Kind: CommandEnd, ExitCode: new(130), Nonce: "K"},
		"633;D;;n=K":                          {Kind: CommandEnd, Nonce: "K"},
		"633;D":                               {Kind: CommandEnd},
		`633;E;a\x3bn=b\\x3b\x0aé\q\x;n=K`:    {Kind: CommandLine, Text: "a;n=b\\x3b\né\\q\\x", Nonce: "K"},
		"633;E;ls;a-vscode-nonce":             {Kind: CommandLine, Text: "ls"},
		"633;E;bad\xff":                       {Kind: CommandLine, Text: "bad\ufffd"},
		`633;P;Cwd=/a=b\x3bc`:                 {Kind: Cwd, Text: "/a=b;c"},
		"633;P;Hello=zsh;box;n=K":             {Kind: Hello, Text: "zsh", Host: "box", Nonce: "K"},
		"633;EnvJson;{}":                      {},
		"133;A;click_events=1":                {Kind: PromptStart},
		"133;A;k=s":                           {},
		"133;C;cmdline_url=echo%20%C3%A9":     {Kind: OutputStart, Text: "echo é"},
		"133;D;2;aid=7":                       {Kind: CommandEnd, ExitCode: new(2)},
		"7;file://box/a%20b#c":                {Kind: Cwd, Text: "/a b#c", Host: "box"},
		"7;file:///100%":                      {Kind: Cwd, Text: "/100%"},
		"7;kitty-shell-cwd://box/a%20b":       {Kind: Cwd, Text: "/a%20b", Host: "box"},
		"7;https://box/a":                     {},
		"633;E;" + strings.Repeat("x", 1<<20): {},
	} {
		for _, end := range []string{"\a", "\x1b\\"} {
			if got := scan("\x1b]"+body+end, 4096).marks; !reflect.DeepEqual(got, []Mark{want}) {
				t.Errorf("%.60q: got %+v, want %+v", body, got, want)
			}
		}
	}
}

func TestAnUnfinishedMarkDoesNotHideTheNext(t *testing.T) {
	got := scan("\x1b]633;D;1\x1b]633;D;2\a\x1b\x1b]6\x1b]633;A\a", 100)
	if want := []Mark{{}, {Kind: CommandEnd, ExitCode: new(2)}, {Kind: PromptStart}}; !reflect.DeepEqual(got.marks, want) {
		t.Errorf("got %s", &got.log)
	}
}

var pieces = []string{"\x1b", "]", "\x1b]", "633;", "133;", "7;", "6", "A", "D;1", "E;x", ";n=K", "\a", "\\", "\x18", "text", "\x1b[1m", "\xe2"}

func checkChunking(t interface{ Fatalf(string, ...any) }, stream string, size int) {
	stream += "\a."
	whole, cut := scan(stream, len(stream)), scan(stream, size)
	if whole.log.String() != cut.log.String() {
		t.Fatalf("%q\nwhole:     %q\nin chunks: %q", stream, &whole.log, &cut.log)
	}
	if broken := strings.Contains(whole.log.String(), `<0 "">`); !broken && whole.bytes.String() != stream {
		t.Fatalf("%q came out as %q", stream, &whole.bytes)
	}
}

func TestAnyChunkingGivesTheSameMarks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "stream"), "")
		checkChunking(t, stream, rapid.IntRange(1, 9).Draw(t, "size"))
	})
}

func FuzzScanner(f *testing.F) {
	f.Add("a\x1b]633;E;ls\\x3b;n=K\a\x1b]7;file://h/a%20\x1b\\\x1b]133;C;cmdline_url=%2\a", uint8(0))
	f.Fuzz(func(t *testing.T, stream string, size uint8) { checkChunking(t, stream, int(size)+1) })
}
