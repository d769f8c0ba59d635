package llm

import (
	"bytes"
	"io"
	"log"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
)

func TestTextArrivesBeforeTheReplyEnds(t *testing.T) {
	eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
		gate := llmtest.NewGate()
		server.Script(llmtest.Reply{Text: prose, Gate: gate})
		if got, err := Complete(t.Context(), o, question, func(string) { gate.Open() }); got != prose || err != nil {
			t.Fatalf("got %q, error %v", got, err)
		}
	})
}

func TestThinkingIsNotText(t *testing.T) {
	eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
		server.Script(llmtest.Reply{Thinking: "hmm", Text: "<think>let me see about that</think>\n\n" + prose})
		wantReply(t, o, prose)
	})
}

func TestAnIncompleteReplyIsAnErrorAndIsNotRetried(t *testing.T) {
	cases := map[string]struct {
		reply llmtest.Reply
		want  string
	}{
		"ends early":    {llmtest.Reply{Text: prose, Cut: true}, "cut off before its end"},
		"dropped":       {llmtest.Reply{Text: prose, Drop: true}, "cut off before its end"},
		"error event":   {llmtest.Reply{Text: prose, Error: "GPU fell over"}, "the reply failed: GPU fell over"},
		"length":        {llmtest.Reply{Text: prose, Stop: "length"}, "ai.maxTokens"},
		"max tokens":    {llmtest.Reply{Thinking: "hmm", Stop: "max_tokens"}, "ai.maxTokens"},
		"window":        {llmtest.Reply{Text: prose, Stop: "model_context_window_exceeded"}, "ai.contextTokens"},
		"refusal":       {llmtest.Reply{Text: prose, Stop: "refusal"}, "refused"},
		"filtered":      {llmtest.Reply{Text: prose, Stop: "content_filter"}, "refused"},
		"tool call":     {llmtest.Reply{Text: prose, Stop: "tool_use"}, "(tool_use)"},
		"empty":         {llmtest.Reply{}, "empty"},
		"blank":         {llmtest.Reply{Text: " \n"}, "empty"},
		"only thinking": {llmtest.Reply{Text: "<think>hmm"}, "empty"},
		"web page":      {llmtest.Reply{Status: 200, Body: "<html>\nSign in\n</html>"}, "not a model's stream; check ai.provider and ai.baseUrl"},
		"no body":       {llmtest.Reply{Status: 200}, "not a model's stream"},
		"error in 200":  {llmtest.Reply{Status: 200, Body: `{"error":"no such route"}`}, "no such route"},
		"endless line":  {llmtest.Reply{Status: 200, Body: strings.Repeat("x", maxLineBytes+1)}, "too large"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
				server.Script(c.reply)
				wantFailure(t, o, o.Provider+": ", c.want)
				wantRequests(t, server, 1)
			})
		})
	}
}

func TestCancellationEndsTheRequest(t *testing.T) {
	eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
		server.Script(llmtest.Reply{Text: prose, Gate: llmtest.NewGate()})
		cancelAtFirstText(t, o)
		await(t, server.Abandoned(), "the request to end")
	})
}

func TestTimeoutNamesItsSetting(t *testing.T) {
	eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
		server.Script(llmtest.Reply{Text: prose, Gate: llmtest.NewGate()})
		o.Timeout = 50 * time.Millisecond
		wantFailure(t, o, "within 50ms", "ai.timeoutMs")
	})
}

// rawReply frames text as a whole stream in which each piece is one line.
func rawReply(provider string, pieces ...string) llmtest.Reply {
	line, end := `{"message":{"content":"TEXT"}}`, `{"done":true}`
	switch provider {
	case "openai":
		line, end = `data: {"choices":[{"delta":{"content":"TEXT"}}]}`, `data: {"choices":[{"finish_reason":"stop"}]}`
	case "anthropic":
		line = `data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"TEXT"}}`
		end = `data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}` + "\n" + `data: {"type":"message_stop"}`
	}
	var body strings.Builder
	for _, piece := range pieces {
		body.WriteString(strings.Replace(line, "TEXT", piece, 1) + "\r\n\r\n")
	}
	return llmtest.Reply{Status: 200, Body: body.String() + end}
}

func TestAwkwardPieces(t *testing.T) {
	eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
		long := strings.Repeat("<表", 30_000)
		server.Script(rawReply(o.Provider, long))
		wantReply(t, o, long)

		server.Script(rawReply(o.Provider, "a\xe8", `b\ud83d`, "100%s"))
		wantReply(t, o, "a\uFFFDb\uFFFD100%s")

		server.Script(rawReply(o.Provider, long, long, long))
		wantFailure(t, o, "too large")

		server.Script(rawReply(o.Provider, "make ", `"broken`, "install"))
		wantFailure(t, o, "unreadable event")
	})
}

func TestAnthropicAdditionsAreSkippedQuietly(t *testing.T) {
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	_, o := serve(t, "anthropic", llmtest.Reply{Status: 200, Body: `: comment
data: {"type":"news","delta":7}
data:{"type":"content_block_start","index":0,"content_block":{"type":"hologram"}}
data: {"type":"content_block_stop","index":-1}
data: {"type":"content_block_start","index":1,"content_block":{"type":"text","text":"one "}}
data: {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"two"}}
data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}
data: {"type":"message_stop"}
data: [DONE]
`})
	wantReply(t, o, "one two")
	if logged.Len() > 0 {
		t.Errorf("logged %q", &logged)
	}
}

func TestOpenAIVariants(t *testing.T) {
	const start = `data: {"choices":[]}
data: {"error":null,"choices":[{"delta":{"content":null,"reasoning":"hmm","tool_calls":[null]}}]}
data: {"choices":[{"delta":{"content":[{"type":"thinking","text":"hmm"},{"type":"text","text":"one "}]}}]}
`
	server, o := serve(t, "openai", llmtest.Reply{Status: 200, Body: start + `data: {"choices":[{"delta":{"content":"two"},"finish_reason":"stop"}]}`})
	wantReply(t, o, "one two")

	for ending, want := range map[string]string{
		`data: [DONE]`:            "cut off",
		`data: {"choices":[{"del`: "cut off",
		`data: {"choices":[{"delta":{"refusal":"No"}}]}`: "refused",
		`error: {"code":400,"message":"slot is gone"}`:   "slot is gone",
	} {
		server.Script(llmtest.Reply{Status: 200, Body: start + ending})
		wantFailure(t, o, want)
	}
}

// repeater never ends.
type repeater string

func (r repeater) Read(p []byte) (int, error) { return copy(p, r), nil }

func TestAStreamOfKeepAlivesEnds(t *testing.T) {
	s := newStream(repeater(": "+strings.Repeat("x", 1000)+"\n"), openaiAPI{}.decode, "")
	if text := s.next(); text != "" || s.err == nil || !strings.Contains(s.err.Error(), "too large") {
		t.Errorf("got %q, error %v", text, s.err)
	}
}

func FuzzRelay(f *testing.F) {
	for _, provider := range []string{"anthropic", "openai", "ollama"} {
		f.Add(rawReply(provider, "a", "表\xff").Body)
	}
	f.Add(`data: {"type":"error","error":[{"code":500,"message":"\u001b[2J"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, d := range []dialect{anthropicAPI{}, openaiAPI{}, ollamaAPI{}} {
			s := newStream(strings.NewReader(body), d.decode, testKey)
			relayed, err := io.ReadAll(newRelay(s, d.framing(), nil))
			if err != nil || !s.done || !utf8.Valid(relayed) || !bytes.HasSuffix(relayed, []byte(d.framing().tail)) {
				t.Errorf("%T relayed %q, error %v", d, relayed, err)
			}
			if s.err != nil && strings.ContainsAny(s.err.Error(), "\x1b\r\n") {
				t.Errorf("%T gave the error %q", d, s.err)
			}
		}
	})
}
