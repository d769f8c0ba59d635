// Package browser drives Chromium's tabs over the DevTools protocol, and passes what they log to a
// [Log]. No browser starts until a page is opened.
//
// Start at [Browser.Open], which returns a [Page]. Every method of a Page that touches the page
// (page.go reads, act.go changes) needs a [Permission], which guard.go checks against the settings
// and the page's origin. The work in the page is done by script/page.js; see frames.go. A
// selector is parsed in locator.go, and elements.go finds and names elements across frames.
//
// In the other direction, a tab (tab.go) gets the browser's events. It turns console messages
// (console.go) and failed requests (requests.go) into entries, which log.go masks, maps back to
// their sources (place.go) and passes on. An origin is "shared" if its pages' logs may be
// passed on: it is allowed, it is not sensitive, and reading needs no yes.
package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// Log receives what one tab logs. Its methods are called one at a time.
type Log interface {
	// Load says that the tab shows a new page, so that the earlier one's problems are over.
	Load(address string)
	// Rename gives the tab's current title.
	Rename(title string)
	// Print adds a message to the tab's output.
	Print(text string)
	// Complain reports an error or a warning, and returns its place if that is in the workspace.
	Complain(record.Complaint) (record.Location, bool)
	// Withdraw takes back what Complain has returned, since the code has been replaced.
	Withdraw(record.Location)
	// Close says that the tab has ended, or has gone to an origin that is not shared.
	Close()
}

// Options are what a Browser needs of its owner.
type Options struct {
	Settings func() config.Browser
	NewLog   func() (Log, error)
	Privacy  *privacy.Guard
	Headless bool
}

// Browser is a browser that termlsp launches, or one at browser.address that it attaches to.
// It is safe for concurrent use.
type Browser struct {
	options    Options
	secrets    secrets
	guard      guard
	logWriters sync.WaitGroup // one goroutine for each tab

	// lifecycle is held while the browser starts or stops, and while tabs are opened, found or closed.
	// It is taken before mu.
	lifecycle sync.Mutex

	mu     sync.Mutex
	conn   *connection // nil unless the browser is running
	tabs   []*tab      // oldest first
	closed bool
}

// New returns a browser that has not started.
func New(options Options) *Browser {
	return &Browser{
		options: options,
		secrets: secrets{options.Privacy.Secrets},
		guard: guard{
			settings: options.Settings,
			gate:     gate.New(options.Privacy, "actions", "browser.maxPerMinute"),
		},
	}
}

// These errors say why a tab is gone.
var (
	errTabClosed   = errors.New("the tab has been closed")
	errBrowserGone = errors.New("the browser has crashed or been closed; open a page to start it again")
)

const (
	// maxTabs keeps a runaway script from using up the machine's memory.
	maxTabs = 64
	// actionTimeout bounds one action, including the loading of a page.
	actionTimeout = 30 * time.Second
	// discoverTimeout bounds the search for new tabs. One that the browser has put to sleep never answers.
	discoverTimeout = 5 * time.Second
	// bestEffortTimeout bounds work that may be left undone, such as closing a tab or saving the profile.
	bestEffortTimeout = 3 * time.Second
	// lookupTimeout bounds the wait for a detail, such as a title, that a busy page may never give.
	lookupTimeout = time.Second
)

// Open shows an address in a new tab, and returns once the page has loaded.
func (b *Browser) Open(ctx context.Context, confirm record.Confirmer, address string) (page Page, err error) {
	address, err = Address(address)
	if err != nil {
		return page, err
	}
	in := intent{permission: Change, statement: "open " + address, origin: originOf(address)}
	err = b.guard.do(ctx, confirm, in, func() error {
		t, err := b.openTab(ctx)
		if err != nil {
			return err
		}
		page = Page{tab: t, confirm: confirm}
		err = t.navigate(ctx, address)
		if err != nil && !errors.Is(err, errStillLoading) {
			t.close()
		}
		return err
	})
	return page, err
}

func (b *Browser) openTab(ctx context.Context) (*tab, error) {
	b.lifecycle.Lock()
	defer b.lifecycle.Unlock()
	c, err := b.ensureRunning(ctx)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	full := len(slices.DeleteFunc(slices.Clone(b.tabs), func(t *tab) bool { return !t.own })) >= maxTabs
	b.mu.Unlock()
	if full {
		return nil, fmt.Errorf("%d tabs are open, which is the limit; close one first", maxTabs)
	}
	ctx, cancel := context.WithTimeout(ctx, actionTimeout)
	defer cancel()
	id := c.spare
	c.spare = ""
	if id == "" {
		created, err := cdp.Call(ctx, c.browser, target.CreateTarget, target.CreateTargetParams{URL: blank})
		if err != nil {
			return nil, fmt.Errorf("the browser opens no tab: %w", err)
		}
		id = created.TargetID
	}
	t := b.adopt(c, &target.Info{TargetID: id, URL: blank}, true)
	return t, t.attach(ctx)
}

// ensureRunning starts the browser if need be. The caller holds b.lifecycle.
func (b *Browser) ensureRunning(ctx context.Context) (*connection, error) {
	b.mu.Lock()
	c := b.conn
	closed := b.closed
	b.mu.Unlock()
	if closed {
		return nil, errBrowserGone
	}
	if c != nil && c.ctx.Err() == nil {
		return c, nil
	}
	b.stop()
	c, err := connect(ctx, b.options.Settings(), b.options.Headless, b.onEvent)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.conn = c
	return c, nil
}

// onEvent handles the events of the browser as a whole. It must not block.
func (b *Browser) onEvent(event any) { panics.Recover(func() { b.applyEvent(event) }) }

func (b *Browser) applyEvent(event any) {
	var info *target.Info
	switch event := event.(type) {
	case *target.EventTargetDestroyed:
		if t := b.find(event.TargetID); t != nil {
			t.end(errTabClosed)
		}
	case *target.EventTargetCreated:
		info = event.TargetInfo
	case *target.EventTargetInfoChanged:
		info = event.TargetInfo
	}
	if info == nil || info.Type != "page" {
		return
	}
	t := b.find(info.TargetID)
	if t != nil {
		t.describe(info)
	}
	if t == nil || t.session() == nil {
		go panics.Recover(func() { b.discover(context.Background()) })
	}
}

func (b *Browser) find(id target.ID) *tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	if at := slices.IndexFunc(b.tabs, func(t *tab) bool { return t.id == id }); at >= 0 {
		return b.tabs[at]
	}
	return nil
}

// discover adopts the tabs that pages or the person have opened, and attaches to those that may be read.
func (b *Browser) discover(ctx context.Context) {
	b.lifecycle.Lock()
	defer b.lifecycle.Unlock()
	b.mu.Lock()
	c := b.conn
	b.mu.Unlock()
	if c == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, timeouts.Limit(discoverTimeout))
	defer cancel()
	// If this fails, the browser has gone, and there are no tabs to find.
	found, _ := cdp.Call(ctx, c.browser, target.GetTargets, target.GetTargetsParams{})
	var attaching sync.WaitGroup
	defer attaching.Wait()
	for _, info := range found.TargetInfos {
		t := b.find(info.TargetID)
		isWebPage := info.Type == "page" && info.Subtype == "" && originOf(info.URL) != ""
		if t == nil && isWebPage && info.TargetID != c.spare {
			opener := b.find(info.OpenerID)
			own := c.launched || opener != nil && opener.own
			if own || b.guard.seesOthers() {
				t = b.adopt(c, info, own)
			}
		}
		if t == nil {
			continue
		}
		t.describe(info)
		if b.guard.shares(originOf(info.URL)) {
			// If this fails, an action on the tab will say why.
			attaching.Go(func() { panics.Recover(func() { _ = t.attach(ctx) }) })
		}
	}
}

// adopt adds a tab to the list, and starts to write its log.
func (b *Browser) adopt(c *connection, info *target.Info, own bool) *tab {
	t := newTab(b, c, info, own)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tabs = append(b.tabs, t)
	b.logWriters.Go(func() { panics.Recover(t.writeLog) })
	return t
}

// Others says whether to ask the person for access to their own tabs, in the browser at
// browser.address.
type Others int

// The ways to ask.
const (
	DontAsk  Others = iota
	AskOnce         // Ask unless the person has been asked before.
	AskAgain        // Ask even after a no.
)

// Pages lists the tabs, oldest first. It can fail only if it asks for others.
func (b *Browser) Pages(ctx context.Context, confirm record.Confirmer, others Others) (pages []Page, err error) {
	mayAsk := others != DontAsk && b.options.Settings().Address != ""
	if mayAsk && b.guard.askForOthers(ctx, confirm, others == AskAgain) {
		b.lifecycle.Lock()
		_, err = b.ensureRunning(ctx)
		b.lifecycle.Unlock()
	}
	b.discover(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range b.tabs {
		if t.ctx.Err() == nil {
			pages = append(pages, Page{tab: t, confirm: confirm})
		}
	}
	return pages, err
}

// AddSecret makes a text a known secret, so that it is masked as cookies are.
func (b *Browser) AddSecret(secret string) { b.secrets.learn(secret) }

// Close ends a browser that termlsp has launched. In any other, it closes only the tabs that termlsp
// has opened.
func (b *Browser) Close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.lifecycle.Lock()
	defer b.lifecycle.Unlock()
	b.stop()
	b.logWriters.Wait()
}

// stop closes the connection, if there is one. The caller holds b.lifecycle.
func (b *Browser) stop() {
	b.mu.Lock()
	c := b.conn
	tabs := b.tabs
	b.conn = nil
	b.tabs = nil
	b.mu.Unlock()
	if c == nil {
		return
	}
	for _, t := range tabs {
		if t.own && !c.launched {
			c.closeTab(t.id)
		}
	}
	c.close()
}

// forget drops a tab that has ended.
func (b *Browser) forget(t *tab) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tabs = slices.DeleteFunc(slices.Clone(b.tabs), func(other *tab) bool { return other == t })
}

// closeTab stops a launched browser along with its last tab. It would end by itself otherwise, perhaps
// just as the next tab is opened.
func (b *Browser) closeTab(t *tab) {
	b.lifecycle.Lock()
	defer b.lifecycle.Unlock()
	t.end(errTabClosed)
	b.mu.Lock()
	isOpen := func(other *tab) bool { return other.ctx.Err() == nil }
	last := b.conn == t.conn && !slices.ContainsFunc(b.tabs, isOpen)
	b.mu.Unlock()
	if last && t.conn.launched {
		b.stop()
	} else {
		t.conn.closeTab(t.id)
	}
}
