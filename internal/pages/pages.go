// Package pages lists the local addresses that running commands have announced, and opens them in the browser for an
// editor's user. A tab's errors then reach the board as any terminal's do.
package pages

import (
	"context"
	"slices"
	"sync"

	"github.com/termlsp/termlsp/internal/console/browser"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/serving"
)

// Page is an address that may be watched, or is.
type Page struct {
	URL string
	// These are of the command that serves it. They are empty once that has ended.
	TerminalID, Line string
	IsWatched        bool
}

// List is an analysis.Observer. Set every exported field before using it. It is safe for concurrent use.
type List struct {
	Browser *browser.Browser
	// OnChange hears of each new state of the list. It must neither block nor call the list.
	OnChange func([]Page)

	opening sync.Mutex // keeps a double click from opening two tabs

	mu      sync.Mutex
	offers  []offer // oldest first
	watched []watched
	told    []Page
}

type offer struct {
	Page
	commandID string
}

type watched struct {
	url string
	tab browser.Page
}

// Analysed follows what commands announce. The localhost of another machine is not this one's.
func (l *List) Analysed(news record.Analysis, _ bool) {
	command := news.Command
	if command.IsPage() || command.IsLog() || command.Host != "" {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.tell()
	if command.Ended() {
		l.offers = slices.DeleteFunc(l.offers, func(o offer) bool { return o.commandID == command.ID })
		return
	}
	for _, url := range serving.OnThisMachine(news.Addresses) {
		if !slices.ContainsFunc(l.offers, func(o offer) bool { return o.URL == url && o.commandID == command.ID }) {
			page := Page{URL: url, TerminalID: command.TerminalID, Line: command.Line}
			l.offers = append(l.offers, offer{Page: page, commandID: command.ID})
		}
	}
}

// Closed withdraws what a terminal's commands have announced.
func (l *List) Closed(terminalID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.offers = slices.DeleteFunc(l.offers, func(o offer) bool { return o.TerminalID == terminalID })
	l.tell()
}

// All returns each address once, the newest offer last.
func (l *List) All() []Page {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.told
}

// tell is called with the list locked, so that an older state never follows a newer.
func (l *List) tell() {
	var now []Page
	add := func(page Page) {
		page.IsWatched = slices.ContainsFunc(l.watched, func(w watched) bool { return w.url == page.URL })
		now = append(slices.DeleteFunc(now, func(other Page) bool { return other.URL == page.URL }), page)
	}
	for _, w := range l.watched {
		add(Page{URL: w.url})
	}
	for _, o := range l.offers {
		add(o.Page)
	}
	if !slices.Equal(now, l.told) {
		l.told = now
		l.OnChange(now)
	}
}

// Watch opens an address, or with "" the newest. It loads one that is being watched again.
func (l *List) Watch(ctx context.Context, confirm record.Confirmer, address string) (browser.Page, error) {
	if all := l.All(); address == "" && len(all) > 0 {
		address = all[len(all)-1].URL
	}
	if address == "" {
		return browser.Page{}, record.Refuse(record.CommandNotFound,
			"no running command has printed a local address; start your server, or give the address")
	}
	url, err := browser.Address(address)
	if err != nil {
		return browser.Page{}, err
	}
	l.opening.Lock()
	defer l.opening.Unlock()
	if open := l.tabsAt(url); len(open) > 0 {
		return open[0], open[0].Navigate(ctx, url)
	}
	tab, err := l.Browser.Open(ctx, confirm, url)
	if tab.IsOpen() { // A page that is slow to load keeps its tab.
		l.add(watched{url: url, tab: tab})
	}
	return tab, err
}

func (l *List) add(w watched) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watched = append(l.watched, w)
	l.tell()
	w.tab.WhenGone(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.watched = slices.DeleteFunc(l.watched, func(other watched) bool { return !other.tab.IsOpen() })
		l.tell()
	})
}

// tabsAt lists the open tabs that watch an address, or with "" all.
func (l *List) tabsAt(url string) (tabs []browser.Page) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.watched {
		if w.tab.IsOpen() && (url == "" || w.url == url) {
			tabs = append(tabs, w.tab)
		}
	}
	return tabs
}

// Close closes the tab that watches an address, or with "" all of them.
func (l *List) Close(ctx context.Context, address string) (err error) {
	if address != "" {
		if address, err = browser.Address(address); err != nil {
			return err
		}
	}
	tabs := l.tabsAt(address)
	if len(tabs) == 0 {
		return record.Refuse(record.CommandNotFound, "no such page is being watched")
	}
	for _, tab := range tabs {
		if err := tab.Close(ctx); err != nil {
			return err
		}
	}
	return nil
}
