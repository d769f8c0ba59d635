package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
)

// Request is an HTTP request that the page has made. No header or body is kept.
type Request struct {
	Method     string `json:"method"`
	URL        string `json:"url"`
	Status     int    `json:"status"` // 0 until there is a response
	Type       string `json:"type"`
	DurationMs int    `json:"durationMs"`
	Error      string `json:"error"`

	id     network.RequestID
	loader cdp.LoaderID
	origin string // the origin of the frame that made it
	top    bool   // whether it is for the tab's next page
	began  cdp.MonotonicTime
	ended  bool
	trace  trace
}

// requests holds a tab's requests and interception rules. It is guarded by the tab's lock.
type requests struct {
	log    []*Request
	missed []string // addresses that failed with no request in the log
	rules  []rule   // Of several that match, the last wins.
}

// maxRequests bounds the log of a page that polls without end. The oldest go first.
const maxRequests = 1000

// find returns a request from the log, or else a throwaway one that is never reported as failed.
func (r *requests) find(id network.RequestID) *Request {
	for _, request := range slices.Backward(r.log) {
		if request.id == id {
			return request
		}
	}
	return &Request{top: true}
}

func (r *Request) hasFailed() bool { return r.Error != "" || r.Status >= http.StatusBadRequest }

// isRecovery reports whether a request has got a script whose last request failed. Such a script is a hot update
// even if its text is the same as before the failure.
func (r *requests) isRecovery(request *Request) bool {
	if request.Type != "script" || request.hasFailed() {
		return false
	}
	for _, earlier := range slices.Backward(r.log) {
		if earlier != request && moduleOf(earlier.URL) == moduleOf(request.URL) {
			return earlier.hasFailed()
		}
	}
	return false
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

// onNetworkEvent keeps the log of requests. A failure of the page's own request is reported later,
// by onNavigated, so that it belongs to the new page. The caller holds t.mu.
func (t *tab) onNetworkEvent(s *session, event any) {
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		t.onRequestSent(s, event)
	case *network.EventRequestWillBeSentExtraInfo:
		t.browser.secrets.learnHeaders(event.Headers)
	case *network.EventResponseReceivedExtraInfo:
		t.browser.secrets.learnHeaders(event.Headers)
	case *network.EventResponseReceived:
		request := t.requests.find(event.RequestID)
		request.Status = int(event.Response.Status)
		if !request.top {
			t.logIfFailed(request)
		}
		if t.requests.isRecovery(request) {
			t.messages.add(entry{updated: request.URL})
		}
	case *network.EventLoadingFinished:
		request := t.requests.find(event.RequestID)
		request.ended = true
		request.DurationMs = int((event.Timestamp - request.began) * 1000)
	case *network.EventLoadingFailed:
		request := t.requests.find(event.RequestID)
		request.ended = true
		if request.Status >= http.StatusBadRequest {
			return // It was reported when the response came.
		}
		request.Error = event.ErrorText
		if event.CorsErrorStatus != nil {
			request.Error = "CORS: " + string(event.CorsErrorStatus.CorsError)
		}
		if !request.top && !event.Canceled {
			t.logIfFailed(request)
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

func (t *tab) onRequestSent(s *session, event *network.EventRequestWillBeSent) {
	t.browser.secrets.learnHeaders(event.Request.Headers)
	if originOf(event.Request.URL) == "" {
		return
	}
	request := &Request{
		Method: event.Request.Method,
		URL:    fmt.Sprintf("%.*s", maxText, event.Request.URL),
		Type:   strings.ToLower(string(event.Type)),
		id:     event.RequestID,
		loader: event.LoaderID,
		origin: originOf(event.DocumentURL),
		top:    event.Type == network.ResourceTypeDocument && t.isTop(event.FrameID),
		began:  event.Timestamp,
	}
	if event.RedirectResponse != nil {
		redirected := t.requests.find(event.RequestID)
		redirected.Status = int(event.RedirectResponse.Status)
		request.trace = redirected.trace
	} else if event.Initiator != nil && !request.top {
		request.trace = traceOf(s, event)
	}
	t.requests.log = append(t.requests.log[max(0, len(t.requests.log)+1-maxRequests):], request)
}

// traceOf returns what has made a request: a call, an import statement, or a tag.
func traceOf(s *session, event *network.EventRequestWillBeSent) trace {
	by := event.Initiator
	stack := framesOf(by.Stack)
	hasPosition := by.URL != "" && (by.LineNumber > 0 || by.ColumnNumber > 0)
	if stack != nil || !hasPosition {
		return trace{stack: stack}
	}
	from := trace{stack: []record.Frame{frameAt(by.URL, int64(by.LineNumber), int64(by.ColumnNumber))}}
	if by.Type == network.InitiatorTypeParser || by.URL == event.DocumentURL {
		// The request for a document has the id of its loader.
		from.tag = &tag{session: s, document: network.RequestID(event.LoaderID), address: event.Request.URL}
	}
	return from
}

// isFavicon reports whether an address is the icon that the browser asks for by itself. That it is
// missing is no fault of the page.
func isFavicon(address string) bool { return strings.HasSuffix(address, "/favicon.ico") }

func (t *tab) logIfFailed(request *Request) {
	if !request.hasFailed() || isFavicon(request.URL) {
		return
	}
	outcome := cmp.Or(request.Error, fmt.Sprint(request.Status, " ", http.StatusText(request.Status)))
	text := strings.TrimSpace(request.Method + " " + request.URL + ": " + outcome)
	from := request.trace
	// A server that cannot build a module fails its request. The line that imports the module is not to blame.
	isCode := request.Type == "script" || request.Type == "stylesheet"
	from.innocent = isCode && request.Status >= http.StatusInternalServerError
	t.messages.add(entry{
		origin:   request.origin,
		kind:     "request",
		severity: record.Error,
		text:     text,
		trace:    from,
	})
}

// logEarlierFailures logs the requests that failed before the tab was attached, as a popup's may.
func (t *tab) logEarlierFailures(ctx context.Context) {
	a := action{tab: t, ctx: ctx, origin: t.origin()}
	failures, _ := a.call(a.top(), "failures") // If the page is going away, they no longer matter.
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, failure := range value.List(failures) {
		pair := value.List(failure)
		address := value.Cell(pair[0])
		status := pair[1].(float64)
		isLogged := slices.ContainsFunc(t.requests.log, func(r *Request) bool { return r.URL == address })
		if !isLogged && !slices.Contains(t.requests.missed, address) {
			t.logIfFailed(&Request{URL: address, Status: int(status), origin: a.origin})
		}
	}
}
