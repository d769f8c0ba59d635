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

// askAlways stands in for a setting that was lost, and may have been a strict one.
func (b *Browser) askAlways() {
	for _, permission := range []*Permission{&b.Read, &b.Change, &b.Script, &b.Storage, &b.Cookies, &b.Intercept, &b.OtherTabs} {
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
		suffix, wild := strings.CutPrefix(wanted.Hostname(), "*")
		return (host == suffix || wild && strings.HasSuffix(host, suffix)) &&
			cmp.Or(wanted.Scheme, actual.Scheme) == actual.Scheme && cmp.Or(wanted.Port(), port) == port
	})
}

func parseOrigin(pattern string) (*url.URL, error) {
	if !strings.Contains(pattern, "://") {
		pattern = "//" + pattern
	}
	return url.Parse(pattern)
}

func checkOrigin(text, _ string) (string, error) {
	text = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "/"), ":*")
	u, err := parseOrigin(text)
	if err != nil || u.Hostname() == "" || u.Path != "" || u.User != nil || u.RawQuery != "" ||
		!slices.Contains([]string{"", "http", "https"}, u.Scheme) || strings.Contains(strings.TrimPrefix(u.Hostname(), "*."), "*") {
		return "", errors.New("must be an origin with no path, such as https://example.com, localhost:3000 or *.example.com")
	} else if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		return "", errors.New("must be in ASCII, as the browser spells it: xn--…")
	}
	return text, nil
}

// checkLoopback returns HOST:PORT.
func checkLoopback(text, _ string) (string, error) {
	u, err := parseOrigin(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || u.Port() == "" || u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback() {
		return "", errors.New("must be a loopback address with a port, such as 127.0.0.1:9222")
	}
	return u.Host, nil
}
