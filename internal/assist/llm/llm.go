// Package llm asks a language model one question and streams its answer.
//
// It takes its provider, key and URL from the caller only, never from the
// environment. docs/ai-providers.md describes the behaviour that users see.
//
// Start at [Complete]. A provider is the claude program (claude.go), an editor (lent.go) or an HTTP API (service.go),
// for which a dialect holds what differs. langchaingo writes the body of an HTTP request, and passes on the text of
// the reply. In between, exchange.go sends the request, stream.go reads and judges the reply, and relay.go hands
// its text to langchaingo.
package llm

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Options chooses a model and limits one call to it.
type Options struct {
	// Provider is "anthropic", "openai", "ollama" or "claude-cli". With Lent, it only names the model in errors.
	Provider string
	// Lent, if set, is asked in place of a provider.
	Lent Lent
	// Model is a model id. Anthropic and claude-cli also take "haiku" (their
	// default), "sonnet" and "opus"; the other providers have no default.
	Model string
	// BaseURL replaces the provider's own address when it is not empty.
	BaseURL string
	// APIKey is required by the hosted APIs only.
	APIKey string
	// Timeout limits the whole call, retries included. Zero means no limit.
	Timeout time.Duration
	// MaxTokens limits the reply. Zero means the provider's default.
	MaxTokens int
	// ContextTokens is the size of the model's window, or zero when unknown.
	// The default MaxTokens is at most a quarter of it.
	ContextTokens int
	// SetsWindow gives Ollama ContextTokens as num_ctx. One that differs from its own makes it load the model again.
	SetsWindow bool
	// Temperature and TopP are sent only when set.
	Temperature, TopP *float64
	// NotesDir, if set, is where a model's habits are noted for later calls.
	NotesDir string
}

// Request is one question. Terminal text belongs in User: claude-cli takes
// System as an argument, which other users of the machine can read.
type Request struct {
	System, User string
}

// ErrNotConfigured is wrapped by every error that is found in the settings
// before a model is asked. The message names the setting to change.
var ErrNotConfigured = errors.New("AI is not configured")

// backend is a validated way to reach a model.
type backend interface {
	// ask adds the model's text to out, and fails unless the model finished.
	ask(ctx context.Context, r Request, out *reply) error
}

// Complete returns the model's whole reply, or an error when the reply is cut,
// refused or empty. When ctx ends first, the error is ctx.Err() itself.
//
// onText, which may be nil, gets the reply as it arrives, in pieces of valid
// UTF-8 that concatenate to the result. It is called one piece at a time,
// possibly from another goroutine, and never after Complete returns. The first
// time that a model thinks with no opening tag, the pieces start with that thinking.
func Complete(ctx context.Context, o Options, r Request, onText func(string)) (string, error) {
	model, err := newBackend(o)
	if err != nil {
		return "", err
	}
	limited := ctx
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, o.Timeout)
		defer cancel()
	}
	habit := habitOf(o)
	out := &reply{expectsUntagged: habit.isNoted(), onText: func(piece string) {
		if onText != nil && limited.Err() == nil {
			onText(piece)
		}
	}}

	err = model.ask(limited, r, out)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("%s: no complete reply within %v; raise ai.timeoutMs", o.Provider, o.Timeout)
	case err != nil:
		return "", fmt.Errorf("%s: %w", o.Provider, err)
	}
	out.finish()
	habit.note(out.wasUntagged)
	if out.text.Len() == 0 {
		return "", fmt.Errorf("%s: the model's reply is empty; try again, or choose another model", o.Provider)
	}
	return out.text.String(), nil
}

// Check validates o as Complete does, without opening a connection or
// starting a process. Any error wraps ErrNotConfigured.
func Check(o Options) error {
	_, err := newBackend(o)
	return err
}

func newBackend(o Options) (backend, error) {
	const choices = "set ai.provider to anthropic, openai, ollama or claude-cli"
	if o.Lent != nil {
		return o.Lent, nil
	}
	switch o.Provider {
	case "anthropic":
		return newService(anthropicAPI{}, o)
	case "openai":
		return newService(openaiAPI{}, o)
	case "ollama":
		return newService(ollamaAPI{}, o)
	case "claude-cli":
		return newClaudeCLI(o)
	case "":
		return nil, notConfigured(choices)
	}
	return nil, notConfigured("unknown provider %q; "+choices, o.Provider)
}

func notConfigured(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNotConfigured, fmt.Sprintf(format, args...))
}
