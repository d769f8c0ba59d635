package browser

import (
	"fmt"
	"net"
	"net/url"
	"strings"
)

// blank is the origin of an empty tab.
const blank = "about:blank"

// Address completes what a person would type in an address bar, and refuses what is no web page.
// It makes example.com https, but a local name, an IP address or a host with a port http.
func Address(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if typed == blank {
		return typed, nil
	}
	whole := typed
	hasScheme := strings.Contains(typed, "://")
	if !hasScheme {
		whole = "http://" + typed
	}
	u, err := url.Parse(whole)
	// With http:// put before it, mailto:a@b would read as a user, a password and a host.
	if err != nil || !isHTTP(u) || u.Hostname() == "" || !hasScheme && u.User != nil {
		return "", fmt.Errorf("%.100q is not an http or https address", typed)
	}
	isLocal := strings.HasSuffix("."+u.Hostname(), ".localhost") || net.ParseIP(u.Hostname()) != nil
	if !hasScheme && u.Port() == "" && !isLocal {
		u.Scheme = "https"
	}
	// The browser gets the address as it was parsed here, so that it cannot read another host out of it.
	return u.String(), nil
}

func isHTTP(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// originOf returns the scheme, the host and any port but the default. It returns "" for what is no
// web page, such as a file or the browser's settings.
func originOf(address string) string {
	if address == blank {
		return blank
	}
	// The path is left out, because browsers accept paths that url.Parse refuses.
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(address, "blob:"), "://")
	u, err := url.Parse(scheme + "://" + rest[:strings.IndexAny(rest+"/", "/?#")])
	if err != nil || !isHTTP(u) {
		return ""
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}
