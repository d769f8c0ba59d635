package llm

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyChunkingGivesTheSameReply(t *testing.T) {
	cases := [][2]string{
		{prose, prose},
		{"    indented\n", "    indented\n"},
		{"<thin ice", "<thin ice"},
		{"use <think>x</think> tags", "use <think>x</think> tags"},
		{"\n<think>表 </thin </think>\n\nanswer </think>", "answer </think>"},
		{"<think></think>表", "表"},
		{"<think>never closed", ""},
	}
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom(cases).Draw(t, "case")
		var streamed strings.Builder
		r := &reply{onText: func(piece string) { streamed.WriteString(piece) }}
		for rest := []rune(c[0]); len(rest) > 0; {
			size := rapid.IntRange(0, len(rest)).Draw(t, "size")
			r.add(string(rest[:size]))
			rest = rest[size:]
		}
		if r.text.String() != c[1] || streamed.String() != c[1] {
			t.Fatalf("got %q, streamed %q, want %q", &r.text, &streamed, c[1])
		}
	})
}
