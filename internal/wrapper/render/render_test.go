package render

import (
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/buffer"
)

const width = 24

func drawn(pieces ...string) string {
	screen := buffer.NewScreen(width, 5, 1<<16)
	var out strings.Builder
	box := (&Screen{out: &out, width: width, lineEnd: "\r\n", coloured: true}).Box("wait")
	for _, piece := range pieces {
		box.Add(piece)
	}
	box.Close()
	screen.Write([]byte(out.String()))
	text, _ := screen.Text(1 << 16)
	return strings.TrimSpace(text)
}

func TestABoxShowsMarkdownAsWords(t *testing.T) {
	want := "╭─ termlsp ────────────\n│ Cause\n│\n│ The file a.txt is\n│ missing here.\n│   touch  a.txt\n╰──────────────────────"
	if got := drawn("## Cause\n\n\nThe **file** `a.txt` is missing here.\n```sh\ntouch  a.txt\n```\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if got := drawn(); got != "" {
		t.Errorf("with no answer: %q", got)
	}
}

func TestABoxFitsHoweverItsTextArrives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := []string{"word", " ", "\n", "`", "```", "日本語のテキスト", "\x1b[2J", "\r", strings.Repeat("x", 30)}
		pieces := rapid.SliceOfN(rapid.SampledFrom(parts), 0, 30).Draw(t, "pieces")
		got := drawn(pieces...)
		if whole := drawn(strings.Join(pieces, "")); got != whole {
			t.Fatalf("in pieces:\n%s\nwhole:\n%s", got, whole)
		}
		for line := range strings.Lines(got) {
			if runewidth.StringWidth(strings.TrimSuffix(line, "\n")) > width || !strings.ContainsAny(line[:3], "╭│╰") {
				t.Fatalf("a line breaks out:\n%s", got)
			}
		}
	})
}
