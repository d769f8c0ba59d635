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
	conn    *connection
	id      target.ID
	own     bool            // whether termlsp has opened it, or one of termlsp's pages has
	ctx     context.Context // It ends with the tab, and its cause says why.
	end     context.CancelCauseFunc
	acting  atomic.Int32 // how many actions are under way

	attaching sync.Mutex              // held while a session is opened
	main      atomic.Pointer[session] // nil until the tab is attached
	messages  tabLog
	scripts   scripts

	mu           sync.Mutex
	requests     requests
	address      string
	title        string
	commits      int // how many pages it has shown
	loading      bool
	requested    time.Time // when the page asked for a navigation that has not started yet
	crashed      bool
	frames       map[target.ID]*session // the frames that have a process of their own
	frameOrigins map[cdp.FrameID]string // the origin of each frame's address
}

// session is a connection to the process of a tab, or of one of its frames.
type session struct {
	*chromedp.Target
	ready  atomic.Bool // It says that Target is set. Events can arrive before that.
	detach context.CancelFunc
	worlds map[runtime.ExecutionContextID]world // guarded by the tab's lock
}

// world is the JavaScript context in which a frame's own scripts run.
type world struct {
	frame    cdp.FrameID
	origin   string
	uniqueID string
}

func newTab(b *Browser, c *connection, info *target.Info, own bool) *tab {
	t := &tab{
		browser:      b,
		conn:         c,
		id:           info.TargetID,
		own:          own,
		messages:     tabLog{wake: make(chan struct{}, 1)},
		address:      info.URL,
		title:        info.Title,
		frames:       map[target.ID]*session{},
		frameOrigins: map[cdp.FrameID]string{},
	}
	t.ctx, t.end = context.WithCancelCause(context.Background())
	stop := context.AfterFunc(c.ctx, func() { t.end(errBrowserGone) })
	context.AfterFunc(t.ctx, func() { stop() })
	return t
}

func (t *tab) session() *session { return t.main.Load() }

func (t *tab) isTop(frame cdp.FrameID) bool { return string(frame) == string(t.id) }

func (t *tab) close() { t.browser.closeTab(t) }

// describe takes the address and the title from the browser's list of tabs. That list may name a page
// that is not shown yet, so its address is used only until the tab's own events give one.
func (t *tab) describe(info *target.Info) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.commits == 0 {
		t.address = info.URL
	}
	if originOf(info.URL) == originOf(t.address) && t.title != info.Title {
		t.title = info.Title
		t.messages.add(entry{})
	}
}

func (t *tab) addressAndTitle() (address, title string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.address, t.title
}

func (t *tab) origin() string {
	address, _ := t.addressAndTitle()
	return originOf(address)
}

// attach starts to receive the tab's events, unless it does already.
func (t *tab) attach(ctx context.Context) error {
	t.attaching.Lock()
	defer t.attaching.Unlock()
	if t.session() != nil {
		return nil
	}
	t.mu.Lock()
	t.commits++
	t.messages.add(entry{page: t.address})
	t.setFrameOrigin(cdp.FrameID(t.id), "", t.address)
	t.mu.Unlock()
	s, err := t.connect(ctx, t.id)
	if err != nil {
		return t.explain(ctx, err)
	}
	if t.own {
		// A developer wants each file as it is now, and typing needs the focus. The tab works without either.
		_, _ = cdp.Call(ctx, s, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true})
		_, _ = cdp.Call(ctx, s, emulation.SetFocusEmulationEnabled,
			emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	t.main.Store(s)
	if t.origin() != blank {
		t.logEarlierFailures(ctx)
	}
	t.messages.add(entry{})
	return nil
}

// connect opens a session with the tab itself, or with one of its frames.
func (t *tab) connect(ctx context.Context, id target.ID) (*session, error) {
	s := &session{worlds: map[runtime.ExecutionContextID]world{}}
	life, detach := chromedp.NewContext(t.conn.ctx, chromedp.WithTargetID(id), chromedp.WithDetachOnCancel(),
		chromedp.WithListener(func(event any) { t.onEvent(s, event) }))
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
	stop := context.AfterFunc(t.ctx, s.detach)
	context.AfterFunc(life, func() { stop() })
	return s, nil
}

// onEvent runs on chromedp's reading goroutine, so it must neither block nor call the browser.
func (t *tab) onEvent(s *session, event any) { panics.Recover(func() { t.applyEvent(s, event) }) }

func (t *tab) applyEvent(s *session, event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch event := event.(type) {
	case *page.EventFrameNavigated:
		if t.isTop(event.Frame.ID) {
			t.onNavigated(event)
		}
		t.setFrameOrigin(event.Frame.ID, event.Frame.ParentID, event.Frame.URL)
	case *page.EventFrameDetached:
		if event.Reason == page.FrameDetachedReasonRemove { // Otherwise it has moved to another process.
			delete(t.frameOrigins, event.FrameID)
		}
	case *page.EventNavigatedWithinDocument:
		if t.isTop(event.FrameID) {
			t.address = event.URL
			t.requested = time.Time{}
		}
	case *page.EventFrameRequestedNavigation:
		if t.isTop(event.FrameID) {
			t.requested = time.Now()
		}
	case *page.EventFrameStartedLoading:
		if t.isTop(event.FrameID) {
			t.loading = true
			t.requested = time.Time{}
		}
	case *page.EventFrameStoppedLoading:
		if t.isTop(event.FrameID) {
			t.loading = false
		}
	case *page.EventJavascriptDialogOpening:
		t.dismissDialog(event)
	case *inspector.EventTargetCrashed:
		if s == t.session() {
			t.crashed = true
		}
	case *target.EventAttachedToTarget:
		if event.TargetInfo.Type == "iframe" {
			go panics.Recover(func() { t.attachFrame(event.TargetInfo.TargetID) })
		}
	case *debugger.EventScriptParsed:
		if t.scripts.add(s, event) {
			t.messages.add(entry{updated: event.URL})
		}
	case *debugger.EventScriptFailedToParse:
		t.scripts.add(s, &debugger.EventScriptParsed{
			ScriptID: event.ScriptID, URL: event.URL, Hash: event.Hash, SourceMapURL: event.SourceMapURL,
			StartLine: event.StartLine, StartColumn: event.StartColumn, EndLine: event.EndLine,
		})
	default:
		t.onRuntimeEvent(s, event)
		t.onNetworkEvent(s, event)
	}
}

// onNavigated forgets the last page. The caller holds t.mu.
func (t *tab) onNavigated(event *page.EventFrameNavigated) {
	frame := event.Frame
	t.address = cmp.Or(frame.UnreachableURL, frame.URL+frame.URLFragment)
	t.title = ""
	t.crashed = false
	t.commits++
	t.loading = event.Type != page.NavigationTypeBackForwardCacheRestore
	t.scripts.reset()
	clear(t.frameOrigins)
	t.messages.add(entry{page: t.address})
	if document := t.requests.restart(frame.LoaderID); document != nil {
		t.logIfFailed(document)
	}
}

// dismissDialog closes a dialog that would hold up an action, or that nobody can see. The answer is
// no, except that a tab of termlsp's own may leave its page.
func (t *tab) dismissDialog(dialog *page.EventJavascriptDialogOpening) {
	if t.acting.Load() == 0 && !t.conn.headless {
		return
	}
	text := fmt.Sprintf("%s, dismissed: %s", dialog.Type, dialog.Message)
	t.messages.add(entry{origin: originOf(dialog.URL), kind: "dialog", text: text})
	leaving := dialog.Type == page.DialogTypeBeforeunload && t.own
	go panics.Recover(func() {
		if s := t.session(); s != nil {
			// This fails if a person has closed the dialog first.
			_, _ = cdp.Call(t.ctx, s, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: leaving})
		}
	})
}

var errCrashed = errors.New("the tab has crashed; navigate to load it again")

// explain replaces a protocol error by its cause, such as that the tab has been closed.
func (t *tab) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, chromedp.ErrTargetDetached) || errors.Is(err, context.Canceled) && ctx.Err() == nil {
		// The event that says why the session has ended comes a little later.
		select {
		case <-t.ctx.Done():
		case <-time.After(timeouts.Limit(lookupTimeout)):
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

// beginAction returns the context for an action, which ends with the tab, and a function to call after it.
func (t *tab) beginAction(ctx context.Context, timeout time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	stop := context.AfterFunc(t.ctx, cancel)
	t.acting.Add(1)
	return ctx, func() {
		t.acting.Add(-1)
		stop()
		cancel()
	}
}

var errStillLoading = fmt.Errorf("the page has not finished loading after %v", actionTimeout)

// httpStatusError is how Chromium reports a 404 or the like with no body. It is logged like any
// failed request, and does not fail the navigation.
const httpStatusError = "net::ERR_HTTP_RESPONSE_CODE_FAILURE"

func (t *tab) navigate(ctx context.Context, address string) error {
	ctx, done := t.beginAction(ctx, actionTimeout)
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
		return fmt.Errorf("%s has not answered after %v", address, actionTimeout)
	case err != nil:
		return t.explain(ctx, err)
	case result.ErrorText != "" && result.ErrorText != httpStatusError:
		return fmt.Errorf("cannot load %s: %s", address, result.ErrorText)
	case result.LoaderID == "": // Only the fragment has changed, so no new page will come.
		before--
	}
	return t.waitLoaded(ctx, before)
}

// waitLoaded waits until t.commits is above after, and nothing is loading or about to load.
func (t *tab) waitLoaded(ctx context.Context, after int) error {
	// A requested navigation gets this long to start, since some, such as one to mailto:, never do.
	const startGrace = time.Second
	err := poll(ctx, func() (bool, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.crashed {
			return false, errCrashed
		}
		return t.commits > after && !t.loading && time.Since(t.requested) > startGrace, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return errStillLoading
	}
	return t.explain(ctx, err)
}
