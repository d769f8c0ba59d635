package core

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
	maxProvided  = 20
	// providerGrace is how long a request for fixes waits for a provider. Later ones are pushed.
	providerGrace    = 300 * time.Millisecond
	providerPatience = 10 * time.Second
)

// Register adds a provider, in place of any with its id.
func (c *Core) Register(provider Provider) error {
	c.Unregister(provider.ID)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.providers) >= maxProviders {
		return record.Refuse(record.Limit, "%d providers are registered, which is the limit", maxProviders)
	}
	c.providers = append(c.providers, &provider)
	return nil
}

// Unregister removes a provider, if there is one with the id.
func (c *Core) Unregister(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.providers = slices.DeleteFunc(c.providers, func(p *Provider) bool { return p.ID == id })
}

// askProviders asks each provider that has not been asked about a command, all at once.
func (t *Terminal) askProviders(result *result) {
	if result.command.IsPage() {
		return
	}
	t.core.mu.Lock()
	unasked := slices.DeleteFunc(slices.Clone(t.core.providers), func(p *Provider) bool { return slices.Contains(result.asked, p) })
	result.asked = append(result.asked, unasked...)
	t.core.mu.Unlock()
	for _, provider := range unasked {
		match, found := provider.Matcher.Match(result.command)
		if !found {
			continue
		}
		grace, answered := context.WithTimeout(context.Background(), timeouts.Limit(providerGrace))
		t.core.mu.Lock()
		result.awaited = append(result.awaited, grace.Done())
		t.core.mu.Unlock()
		go panics.Recover(func() {
			defer answered()
			ctx, cancel := context.WithTimeout(context.Background(), providerPatience)
			defer cancel()
			fixes, err := provider.Resolve(ctx, result.command, match)
			if err != nil {
				slog.Warn("a fix provider failed", "provider", provider.ID, "error", err)
			}
			t.addFixes(result, fixes[:min(len(fixes), maxProvided)])
		})
	}
}
