package llm

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
)

func TestPassingFailuresAreRetried(t *testing.T) {
	for _, status := range []int{408, 429, 500, 503, 529} {
		t.Run(strconv.Itoa(status), func(t *testing.T) {
			eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
				server.Script(llmtest.Reply{Status: status}, llmtest.Reply{Status: status}, llmtest.Reply{Text: prose})
				wantReply(t, o, prose)
				wantRequests(t, server, 3)
			})
		})
	}
}

func TestFailuresBeforeAnyTextAreRetried(t *testing.T) {
	for name, first := range map[string]llmtest.Reply{
		"overloaded":       {Error: "Overloaded"},
		"lost in thinking": {Text: "<think>let me see about that</think>", Drop: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, o := serve(t, "anthropic", first, llmtest.Reply{Text: prose})
			wantReply(t, o, prose)
			wantRequests(t, server, 2)
		})
	}
}

func TestStatusErrors(t *testing.T) {
	cases := map[string]struct {
		reply    llmtest.Reply
		requests int
		want     string
	}{
		"401":                 {llmtest.Reply{Status: 401}, 1, "HTTP 401: scripted failure; check ai.apiKey"},
		"404":                 {llmtest.Reply{Status: 404}, 1, "HTTP 404: scripted failure; check ai.model and ai.baseUrl"},
		"sampling":            {llmtest.Reply{Status: 400, Body: `{"detail":"no temperature here."}`}, 1, "here; unset ai.temperature"},
		"long prompt":         {llmtest.Reply{Status: 400, Body: "exceeds the context size"}, 1, "size; set ai.contextTokens"},
		"lasting 503":         {llmtest.Reply{Status: 503, Body: " "}, 3, "HTTP 503; try again later"},
		"proxy's page":        {llmtest.Reply{Status: 502, Body: "<html>Bad</html>"}, 3, "HTTP 502; try again later"},
		"quota":               {llmtest.Reply{Status: 429, Body: `{"error":{"code":"insufficient_quota","message":"Pay"}}`}, 1, "Pay; check the account's credit"},
		"a router's provider": {llmtest.Reply{Status: 400, Body: `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"No such tool\"}}"}}}`}, 1, "Provider returned error: No such tool"},
		"spend limit":         {llmtest.Reply{Status: 429, Body: `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`}, 1, "spend limit"},
		"told not to":         {llmtest.Reply{Status: 500, Header: http.Header{"X-Should-Retry": {"false"}}}, 1, "HTTP 500"},
		"too long away":       {llmtest.Reply{Status: 429, Header: http.Header{"Retry-After": {"60"}}}, 1, "try again later (in 1m0s)"},
		"key echoed":          {llmtest.Reply{Status: 401, Body: "bad key " + testKey + "\n\x1b[2J"}, 1, "HTTP 401: bad key [key] [2J; check"},
		"long message":        {llmtest.Reply{Status: 400, Body: strings.Repeat("é", 295) + testKey + "tail"}, 1, "é[key]…"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
				server.Script(c.reply)
				wantFailure(t, o, c.want)
				wantRequests(t, server, c.requests)
			})
		})
	}
}

func TestAShortKeyIsMaskedOnlyAsAWord(t *testing.T) {
	_, o := serve(t, "openai", llmtest.Reply{Text: prose, Error: "unknown token 'k'"})
	o.APIKey = "k"
	wantFailure(t, o, "unknown token '[key]'")
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	eachProvider(t, func(t *testing.T, server *llmtest.Server, o Options) {
		elsewhere := llmtest.New(t, llmtest.Reply{Text: prose})
		server.Script(llmtest.Reply{Status: 307, Header: http.Header{"Location": {elsewhere.URL + "/api/chat"}}})
		wantFailure(t, o, "HTTP 307", "ai.baseUrl")
		wantRequests(t, elsewhere, 0)
	})
}

// countingServer is not started. It hangs up on each request, and counts connections.
func countingServer(t *testing.T) (*httptest.Server, *atomic.Int32) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	t.Cleanup(server.Close)
	return server, &connections
}

func TestConnectionErrorsAreRetried(t *testing.T) {
	t.Parallel()
	server, connections := countingServer(t)
	server.Start()
	wantFailure(t, Options{Provider: "ollama", Model: "m", BaseURL: server.URL}, "cannot reach "+server.Listener.Addr().String(), "ai.baseUrl")
	if got := connections.Load(); got != 3 {
		t.Errorf("%d connections, want 3", got)
	}
}

func TestAnUnknownCertificateIsFinal(t *testing.T) {
	server, connections := countingServer(t)
	server.StartTLS()
	wantFailure(t, Options{Provider: "openai", Model: "m", BaseURL: server.URL, APIKey: testKey}, "certificate")
	if got := connections.Load(); got != 1 {
		t.Errorf("%d connections, want 1", got)
	}
}

func TestPauses(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		header             http.Header
		limit, least, most time.Duration
	}{
		"backoff":           {nil, time.Hour, 1125 * ms, 1500 * ms},
		"nonsense":          {http.Header{"Retry-After": {"NaN"}}, time.Hour, 1125 * ms, 1500 * ms},
		"seconds":           {http.Header{"Retry-After": {"3"}}, time.Hour, 6000 * ms, 6000 * ms},
		"milliseconds":      {http.Header{"Retry-After": {"3"}, "Retry-After-Ms": {"20"}}, time.Hour, 40 * ms, 40 * ms},
		"date":              {http.Header{"Retry-After": {"Sat, 01 Jan 2000 00:00:04 GMT"}}, time.Hour, 4000 * ms, 4000 * ms},
		"huge":              {http.Header{"Retry-After": {"1e300"}}, time.Hour, 0, 0},
		"past the deadline": {http.Header{"Retry-After": {"3"}}, time.Second, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), c.limit)
				defer cancel()
				start := time.Now()
				err := withRetries(ctx, &reply{}, func() error { return &transientError{error: errCut, header: c.header} })
				if took := time.Since(start); !errors.Is(err, errCut) || took < c.least || took > c.most {
					t.Errorf("took %v, error %v", took, err)
				}
			})
		})
	}
}

func TestCancellationEndsAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, cancel)
		start := time.Now()
		err := withRetries(ctx, &reply{}, func() error { return &transientError{error: errCut} })
		if took := time.Since(start); !errors.Is(err, context.Canceled) || took != time.Millisecond {
			t.Errorf("took %v, error %v", took, err)
		}
	})
}
