package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// tab follows one tab's state from the browser's events.
type tab struct {
	browser *Browser
	link    *link
	id      target.ID
	own     bool            // termlsp opened it, or one of its pages did
	ctx     context.Context // ends with the tab, and its cause says why
	end     context.CancelCauseFunc
	acting  atomic.Int32 // how many actions are under way

	attaching sync.Mutex
	main      atomic.Pointer[session] // nil until it is attached
	journal   journal
	requests  requests
	scripts   scripts

	mu        sync.Mutex
	address   string
	title     string
	commits   int // how many pages it has shown
	loading   bool
	requested time.Time // when the page last asked for another
	crashed   bool
	frames    map[target.ID]*session // those that have a process of their own
	// frameOrigins are those of the frames' addresses.
	frameOrigins map[cdp.FrameID]string
}

// session is a connection to the process of a tab, or of one of its frames.
type session struct {
	*chromedp.Target
	ready  atomic.Bool // Target is set; events come before that
	detach context.CancelFunc
	worlds map[runtime.ExecutionContextID]world // guarded by the tab's lock
}

// world is where a frame's own scripts run.
type world struct {
	frame    cdp.FrameID
	origin   string
	uniqueID string
}

func newTab(b *Browser, l *link, info *target.Info, own bool) *tab {
	t := &tab{browser: b, link: l, id: info.TargetID, own: own, address: info.URL, title: info.Title, frames: map[target.ID]*session{}}
	t.frameOrigins = map[cdp.FrameID]string{}
	t.journal.wake = make(chan struct{}, 1)
	t.ctx, t.end = context.WithCancelCause(context.Background())
	gone := context.AfterFunc(l.ctx, func() { t.end(errBrowserGone) })
	context.AfterFunc(t.ctx, func() { gone() })
	return t
}

func (t *tab) session() *session { return t.main.Load() }

func (t *tab) isTop(frame cdp.FrameID) bool { return string(frame) == string(t.id) }

func (t *tab) close() { t.browser.closeTab(t) }

// describe takes the browser's word. That may name a page that is not shown yet, so the tab's own counts for more.
func (t *tab) describe(info *target.Info) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.commits == 0 {
		t.address = info.URL
	}
	if originOf(info.URL) == originOf(t.address) && t.title != info.Title {
		t.title = info.Title
		t.journal.add(note{})
	}
}

func (t *tab) shown() (address, title string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.address, t.title
}

func (t *tab) origin() string {
	address, _ := t.shown()
	return originOf(address)
}

func (t *tab) attach(ctx context.Context) error {
	t.attaching.Lock()
	defer t.attaching.Unlock()
	if t.session() != nil {
		return nil
	}
	t.mu.Lock()
	t.commits++
	t.journal.add(note{page: t.address})
	t.noteOrigin(cdp.FrameID(t.id), "", t.address)
	t.mu.Unlock()
	s, err := t.connect(ctx, t.id)
	if err != nil {
		return t.explain(ctx, err)
	}
	if t.own { // a developer wants the file as it is now, and typing needs the focus
		_, _ = cdp.Call(ctx, s, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true})
		_, _ = cdp.Call(ctx, s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	if t.main.Store(s); t.origin() != blank {
		t.recallFailures(ctx)
	}
	t.journal.add(note{})
	return nil
}

// connect follows the tab itself, or one of its frames.
func (t *tab) connect(ctx context.Context, id target.ID) (*session, error) {
	s := &session{worlds: map[runtime.ExecutionContextID]world{}}
	life, detach := chromedp.NewContext(t.link.ctx, chromedp.WithTargetID(id), chromedp.WithDetachOnCancel(),
		chromedp.WithListener(func(event any) { t.heard(s, event) }))
	s.detach = sync.OnceFunc(detach)
	defer context.AfterFunc(ctx, s.detach)()
	// The debugger names each script's source map. It must never stop the page.
	_, err := chromedp.Call(life, debugger.Enable, debugger.EnableParams{})
	if err == nil {
		s.Target = chromedp.FromContext(life).Target
		s.ready.Store(true)
		// chromedp would mirror the DOM, which is not needed, and deadlocks on that while a page logs a lot.
		_, _ = cdp.Call(ctx, s, css.Disable, cdp.Empty{})
		_, _ = cdp.Call(ctx, s, dom.Disable, cdp.Empty{})
		_, err = cdp.Call(ctx, s, debugger.SetBreakpointsActive, debugger.SetBreakpointsActiveParams{Active: false})
	}
	if err == nil {
		_, err = cdp.Call(ctx, s, debugger.SetSkipAllPauses, debugger.SetSkipAllPausesParams{Skip: true})
	}
	if err != nil {
		s.detach()
		return nil, err
	}
	keep := context.AfterFunc(t.ctx, s.detach)
	context.AfterFunc(life, func() { keep() })
	return s, nil
}

// heard takes an event on chromedp's reading goroutine, so it must neither block nor call the browser.
func (t *tab) heard(s *session, event any) { panics.Recover(func() { t.applyEvent(s, event) }) }

func (t *tab) applyEvent(s *session, event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch event := event.(type) {
	case *page.EventFrameNavigated:
		if t.isTop(event.Frame.ID) {
			t.navigated(event)
		}
		t.noteOrigin(event.Frame.ID, event.Frame.ParentID, event.Frame.URL)
	case *page.EventFrameDetached:
		if event.Reason == page.FrameDetachedReasonRemove { // else it has moved to another process
			delete(t.frameOrigins, event.FrameID)
		}
	case *page.EventNavigatedWithinDocument:
		if t.isTop(event.FrameID) {
			t.address, t.requested = event.URL, time.Time{}
		}
	case *page.EventFrameRequestedNavigation:
		if t.isTop(event.FrameID) {
			t.requested = time.Now()
		}
	case *page.EventFrameStartedLoading:
		if t.isTop(event.FrameID) {
			t.loading, t.requested = true, time.Time{}
		}
	case *page.EventFrameStoppedLoading:
		t.loading = t.loading && !t.isTop(event.FrameID)
	case *page.EventJavascriptDialogOpening:
		t.answer(event)
	case *inspector.EventTargetCrashed:
		t.crashed = t.crashed || s == t.session()
	case *target.EventAttachedToTarget:
		if event.TargetInfo.Type == "iframe" {
			go panics.Recover(func() { t.follow(event.TargetInfo.TargetID) })
		}
	case *debugger.EventScriptParsed:
		t.scripts.add(s, event)
	default:
		t.heardRuntime(s, event)
		t.heardNetwork(event)
	}
}

func (t *tab) navigated(event *page.EventFrameNavigated) {
	frame := event.Frame
	t.address, t.title, t.crashed = cmp.Or(frame.UnreachableURL, frame.URL+frame.URLFragment), "", false
	t.commits, t.loading = t.commits+1, event.Type != page.NavigationTypeBackForwardCacheRestore
	t.scripts.reset()
	clear(t.frameOrigins)
	t.journal.add(note{page: t.address})
	if document := t.requests.restart(frame.LoaderID); document != nil {
		t.failed(document)
	}
}

// answer closes a dialog that would hold up an action, or that nobody can see. A question gets no.
func (t *tab) answer(dialog *page.EventJavascriptDialogOpening) {
	if t.acting.Load() == 0 && !t.link.hidden {
		return
	}
	t.journal.add(note{origin: originOf(dialog.URL), kind: "dialog", text: fmt.Sprintf("%s, dismissed: %s", dialog.Type, dialog.Message)})
	leaving := dialog.Type == page.DialogTypeBeforeunload && t.own
	go panics.Recover(func() {
		if s := t.session(); s != nil {
			_, _ = cdp.Call(t.ctx, s, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: leaving}) // a person may have been first
		}
	})
}

var errCrashed = errors.New("the tab has crashed; navigate to load it again")

// explain puts the cause in place of an error of the protocol's.
func (t *tab) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, chromedp.ErrTargetDetached) || errors.Is(err, context.Canceled) && ctx.Err() == nil {
		select { // the news of why is on its way
		case <-t.ctx.Done():
		case <-time.After(timeouts.Limit(time.Second)):
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.ctx.Err() != nil:
		return context.Cause(t.ctx)
	case t.crashed:
		return errCrashed
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("the page does not answer; a script may be busy, or a dialog open")
	}
	return err
}

// limit gives an action its context, which ends with the tab.
func (t *tab) limit(ctx context.Context, patience time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	stop := context.AfterFunc(t.ctx, cancel)
	t.acting.Add(1)
	return ctx, func() {
		t.acting.Add(-1)
		stop()
		cancel()
	}
}

var errStillLoading = fmt.Errorf("the page has not finished loading after %v", patience)

func (t *tab) navigate(ctx context.Context, address string) error {
	ctx, done := t.limit(ctx, patience)
	defer done()
	if err := t.attach(ctx); err != nil {
		return err
	}
	t.mu.Lock()
	before := t.commits
	t.crashed = false
	t.mu.Unlock()
	result, err := cdp.Call(ctx, t.session(), page.Navigate, page.NavigateParams{URL: address})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s has not answered after %v", address, patience)
	case err != nil:
		return t.explain(ctx, err)
	case result.ErrorText != "" && result.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE": // which is logged like any 404
		return fmt.Errorf("cannot load %s: %s", address, result.ErrorText)
	case result.LoaderID == "": // only the fragment has changed
		before--
	}
	return t.untilLoaded(ctx, before)
}

// untilLoaded waits for a page later than the one with a count, and for the end of all loading.
func (t *tab) untilLoaded(ctx context.Context, after int) error {
	const toStart = time.Second // some addresses, such as mailto:, never do
	err := poll(ctx, func() (bool, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.crashed {
			return false, errCrashed
		}
		return t.commits > after && !t.loading && time.Since(t.requested) > toStart, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return errStillLoading
	}
	return t.explain(ctx, err)
}
