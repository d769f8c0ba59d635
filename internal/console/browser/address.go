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
func Address(typed string) (string, error) {
	if typed = strings.TrimSpace(typed); typed == blank {
		return typed, nil
	}
	whole := typed
	if !strings.Contains(typed, "://") {
		whole = "http://" + typed
	}
	u, err := url.Parse(whole)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || whole != typed && u.User != nil {
		return "", fmt.Errorf("%.100q is not an http or https address", typed)
	}
	if host := u.Hostname(); whole != typed && u.Port() == "" && !strings.HasSuffix("."+host, ".localhost") && net.ParseIP(host) == nil {
		u.Scheme = "https"
	}
	return u.String(), nil // as parsed here, so that the browser cannot read another host out of it
}

// originOf is "" for what is no web page, such as a file or the browser's settings.
func originOf(address string) string {
	if address == blank {
		return blank
	}
	// Only up to the path, which a browser takes more liberties with than url.Parse.
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(address, "blob:"), "://")
	u, err := url.Parse(scheme + "://" + rest[:strings.IndexAny(rest+"/", "/?#")])
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
}
