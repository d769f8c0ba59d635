package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
)

// Request is one that the page has made. No header or body is kept.
type Request struct {
	Method     string `json:"method"`
	URL        string `json:"url"`
	Status     int    `json:"status"` // 0 until there is a response
	Type       string `json:"type"`
	DurationMs int    `json:"durationMs"`
	Error      string `json:"error"`

	id     network.RequestID
	loader cdp.LoaderID
	origin string // of the frame that made it
	top    bool   // it is for the tab's next page
	began  cdp.MonotonicTime
	stack  []record.Frame
}

// requests are guarded by the tab's lock.
type requests struct {
	log    []*Request
	missed []string // addresses that failed with no request in the log
	rules  []rule   // the newest counts
}

const maxRequests = 1000

func (r *requests) find(id network.RequestID) *Request {
	for _, request := range slices.Backward(r.log) {
		if request.id == id {
			return request
		}
	}
	return &Request{top: true} // which nobody hears of
}

// restart keeps only the requests of a new page, and returns the one for the page itself.
func (r *requests) restart(loader cdp.LoaderID) (document *Request) {
	r.log = slices.DeleteFunc(r.log, func(request *Request) bool { return request.loader != loader })
	for _, request := range r.log {
		if request.top {
			document = request
		}
	}
	return document
}

// heardNetwork is called with the tab locked.
func (t *tab) heardNetwork(event any) {
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		t.sent(event)
	case *network.EventRequestWillBeSentExtraInfo:
		t.browser.secrets.learnHeaders(event.Headers)
	case *network.EventResponseReceivedExtraInfo:
		t.browser.secrets.learnHeaders(event.Headers)
	case *network.EventResponseReceived:
		request := t.requests.find(event.RequestID)
		if request.Status = int(event.Response.Status); !request.top {
			t.failed(request)
		}
	case *network.EventLoadingFinished:
		request := t.requests.find(event.RequestID)
		request.DurationMs = int((event.Timestamp - request.began) * 1000)
	case *network.EventLoadingFailed:
		request := t.requests.find(event.RequestID)
		if request.Status >= http.StatusBadRequest { // it has been told of
			return
		} else if request.Error = event.ErrorText; event.CorsErrorStatus != nil {
			request.Error = "CORS: " + string(event.CorsErrorStatus.CorsError)
		}
		if !request.top && !event.Canceled {
			t.failed(request)
		}
	case *fetch.EventRequestPaused:
		var found *rule
		for _, r := range t.requests.rules {
			if r.origin == originOf(t.address) && r.pattern.MatchString(event.Request.URL) {
				found = &r
			}
		}
		go panics.Recover(func() { t.resume(event, found) })
	}
}

func (t *tab) sent(event *network.EventRequestWillBeSent) {
	t.browser.secrets.learnHeaders(event.Request.Headers)
	if originOf(event.Request.URL) == "" {
		return
	} else if event.RedirectResponse != nil {
		t.requests.find(event.RequestID).Status = int(event.RedirectResponse.Status)
	}
	request := &Request{
		Method: event.Request.Method, URL: fmt.Sprintf("%.*s", maxText, event.Request.URL), Type: strings.ToLower(string(event.Type)),
		id: event.RequestID, loader: event.LoaderID, origin: originOf(event.DocumentURL), began: event.Timestamp,
		top: event.Type == network.ResourceTypeDocument && t.isTop(event.FrameID),
	}
	if by := event.Initiator; by != nil && !request.top {
		if request.stack = framesOf(by.Stack); request.stack == nil && by.URL != "" && by.LineNumber > 0 {
			request.stack = []record.Frame{{Path: by.URL, Line: int(by.LineNumber) + 1}}
		}
	}
	t.requests.log = append(t.requests.log[max(0, len(t.requests.log)+1-maxRequests):], request)
}

// failed notes a request, if it has failed. The browser asks for an icon by itself.
func (t *tab) failed(request *Request) {
	if request.Error == "" && request.Status < http.StatusBadRequest || strings.HasSuffix(request.URL, "/favicon.ico") {
		return
	}
	outcome := cmp.Or(request.Error, fmt.Sprint(request.Status, " ", http.StatusText(request.Status)))
	text := strings.TrimSpace(request.Method + " " + request.URL + ": " + outcome)
	t.journal.add(note{origin: request.origin, kind: "request", severity: record.Error, text: text, stack: request.stack})
}

// recallFailures notes the requests that failed before the tab was followed, as a popup's do.
func (t *tab) recallFailures(ctx context.Context) {
	a := action{tab: t, ctx: ctx, origin: t.origin()}
	failures, _ := a.call(a.top(), "failures") // if the page is going, so are they
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, failure := range value.List(failures) {
		address, status := value.Cell(value.List(failure)[0]), value.List(failure)[1].(float64)
		if !slices.Contains(t.requests.missed, address) && !slices.ContainsFunc(t.requests.log, func(r *Request) bool { return r.URL == address }) {
			t.failed(&Request{URL: address, Status: int(status), origin: a.origin})
		}
	}
}

// Stub is a response in place of a server's.
type Stub struct {
	Status int
	Body   string
}

// rule holds while the tab shows the origin at which it was made.
type rule struct {
	origin  string
	pattern *regexp.Regexp
	stub    *Stub // nil blocks
}

// Intercept answers, or with no stub blocks, the requests whose address holds a pattern, in which * is any text.
func (p Page) Intercept(ctx context.Context, pattern string, stub *Stub) error {
	what := fmt.Sprintf("block %q", pattern)
	if stub != nil {
		what = fmt.Sprintf("stub %q %q %d", pattern, stub.Body, stub.Status)
	}
	compiled, err := regexp.Compile(strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*"))
	if err != nil {
		return err
	}
	return p.do(ctx, Intercept, what, func(a action) error {
		p.mu.Lock()
		p.requests.rules = append(p.requests.rules, rule{a.origin, compiled, stub})
		p.mu.Unlock()
		_, err := cdp.Call(a.ctx, p.session(), fetch.Enable, fetch.EnableParams{})
		return err
	})
}

// Release ends all blocking and stubbing.
func (p Page) Release(ctx context.Context) error {
	return p.do(ctx, Read, "unblock", func(a action) error {
		p.mu.Lock()
		p.requests.rules = nil
		p.mu.Unlock()
		_, err := cdp.Call(a.ctx, p.session(), fetch.Disable, cdp.Empty{})
		return err
	})
}

// resume lets a paused request go on, as a rule says. One that has been cancelled meanwhile gives an error that matters to nobody.
func (t *tab) resume(paused *fetch.EventRequestPaused, r *rule) {
	switch {
	case r == nil:
		_, _ = cdp.Call(t.ctx, t.session(), fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
	case r.stub == nil:
		_, _ = cdp.Call(t.ctx, t.session(), fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonBlockedByClient})
	default:
		body, status := []byte(r.stub.Body), r.stub.Status
		kind := http.DetectContentType(body)
		if json.Valid(body) {
			kind = "application/json"
		}
		wanted, preflight := paused.Request.Headers["Access-Control-Request-Method"].(string)
		if preflight {
			status = http.StatusOK
		}
		named, _ := paused.Request.Headers["Access-Control-Request-Headers"].(string)
		_, _ = cdp.Call(t.ctx, t.session(), fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: paused.RequestID, ResponseCode: int64(status), ResponsePhrase: cmp.Or(http.StatusText(status), "Stubbed"), Body: body,
			ResponseHeaders: []*fetch.HeaderEntry{
				{Name: "Content-Type", Value: kind},
				{Name: "Access-Control-Allow-Origin", Value: r.origin},
				{Name: "Access-Control-Allow-Credentials", Value: "true"},
				{Name: "Access-Control-Allow-Methods", Value: wanted},
				{Name: "Access-Control-Allow-Headers", Value: named},
			},
		})
	}
}
