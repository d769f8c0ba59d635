package llm

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"go.uber.org/goleak"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
)

const (
	prose   = "The build stopped: the “widget” table 表 is missing. Create it, then build again. ✅"
	testKey = "sk-test-0123456789"
	// testTimeout only bounds a test that is failing.
	testTimeout = 30 * time.Second
)

var question = Request{System: "Be brief.", User: "Why did `make` fail?"}

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "llm-home-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Setenv("HOME", home)
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		os.RemoveAll(home)
		os.Exit(code)
	}))
}

// eachProvider runs test for each HTTP provider, with options that point at a new server.
func eachProvider(t *testing.T, test func(*testing.T, *llmtest.Server, Options)) {
	t.Helper()
	for _, provider := range []string{"anthropic", "openai", "ollama"} {
		t.Run(provider, func(t *testing.T) {
			server, o := serve(t, provider, llmtest.Reply{Text: prose})
			test(t, server, o)
		})
	}
}

func serve(t *testing.T, provider string, script ...llmtest.Reply) (*llmtest.Server, Options) {
	t.Helper()
	server := llmtest.New(t, script...)
	return server, Options{Provider: provider, Model: "m", BaseURL: server.URL, APIKey: testKey, Timeout: testTimeout}
}

// wantReply asks the question, and checks both the result and the streamed pieces.
func wantReply(t *testing.T, o Options, want string) {
	t.Helper()
	var streamed strings.Builder
	got, err := Complete(t.Context(), o, question, func(piece string) {
		if piece == "" || !utf8.ValidString(piece) {
			t.Errorf("bad piece %q", piece)
		}
		streamed.WriteString(piece)
	})
	if err != nil || got != want || streamed.String() != want {
		t.Fatalf("got %.200q, streamed %.200q, error %v; want %.200q", got, &streamed, err, want)
	}
}

// wantFailure asks the question, and expects an error that holds each of parts.
func wantFailure(t *testing.T, o Options, parts ...string) {
	t.Helper()
	got, err := Complete(t.Context(), o, question, nil)
	if err == nil || got != "" {
		t.Fatalf("got %.200q, error %v; want only an error", got, err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}

func wantRequests(t *testing.T, server *llmtest.Server, want int) {
	t.Helper()
	if got := len(server.Requests()); got != want {
		t.Errorf("the server got %d requests, want %d", got, want)
	}
}

// cancelAtFirstText expects that cancelling in mid-reply gives exactly ctx.Err().
func cancelAtFirstText(t *testing.T, o Options) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, err := Complete(ctx, o, question, func(string) { cancel() })
	if got != "" || err != context.Canceled { //nolint:errorlint // it must not be wrapped
		t.Fatalf("got %q, error %v; want context.Canceled", got, err)
	}
}

func await(t *testing.T, done <-chan struct{}, what string) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(testTimeout):
		t.Fatalf("gave up waiting for %s", what)
	}
}
