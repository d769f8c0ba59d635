package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

// Stub is a response in place of a server's.
type Stub struct {
	Status int
	Body   string
}

// rule blocks or stubs requests. It applies only while the tab shows the origin at which it was made.
type rule struct {
	origin  string
	pattern *regexp.Regexp
	stub    *Stub // nil to block
}

// Intercept answers with a stub the requests whose address holds a pattern, in which * is any text.
// With a nil stub it blocks them.
func (p Page) Intercept(ctx context.Context, pattern string, stub *Stub) error {
	statement := fmt.Sprintf("block %q", pattern)
	if stub != nil {
		statement = fmt.Sprintf("stub %q %q %d", pattern, stub.Body, stub.Status)
	}
	compiled, err := regexp.Compile(strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*"))
	if err != nil {
		return err
	}
	return p.do(ctx, Intercept, statement, func(a action) error {
		p.mu.Lock()
		p.requests.rules = append(p.requests.rules, rule{origin: a.origin, pattern: compiled, stub: stub})
		p.mu.Unlock()
		_, err := cdp.Call(a.ctx, p.session(), fetch.Enable, fetch.EnableParams{})
		return err
	})
}

// ClearIntercepts ends all blocking and stubbing.
func (p Page) ClearIntercepts(ctx context.Context) error {
	return p.do(ctx, Read, "unblock", func(a action) error {
		p.mu.Lock()
		p.requests.rules = nil
		p.mu.Unlock()
		_, err := cdp.Call(a.ctx, p.session(), fetch.Disable, cdp.Empty{})
		return err
	})
}

// resume lets a paused request go on, or applies a rule to it. That fails only for a request that has
// been cancelled meanwhile.
func (t *tab) resume(paused *fetch.EventRequestPaused, r *rule) {
	switch {
	case r == nil:
		params := fetch.ContinueRequestParams{RequestID: paused.RequestID}
		_, _ = cdp.Call(t.ctx, t.session(), fetch.ContinueRequest, params)
	case r.stub == nil:
		params := fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonBlockedByClient}
		_, _ = cdp.Call(t.ctx, t.session(), fetch.FailRequest, params)
	default:
		_, _ = cdp.Call(t.ctx, t.session(), fetch.FulfillRequest, r.response(paused))
	}
}

// response makes a stub's answer. It passes CORS and its preflight, so that another origin's API can
// be stubbed.
func (r *rule) response(paused *fetch.EventRequestPaused) fetch.FulfillRequestParams {
	body := []byte(r.stub.Body)
	contentType := http.DetectContentType(body)
	if json.Valid(body) {
		contentType = "application/json"
	}
	status := r.stub.Status
	method, isPreflight := paused.Request.Headers["Access-Control-Request-Method"].(string)
	if isPreflight {
		status = http.StatusOK
	}
	headers, _ := paused.Request.Headers["Access-Control-Request-Headers"].(string)
	return fetch.FulfillRequestParams{
		RequestID:      paused.RequestID,
		ResponseCode:   int64(status),
		ResponsePhrase: cmp.Or(http.StatusText(status), "Stubbed"),
		Body:           body,
		ResponseHeaders: []*fetch.HeaderEntry{
			{Name: "Content-Type", Value: contentType},
			{Name: "Access-Control-Allow-Origin", Value: r.origin},
			{Name: "Access-Control-Allow-Credentials", Value: "true"},
			{Name: "Access-Control-Allow-Methods", Value: method},
			{Name: "Access-Control-Allow-Headers", Value: headers},
		},
	}
}
