package config

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Permission is "deny", "ask" or "allow".
type Permission = string

// The values of a Permission.
const (
	Deny  Permission = "deny"
	Ask   Permission = "ask"
	Allow Permission = "allow"
)

// askAlways turns every "allow" into "ask". It stands in for a setting that could not be read,
// and may have been a strict one.
func (b *Browser) askAlways() {
	permissions := []*Permission{&b.Read, &b.Change, &b.Script, &b.Storage, &b.Cookies, &b.Intercept, &b.OtherTabs}
	for _, permission := range permissions {
		if *permission == Allow {
			*permission = Ask
		}
	}
}

// Allows reports whether an origin, such as "http://localhost:3000", is listed in Origins.
func (b Browser) Allows(origin string) bool { return listsOrigin(b.Origins, origin) }

// IsSensitive reports whether an origin is listed in Sensitive.
func (b Browser) IsSensitive(origin string) bool { return listsOrigin(b.Sensitive, origin) }

func listsOrigin(patterns []string, origin string) bool {
	actual, err := url.Parse(strings.ToLower(origin))
	if err != nil || actual.Hostname() == "" {
		return false
	}
	host := strings.TrimSuffix(actual.Hostname(), ".")
	port := cmp.Or(actual.Port(), map[string]string{"http": "80", "https": "443"}[actual.Scheme])
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		wanted, err := parseOrigin(pattern)
		if err != nil {
			return false
		}
		suffix, isWildcard := strings.CutPrefix(wanted.Hostname(), "*")
		hostMatches := host == suffix || isWildcard && strings.HasSuffix(host, suffix)
		schemeMatches := wanted.Scheme == "" || wanted.Scheme == actual.Scheme
		portMatches := wanted.Port() == "" || wanted.Port() == port
		return hostMatches && schemeMatches && portMatches
	})
}

func parseOrigin(pattern string) (*url.URL, error) {
	if !strings.Contains(pattern, "://") {
		pattern = "//" + pattern
	}
	return url.Parse(pattern)
}

func checkOrigin(text, _ string) (string, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	text = strings.TrimSuffix(strings.TrimSuffix(text, "/"), ":*")
	if u, err := parseOrigin(text); err != nil || !isOriginPattern(u) {
		return "", errors.New(
			"must be an origin with no path, such as https://example.com, localhost:3000 or *.example.com")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return "", errors.New("must be in ASCII, as the browser spells it: xn--…")
	}
	return text, nil
}

// isOriginPattern reports whether a URL has the form [SCHEME://][*.]HOST[:PORT].
func isOriginPattern(u *url.URL) bool {
	isWeb := slices.Contains([]string{"", "http", "https"}, u.Scheme)
	hasMore := u.Path != "" || u.User != nil || u.RawQuery != ""
	hasInnerWildcard := strings.Contains(strings.TrimPrefix(u.Hostname(), "*."), "*")
	return isWeb && u.Hostname() != "" && !hasMore && !hasInnerWildcard
}

// checkLoopback accepts only an address on this machine, and returns it as HOST:PORT.
func checkLoopback(text, _ string) (string, error) {
	u, err := parseOrigin(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || u.Port() == "" || !isLoopback(u.Hostname()) {
		return "", errors.New("must be a loopback address with a port, such as 127.0.0.1:9222")
	}
	return u.Host, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
