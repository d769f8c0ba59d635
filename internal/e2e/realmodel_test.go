//go:build realmodel

package e2e

import (
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

// TestRealModel fills every window with what tokenizes worst. The server refuses a prompt over 4096 tokens.
func TestRealModel(t *testing.T) {
	testTimeout *= 10
	settings := object{"provider": "openai", "model": "local", "baseUrl": llmtest.Llama(t), "contextTokens": 4096, "timeoutMs": 600000}
	s := newEditor(t, testenv.NewHome(t), object{"ai": settings}).open(nil)
	for _, line := range []string{"seq 1 9000", "head -c 9000 /dev/zero | base64 | tr A 日", "head -c 6000 /dev/urandom | base64", "ls -lR /usr/include"} {
		s.run(line)
	}
	command := s.run("cat notes.txt")
	markdown := call[wire.Explanation](s.editor, wire.AssistExplain, object{"partialResultToken": "t"}).Markdown
	t.Log("explanation:", markdown)
	holds(t, markdown, "notes.txt")
	if pieces := len(seen[object](s.editor, wire.Progress)); pieces < 2 {
		t.Errorf("the reply came in %d pieces", pieces)
	}
	// Whether so small a model keeps to the format is its own matter, but the prompt must fit.
	result := call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": command.ID, "ai": true})
	t.Logf("fixes: %+v", result)
	lacks(t, result.AIError, "HTTP")
}
