package core

import (
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Tab is a browser's tab as one more terminal. Its methods are called one at a time.
type Tab struct {
	*Terminal
	page *page // nil before the first
}

// OpenTab opens a tab whose scripts' sources are looked for from a directory.
func (c *Core) OpenTab(dir string) (tab *Tab, err error) {
	tab = &Tab{}
	options := terminal.Options{Cwd: dir, Cols: 200, Rows: 24, Read: func(record.Command) terminal.Reader {
		tab.page = &page{terminal: tab.Terminal}
		return tab.page
	}}
	tab.Terminal, err = c.add(options, nil, nil, func(options terminal.Options) (*terminal.Terminal, error) { return terminal.Tab(options), nil })
	return tab, err
}

// Load ends the page that was shown, and with it its diagnostics, and starts another.
func (t *Tab) Load(address string) { t.Begin(address, "") }

// Print adds to what the page has logged.
func (t *Tab) Print(text string) {
	t.Feed([]byte(strings.ReplaceAll(buffer.Plain(text)+"\n", "\n", "\r\n")))
}

// Complain makes a diagnostic of a complaint, if it comes from a file of the workspace.
func (t *Tab) Complain(complaint record.Complaint) (location record.Location, found bool) {
	running := t.Running()
	if len(running) == 0 {
		return location, false
	}
	settings := t.core.settingsFor(running[0]).Diagnostics
	if location, found = locate.Complaint(complaint, t.whereRan(running[0], settings)); found {
		shown := wanted(running[0], []record.Location{location}, settings)
		t.Peek(t.page, func(record.Command, string) {
			t.page.locations = append(t.page.locations, shown...)
			t.page.Printed()
		})
	}
	return location, found
}

// page reads one page of a tab, whose errors come already parsed. Its fields are guarded by the terminal's lock.
type page struct {
	terminal  *Terminal
	locations []record.Location
	due       bool
}

func (*page) Line([]byte) {}
func (*page) Clear()      {}

func (p *page) Printed() {
	if !p.due {
		p.due = true
		time.AfterFunc(glance, func() { p.terminal.queue.add(p.look) })
	}
}

func (p *page) look() {
	var analysis record.Analysis
	p.terminal.Peek(p, func(command record.Command, _ string) {
		p.due, analysis = false, record.Analysis{Command: command, Locations: slices.Clone(p.locations)}
	})
	if analysis.Command.ID != "" {
		p.terminal.publish(analysis)
	}
}

func (p *page) Ended(command record.Command, _ string, _ record.Names) {
	p.terminal.queue.add(func() { p.terminal.publish(record.Analysis{Command: command}) })
}

// pages lists the pages that have logged something, in the tabs other than one.
func (c *Core) pages(except *Terminal) (pages []record.Command) {
	for _, t := range c.Terminals() {
		if t != except && t.IsTab() {
			pages = append(pages, t.Running()...)
		}
	}
	return slices.DeleteFunc(pages, func(page record.Command) bool { return page.Output == "" })
}
