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

// secrets adds the cookies and authorization headers that pass by to the process's known secrets,
// since a page may show or log them.
type secrets struct{ known *privacy.Secrets }

func (s secrets) learn(values ...string) { s.known.AddSeen(values...) }

func (s secrets) learnCookie(name, value string) {
	if value == "" {
		return
	}
	s.learn(name + "=" + value)
	// A value that is a short word, as in theme=default, or a page's address, is masked only together
	// with its name. Otherwise that word would vanish from every text.
	const maxWordLength = 9
	isLowerCase := !strings.ContainsFunc(value, func(r rune) bool { return r < 'a' || r > 'z' })
	isWord := len(value) <= maxWordLength && isLowerCase && !redact.SecretName(name)
	decoded, _ := url.QueryUnescape(value) // On an error it is "", which is never taken for a secret.
	isAddress := originOf(decoded) != "" && !strings.ContainsAny(decoded, "=@")
	if !isWord && !isAddress {
		s.learn(value, decoded, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(value))
	}
}

func (s secrets) learnHeaders(headers network.Headers) {
	for name, content := range headers {
		text, _ := content.(string)
		name = strings.ToLower(name)
		switch {
		case name == "cookie" || name == "set-cookie":
			separator := map[string]string{"cookie": ";", "set-cookie": "\n"}[name]
			for cookie := range strings.SplitSeq(text, separator) {
				pair, _, _ := strings.Cut(cookie, ";")
				name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
				s.learnCookie(name, value)
			}
		case strings.HasSuffix(name, "authorization"):
			// The secret follows the scheme, such as "Bearer ".
			s.learn(text[strings.IndexByte(text, ' ')+1:])
		case redact.SecretName(strings.ReplaceAll(name, "-", "_")) && !strings.HasPrefix(name, "access-control-"):
			s.learn(text)
		}
	}
}

// cookies lists the page's cookies. It also makes them known secrets, since one that a script has
// set may not have been in any request yet.
func (t *tab) cookies(ctx context.Context) ([]*network.Cookie, error) {
	found, err := cdp.Call(ctx, t.session(), network.GetCookies, network.GetCookiesParams{})
	for _, cookie := range found.Cookies {
		t.browser.secrets.learnCookie(cookie.Name, cookie.Value)
	}
	return found.Cookies, err
}
