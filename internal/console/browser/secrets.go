package browser

import (
	"context"
	"net/url"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/privacy/redact"
)

// secrets tells the process's set of the cookies and auth headers that are met, since a page may show or log them.
type secrets struct{ known *privacy.Secrets }

func (s secrets) learn(values ...string) { s.known.AddSeen(values...) }

func (s secrets) learnCookie(name, value string) {
	if value == "" {
		return
	}
	s.learn(name + "=" + value)
	// A setting such as theme=default, or a page's address, is only masked whole, or it would go from every text.
	const longestWord = 9
	decoded, _ := url.QueryUnescape(value) // "" is not learnt
	isWord := len(value) <= longestWord && !strings.ContainsFunc(value, func(r rune) bool { return r < 'a' || r > 'z' }) && !redact.SecretName(name)
	isAddress := originOf(decoded) != "" && !strings.ContainsAny(decoded, "=@")
	if !isWord && !isAddress {
		s.learn(value, decoded, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(value))
	}
}

func (s secrets) learnHeaders(headers network.Headers) {
	for name, content := range headers {
		text, _ := content.(string)
		switch name = strings.ToLower(name); {
		case name == "cookie" || name == "set-cookie":
			separator := map[string]string{"cookie": ";", "set-cookie": "\n"}[name]
			for cookie := range strings.SplitSeq(text, separator) {
				pair, _, _ := strings.Cut(cookie, ";")
				name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
				s.learnCookie(name, value)
			}
		case strings.HasSuffix(name, "authorization"):
			s.learn(text[strings.IndexByte(text, ' ')+1:])
		case redact.SecretName(strings.ReplaceAll(name, "-", "_")) && !strings.HasPrefix(name, "access-control-"):
			s.learn(text)
		}
	}
}

// cookies lists the page's, and learns those that a script has set and no request has shown yet.
func (t *tab) cookies(ctx context.Context) ([]*network.Cookie, error) {
	found, err := cdp.Call(ctx, t.session(), network.GetCookies, network.GetCookiesParams{})
	for _, cookie := range found.Cookies {
		t.browser.secrets.learnCookie(cookie.Name, cookie.Value)
	}
	return found.Cookies, err
}
