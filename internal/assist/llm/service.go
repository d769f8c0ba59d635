package llm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// Thinking counts toward the limit, so hosted models get room for it. Other
// servers may refuse a limit that does not fit their window beside the prompt.
const (
	hostedMaxTokens = 8192
	otherMaxTokens  = 2048
)

// dialect is all that differs between the HTTP providers.
type dialect interface {
	// defaultURL returns the provider's own base URL.
	defaultURL() string
	// chatPath returns the chat endpoint under a base path with no trailing slash.
	chatPath(base string) string
	// modelID returns the id for a configured name, or "" if there is none.
	modelID(name string) string
	// client returns langchaingo's client, which sends its requests through httpClient.
	client(model string, httpClient *http.Client) (llms.Model, error)
	// prepare adds the key, limits and sampling to langchaingo's request.
	prepare(s *service, header http.Header, body map[string]any)
	// decode reads one line of the server's stream.
	decode(line []byte) (event, error)
	// framing says how to write text in the form that langchaingo reads.
	framing() framing
}

// service is a model behind an HTTP API, with every default filled in.
type service struct {
	Options
	dialect  dialect
	endpoint *url.URL
	// completionTokens picks OpenAI's newer name for the token limit.
	completionTokens bool
}

func newService(d dialect, o Options) (backend, error) {
	endpoint, err := parseBaseURL(cmp.Or(strings.TrimSpace(o.BaseURL), d.defaultURL()))
	if err != nil {
		return nil, err
	}
	endpoint.Path = d.chatPath(strings.TrimRight(endpoint.Path, "/"))
	endpoint.RawPath = ""
	host := endpoint.Hostname()
	hosted := host == anthropicHost || host == openaiHost

	o.Model = d.modelID(strings.TrimSpace(o.Model))
	o.APIKey = strings.TrimSpace(o.APIKey)
	switch {
	case o.Model == "":
		return nil, notConfigured("%s has no default model; set ai.model", o.Provider)
	case o.APIKey == "" && hosted:
		return nil, notConfigured("%s needs a key; set ai.apiKey", host)
	case strings.ContainsFunc(o.APIKey, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, notConfigured("ai.apiKey holds a character that no key has")
	case o.APIKey != "" && endpoint.Scheme == "http" && !isLoopback(host):
		return nil, notConfigured("a key is not sent to %s over plain HTTP; "+
			"use https in ai.baseUrl, or unset ai.apiKey", host)
	}
	if o.MaxTokens <= 0 {
		o.MaxTokens = defaultMaxTokens(hosted || o.Provider == "anthropic", o.ContextTokens)
	}
	return &service{Options: o, dialect: d, endpoint: endpoint, completionTokens: wantsCompletionTokens(host)}, nil
}

// parseBaseURL never repeats its argument in an error, as a URL can hold a secret.
func parseBaseURL(raw string) (*url.URL, error) {
	base, err := url.Parse(raw)
	if err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Hostname() == "" {
		return nil, notConfigured("ai.baseUrl must be an http or https URL, such as http://localhost:8080")
	}
	if base.User != nil {
		return nil, notConfigured("ai.baseUrl must not hold a user or password; use ai.apiKey")
	}
	base.Host = strings.ToLower(base.Host)
	return base, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}

func defaultMaxTokens(hosted bool, contextTokens int) int {
	limit := otherMaxTokens
	if hosted {
		limit = hostedMaxTokens
	}
	if contextTokens > 0 {
		return max(1, min(limit, contextTokens/4))
	}
	return limit
}

func (s *service) ask(ctx context.Context, r Request, out *reply) error {
	return withRetries(ctx, out, func() error {
		err := s.attempt(ctx, r, out)
		if errors.Is(err, errWantsCompletionTokens) {
			s.completionTokens = true
			return s.attempt(ctx, r, out)
		}
		return err
	})
}

// attempt makes one request through langchaingo.
func (s *service) attempt(ctx context.Context, r Request, out *reply) error {
	call := &exchange{service: s}
	client, err := s.dialect.client(s.Model, &http.Client{Transport: call})
	if err != nil {
		return err
	}
	var messages []llms.MessageContent
	if r.System != "" {
		messages = append(messages, llms.TextParts(llms.ChatMessageTypeSystem, r.System))
	}
	messages = append(messages, llms.TextParts(llms.ChatMessageTypeHuman, r.User))

	// The callback never fails: langchaingo would return with its reader still running.
	collect := func(_ context.Context, piece []byte) error {
		out.add(string(piece))
		return nil
	}
	_, err = client.GenerateContent(ctx, messages, llms.WithStreamingFunc(collect))
	// langchaingo loses some failures and rewords others, so ours come first.
	return cmp.Or(call.outcome(), err)
}

// setSampling leaves in fields only the sampling that the user chose.
// langchaingo sends a temperature of 0 unasked, which some models refuse.
func (s *service) setSampling(fields map[string]any) {
	for name, value := range map[string]*float64{"temperature": s.Temperature, "top_p": s.TopP} {
		delete(fields, name)
		if value != nil {
			fields[name] = *value
		}
	}
}

func (s *service) setBearer(header http.Header) {
	if s.APIKey != "" {
		header.Set("Authorization", "Bearer "+s.APIKey)
	}
}
