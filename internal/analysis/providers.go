package analysis

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/quickfix/rule"
)

// Provider is a plugin's source of fixes, for the commands that it matches.
type Provider struct {
	ID      string
	Matcher rule.Matcher
	Resolve func(ctx context.Context, command record.Command, match rule.Match) ([]record.Fix, error)
}

const (
	maxProviders = 256
	// maxProvided is how many fixes of one answer are taken.
	maxProvided = 20
	// providerGrace is how long a request for fixes waits for a provider. Later ones are pushed.
	providerGrace   = 300 * time.Millisecond
	providerTimeout = 10 * time.Second
)

// Register adds a provider, in place of any with its id.
func (a *Analyzer) Register(provider Provider) error {
	a.Unregister(provider.ID)
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.providers) >= maxProviders {
		return record.Refuse(record.Limit, "%d providers are registered, which is the limit", maxProviders)
	}
	a.providers = append(a.providers, &provider)
	return nil
}

// Unregister removes a provider, if there is one with the id.
func (a *Analyzer) Unregister(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.providers = slices.DeleteFunc(a.providers, func(p *Provider) bool { return p.ID == id })
}

// askProviders asks each provider that has not been asked about a command, all at once.
func (t *Tracker) askProviders(r *result) {
	if r.command.IsPage() {
		return
	}
	t.analyzer.mu.Lock()
	providers := slices.Clone(t.analyzer.providers)
	t.analyzer.mu.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, provider := range providers {
		if slices.Contains(r.asked, provider) {
			continue
		}
		r.asked = append(r.asked, provider)
		grace, answered := context.WithTimeout(context.Background(), timeouts.Limit(providerGrace))
		r.answers = append(r.answers, grace.Done())
		go panics.Recover(func() {
			defer answered()
			t.ask(provider, r)
		})
	}
}

func (t *Tracker) ask(provider *Provider, r *result) {
	match, found := provider.Matcher.Match(r.command)
	if !found {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), providerTimeout)
	defer cancel()
	fixes, err := provider.Resolve(ctx, r.command, match)
	if err != nil {
		slog.Warn("a fix provider failed", "provider", provider.ID, "error", err)
	}
	t.addFixes(r, fixes[:min(len(fixes), maxProvided)])
}
