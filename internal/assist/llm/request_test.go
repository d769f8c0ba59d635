package llm

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
)

// parameters returns a request's JSON, less its prompt.
func parameters(t *testing.T, request llmtest.Request) string {
	t.Helper()
	fields := maps.Clone(request.JSON)
	delete(fields, "messages")
	delete(fields, "system")
	encoded, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func TestTheDefaultRequest(t *testing.T) {
	want := map[string]struct{ path, keyHeader, key, parameters string }{
		"anthropic": {"/v1/messages", "X-Api-Key", testKey, `{"max_tokens":8000,"model":"m","stream":true}`},
		"openai":    {"/v1/chat/completions", "Authorization", "Bearer " + testKey, `{"max_tokens":2048,"model":"m","stream":true}`},
		"ollama":    {"/api/chat", "Authorization", "Bearer " + testKey, `{"model":"m","options":{"num_predict":2048},"stream":true,"think":false}`},
	}
	eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
		o.ContextTokens = 32000 // It is only assumed.
		wantReply(t, o, prose)
		got, want := server.Requests()[0], want[o.Provider]
		if got.Path != want.path || got.Header.Get(want.keyHeader) != want.key || parameters(t, got) != want.parameters {
			t.Errorf("sent %s %v %s, want %+v", got.Path, got.Header, parameters(t, got), want)
		}
		if got.System != question.System || got.User != question.User {
			t.Errorf("sent the prompt %q, %q", got.System, got.User)
		}
	})
}

func TestChosenParametersAreSent(t *testing.T) {
	want := map[string]string{
		"anthropic": `{"max_tokens":300,"model":"m","stream":true,"temperature":0,"top_p":0.9}`,
		"openai":    `{"max_tokens":300,"model":"m","stream":true,"temperature":0,"top_p":0.9}`,
		"ollama":    `{"model":"m","options":{"num_ctx":4096,"num_predict":300,"temperature":0,"top_p":0.9},"stream":true,"think":false}`,
	}
	eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
		o.MaxTokens, o.ContextTokens, o.Temperature, o.TopP = 300, 4096, new(0.0), new(0.9)
		o.SetsWindow = true
		wantReply(t, o, prose)
		if got := parameters(t, server.Requests()[0]); got != want[o.Provider] {
			t.Errorf("sent %s, want %s", got, want[o.Provider])
		}
	})
}

func TestAnthropicAliases(t *testing.T) {
	for name, want := range map[string]string{
		"": "claude-haiku-5-5", "haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-6",
		"Opus": "claude-opus-5-6", "claude-haiku-4-5": "claude-haiku-4-5",
	} {
		server, o := serve(t, "anthropic", llmtest.Reply{Text: prose})
		o.Model = name
		wantReply(t, o, prose)
		if got := parameters(t, server.Requests()[0]); got != `{"max_tokens":8192,"model":"`+want+`","stream":true}` {
			t.Errorf("%q sent %s", name, got)
		}
	}
}

func TestTheEnvironmentIsNotRead(t *testing.T) {
	decoy := llmtest.New(t, llmtest.Reply{Text: "wrong server"})
	for _, name := range []string{"OPENAI_BASE_URL", "OPENAI_API_BASE", "ANTHROPIC_BASE_URL", "OLLAMA_HOST"} {
		t.Setenv(name, decoy.URL)
	}
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_MODEL", "OPENAI_ORGANIZATION", "ANTHROPIC_API_KEY"} {
		t.Setenv(name, "from-the-environment")
	}
	eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
		o.APIKey = ""
		wantReply(t, o, prose)
		want := []string{"Accept-Encoding", "Connection", "Content-Length", "Content-Type", "User-Agent"}
		if o.Provider == "anthropic" {
			want = slices.Insert(want, 1, "Anthropic-Version")
		}
		request := server.Requests()[0]
		if got := slices.Sorted(maps.Keys(request.Header)); !slices.Equal(got, want) || request.JSON["model"] != "m" {
			t.Errorf("sent the headers %v and %s", got, request.Body)
		}
		if Check(Options{Provider: o.Provider}) == nil {
			t.Error("the environment stood in for a setting")
		}
	})
	wantRequests(t, decoy, 0)
}

func TestAGatewayCanAskForTheNewerTokenField(t *testing.T) {
	refusal := llmtest.Reply{Status: 400, Body: `{"error":{"message":"Use 'max_completion_tokens' instead."}}`}
	server, o := serve(t, "openai", refusal, llmtest.Reply{Text: prose})
	wantReply(t, o, prose)
	if got := parameters(t, server.Requests()[1]); got != `{"max_completion_tokens":2048,"model":"m","stream":true}` {
		t.Errorf("sent %s", got)
	}

	server, o = serve(t, "openai", refusal)
	wantFailure(t, o, "HTTP 400")
	wantRequests(t, server, 2)
}
