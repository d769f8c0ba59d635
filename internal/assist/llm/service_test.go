package llm

import (
	"errors"
	"strings"
	"testing"
)

// The tests here name hosts that are not ours, so they only validate and never call.

func resolve(t *testing.T, o Options) *service {
	t.Helper()
	model, err := newBackend(o)
	if err != nil {
		t.Fatalf("%+v: %v", o, err)
	}
	return model.(*service)
}

func TestEndpoints(t *testing.T) {
	for _, c := range []struct{ provider, base, want string }{
		{"anthropic", "", "https://api.anthropic.com/v1/messages"},
		{"anthropic", "https://h.test/v1/", "https://h.test/v1/messages"},
		{"anthropic", "https://h.test/v1/messages", "https://h.test/v1/messages"},
		{"anthropic", "https://h.test/anthropic", "https://h.test/anthropic/v1/messages"},
		{"openai", "", "https://api.openai.com/v1/chat/completions"},
		{"openai", " http://LocalHost:8080/ ", "http://localhost:8080/v1/chat/completions"},
		{"openai", "http://[::1]:8080/v1", "http://[::1]:8080/v1/chat/completions"},
		{"openai", "https://h.test/v1/chat/completions", "https://h.test/v1/chat/completions"},
		{"openai", "https://h.test/v1beta/openai?v=2", "https://h.test/v1beta/openai/chat/completions?v=2"},
		{"ollama", "", "http://127.0.0.1:11434/api/chat"},
		{"ollama", "https://h.test/v1", "https://h.test/api/chat"},
		{"ollama", "https://h.test/ollama/api/", "https://h.test/ollama/api/chat"},
	} {
		s := resolve(t, Options{Provider: c.provider, Model: "m", BaseURL: c.base, APIKey: testKey})
		if got := s.endpoint.String(); got != c.want {
			t.Errorf("%s at %q: got %s, want %s", c.provider, c.base, got, c.want)
		}
	}
}

func TestTokenLimits(t *testing.T) {
	for _, c := range []struct {
		base           string
		context, limit int
		newerField     bool
	}{
		{"", 0, 8192, true},
		{"https://api.openai.com/v1", 200_000, 8192, true},
		{"https://mine.openai.azure.com/openai/v1", 0, 2048, true},
		{"http://localhost:8080", 4096, 1024, false},
	} {
		s := resolve(t, Options{Provider: "openai", Model: "m", APIKey: testKey, BaseURL: c.base, ContextTokens: c.context})
		if s.MaxTokens != c.limit || s.completionTokens != c.newerField {
			t.Errorf("%+v: got %d, %v", c, s.MaxTokens, s.completionTokens)
		}
	}
}

func TestCheckNamesTheSetting(t *testing.T) {
	at := func(base, key string) Options {
		return Options{Provider: "openai", Model: "m", BaseURL: base, APIKey: key}
	}
	for _, c := range []struct {
		o    Options
		want string
	}{
		{Options{}, "set ai.provider"},
		{Options{Provider: "gpt"}, `unknown provider "gpt"; set ai.provider`},
		{Options{Provider: "openai", APIKey: testKey}, "set ai.model"},
		{Options{Provider: "ollama"}, "set ai.model"},
		{Options{Provider: "anthropic"}, "set ai.apiKey"},
		{at("", " "), "set ai.apiKey"},
		{at("https://API.openai.com/v1", ""), "set ai.apiKey"},
		{at("", testKey+"\nmore"), "ai.apiKey holds"},
		{at("localhost:8080", ""), "ai.baseUrl must be"},
		{at("ftp://h.test", ""), "ai.baseUrl must be"},
		{at("http://[::1/"+testKey, ""), "ai.baseUrl must be"},
		{at("https://me:"+testKey+"@h.test", ""), "ai.baseUrl must not hold"},
		{at("http://h.test", testKey), "plain HTTP"},
		{at("http://localhost.h.test", testKey), "plain HTTP"},
		{at("http://192.0.2.1", testKey), "plain HTTP"},
	} {
		err := Check(c.o)
		if !errors.Is(err, ErrNotConfigured) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), testKey) {
			t.Errorf("%+v: got %v, want %q", c.o, err, c.want)
		}
	}
	for _, o := range []Options{at("http://h.test", ""), at("http://127.0.0.1:1", testKey+"\n"), {Provider: "anthropic", APIKey: testKey}} {
		if err := Check(o); err != nil {
			t.Errorf("%+v: %v", o, err)
		}
	}
}

func TestCompleteValidatesFirst(t *testing.T) {
	server, o := serve(t, "openai")
	o.Model = ""
	if _, err := Complete(t.Context(), o, question, nil); !errors.Is(err, ErrNotConfigured) {
		t.Errorf("got %v", err)
	}
	wantRequests(t, server, 0)
}
