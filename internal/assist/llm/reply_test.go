package llm

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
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
		{"It could be `rm`.\n</think>\n\nanswer </think>", "answer </think>"},
		{"So it is.</think>answer", "answer"},
		{"KeyError: '</think>' means that </think> is missing.", "KeyError: '</think>' means that </think> is missing."},
		{"</think>answer", "answer"},
		{"The tag `</think>` ends it, as \"</think>\" does.", "The tag `</think>` ends it, as \"</think>\" does."},
		{"It printed:\n```\n</think>\n```\nand </thi", "It printed:\n```\n</think>\n```\nand </thi"},
	}
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom(cases).Draw(t, "case")
		var streamed strings.Builder
		r := &reply{expectsUntagged: rapid.Bool().Draw(t, "expected"), onText: func(piece string) { streamed.WriteString(piece) }}
		for rest := []rune(c[0]); len(rest) > 0; {
			size := rapid.IntRange(0, len(rest)).Draw(t, "size")
			r.add(string(rest[:size]))
			rest = rest[size:]
		}
		r.finish()
		isSurprise := r.wasUntagged && !r.expectsUntagged
		if r.text.String() != c[1] || streamed.String() != c[1] && !isSurprise {
			t.Fatalf("got %q, streamed %q, want %q", &r.text, &streamed, c[1])
		}
	})
}

func TestThinkingWithNoOpeningTagIsStreamedOnlyOnce(t *testing.T) {
	thinks := llmtest.Reply{Text: "Perhaps this, perhaps that.\n</think>\n\n" + prose}
	_, o := serve(t, "openai", thinks, thinks, llmtest.Reply{Text: prose})
	o.NotesDir = t.TempDir()
	if got, err := Complete(t.Context(), o, question, nil); got != prose {
		t.Fatalf("got %q, %v", got, err)
	}
	wantReply(t, o, prose)
	wantReply(t, o, prose) // The model has stopped thinking, and its reply is not lost.
	if habitOf(o).isNoted() {
		t.Error("its later replies would not stream")
	}
}
