//go:build realmodel

package llm

import (
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
)

func TestRealModel(t *testing.T) {
	base := Options{Model: "local", BaseURL: llmtest.Llama(t), Timeout: 3 * time.Minute, ContextTokens: 4096, Temperature: new(0.0)}
	failure := Request{
		System: "You explain failed shell commands in one sentence.",
		User:   "$ python3 app.py\nModuleNotFoundError: No module named 'requests'\n\nWhy did it fail?",
	}
	// llama-server speaks both formats.
	for _, provider := range []string{"openai", "anthropic"} {
		o := base
		o.Provider = provider
		t.Run(provider+" answers", func(t *testing.T) {
			var pieces []string
			got, err := Complete(t.Context(), o, failure, func(piece string) { pieces = append(pieces, piece) })
			t.Logf("%d pieces: %q", len(pieces), got)
			if err != nil || !strings.Contains(got, "requests") || len(pieces) < 2 || strings.Join(pieces, "") != got {
				t.Errorf("got %q in the pieces %q, error %v", got, pieces, err)
			}
		})
		t.Run(provider+" is cancelled", func(t *testing.T) { cancelAtFirstText(t, o) })
		t.Run(provider+" meets the token limit", func(t *testing.T) {
			short := o
			short.MaxTokens = 2
			wantFailure(t, short, "ai.maxTokens")
		})
		t.Run(provider+" refuses a prompt beyond the window", func(t *testing.T) {
			_, err := Complete(t.Context(), o, Request{User: strings.Repeat("word ", 5000)}, nil)
			t.Log(err)
			if err == nil || !strings.Contains(err.Error(), "ai.contextTokens") {
				t.Errorf("got %v", err)
			}
		})
	}
}
