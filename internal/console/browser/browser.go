// Package browser drives Chromium's tabs, each action under a permission, and passes what they log
// to a Log. Nothing starts until a page is opened.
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

// Log takes what one tab logs. Its methods are called one at a time.
type Log interface {
	Load(address string)
	Rename(title string)
	Print(text string)
	Complain(record.Complaint) (record.Location, bool)
	Close()
}

// Options are what a Browser needs of its owner.
type Options struct {
	Settings func() config.Browser
	NewLog   func() (Log, error)
	Privacy  *privacy.Guard
	Headless bool
}

// Browser is safe for concurrent use.
type Browser struct {
	options Options
	secrets secrets
	guard   guard
	working sync.WaitGroup // the tabs' goroutines

	changing sync.Mutex // held while it starts, stops, or opens a tab

	mu     sync.Mutex
	link   *link  // nil unless it runs
	tabs   []*tab // oldest first
	closed bool
}

// New returns a browser that has not started.
func New(options Options) *Browser {
	return &Browser{
		options: options,
		secrets: secrets{options.Privacy.Secrets},
		guard:   guard{settings: options.Settings, gate: gate.New(options.Privacy, "actions", "browser.maxPerMinute")},
	}
}

// Why a tab is gone.
var (
	errTabClosed   = errors.New("the tab has been closed")
	errBrowserGone = errors.New("the browser has crashed or been closed; open a page to start it again")
)

const (
	maxTabs = 64
	// patience bounds one action, a page's loading included.
	patience = 30 * time.Second
)

// Open shows an address in a new tab, and returns once the page has loaded.
func (b *Browser) Open(ctx context.Context, confirm record.Confirmer, address string) (page Page, err error) {
	if address, err = Address(address); err != nil {
		return page, err
	}
	err = b.guard.do(ctx, confirm, request{Change, "open " + address, originOf(address)}, func() error {
		t, err := b.newTab(ctx)
		if err != nil {
			return err
		}
		page = Page{t, confirm}
		if err = t.navigate(ctx, address); err != nil && !errors.Is(err, errStillLoading) {
			t.close()
		}
		return err
	})
	return page, err
}

func (b *Browser) newTab(ctx context.Context) (*tab, error) {
	b.changing.Lock()
	defer b.changing.Unlock()
	l, err := b.running(ctx)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	full := len(slices.DeleteFunc(slices.Clone(b.tabs), func(t *tab) bool { return !t.own })) >= maxTabs
	b.mu.Unlock()
	if full {
		return nil, fmt.Errorf("%d tabs are open, which is the limit; close one first", maxTabs)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	id := l.spare
	if l.spare = ""; id == "" {
		created, err := cdp.Call(ctx, l.browser, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
		if err != nil {
			return nil, fmt.Errorf("the browser opens no tab: %w", err)
		}
		id = created.TargetID
	}
	t := b.adopt(l, &target.Info{TargetID: id, URL: "about:blank"}, true)
	return t, t.attach(ctx)
}

// running is called with changing held. It starts the browser if need be.
func (b *Browser) running(ctx context.Context) (*link, error) {
	b.mu.Lock()
	l, closed := b.link, b.closed
	b.mu.Unlock()
	if closed {
		return nil, errBrowserGone
	} else if l != nil && l.ctx.Err() == nil {
		return l, nil
	}
	b.stop()
	l, err := connect(ctx, b.options.Settings(), b.options.Headless, b.heard)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.link = l
	return l, nil
}

// heard takes the browser's own events. It must not block.
func (b *Browser) heard(event any) { panics.Recover(func() { b.applyEvent(event) }) }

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

// discover takes in the tabs that pages or the person have opened, and follows those that may be read.
func (b *Browser) discover(ctx context.Context) {
	b.changing.Lock()
	defer b.changing.Unlock()
	b.mu.Lock()
	l := b.link
	b.mu.Unlock()
	if l == nil {
		return
	}
	const brief = 5 * time.Second // a tab that the browser has put to sleep never answers
	ctx, cancel := context.WithTimeout(ctx, timeouts.Limit(brief))
	defer cancel()
	found, _ := cdp.Call(ctx, l.browser, target.GetTargets, target.GetTargetsParams{}) // if it has gone, so have the tabs
	var attaching sync.WaitGroup
	defer attaching.Wait()
	for _, info := range found.TargetInfos {
		t := b.find(info.TargetID)
		if t == nil && info.Type == "page" && info.Subtype == "" && info.TargetID != l.spare && originOf(info.URL) != "" {
			opener := b.find(info.OpenerID)
			if own := l.launched || opener != nil && opener.own; own || b.guard.seesOthers() {
				t = b.adopt(l, info, own)
			}
		}
		if t != nil {
			if t.describe(info); b.guard.shares(originOf(info.URL)) {
				// If this fails, an action on the tab will say why.
				attaching.Go(func() { panics.Recover(func() { _ = t.attach(ctx) }) })
			}
		}
	}
}

func (b *Browser) adopt(l *link, info *target.Info, own bool) *tab {
	t := newTab(b, l, info, own)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tabs = append(b.tabs, t)
	b.working.Go(func() { panics.Recover(t.keepLog) })
	return t
}

// Others says whether to ask for the tabs of the browser at browser.address.
type Others int

// The ways to ask.
const (
	DontAsk Others = iota
	AskOnce
	AskAgain
)

// Pages lists the tabs, oldest first. It can fail only if it asks for others.
func (b *Browser) Pages(ctx context.Context, confirm record.Confirmer, others Others) (pages []Page, err error) {
	if others != DontAsk && b.options.Settings().Address != "" && b.guard.admitOthers(ctx, confirm, others == AskAgain) {
		b.changing.Lock()
		_, err = b.running(ctx)
		b.changing.Unlock()
	}
	b.discover(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range b.tabs {
		if t.ctx.Err() == nil {
			pages = append(pages, Page{t, confirm})
		}
	}
	return pages, err
}

// Learn has a text masked like a cookie.
func (b *Browser) Learn(secret string) { b.secrets.learn(secret) }

// Close ends a browser that was launched. In another it closes only the tabs that it opened.
func (b *Browser) Close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.changing.Lock()
	defer b.changing.Unlock()
	b.stop()
	b.working.Wait()
}

// stop is called with changing held.
func (b *Browser) stop() {
	b.mu.Lock()
	l, tabs := b.link, b.tabs
	b.link, b.tabs = nil, nil
	b.mu.Unlock()
	if l == nil {
		return
	}
	for _, t := range tabs {
		if t.own && !l.launched {
			l.closeTab(t.id)
		}
	}
	l.close()
}

// forget drops a tab that has ended.
func (b *Browser) forget(t *tab) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tabs = slices.DeleteFunc(slices.Clone(b.tabs), func(other *tab) bool { return other == t })
}

// closeTab stops a launched browser with its last tab, since it would end by itself at a time of its own.
func (b *Browser) closeTab(t *tab) {
	b.changing.Lock()
	defer b.changing.Unlock()
	t.end(errTabClosed)
	b.mu.Lock()
	last := b.link == t.link && !slices.ContainsFunc(b.tabs, func(other *tab) bool { return other.ctx.Err() == nil })
	b.mu.Unlock()
	if last && t.link.launched {
		b.stop()
	} else {
		t.link.closeTab(t.id)
	}
}
