package analysis

import (
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
)

// pageReader follows one page of a tab, whose errors come already parsed. Its fields are guarded by the
// terminal's lock.
type pageReader struct {
	tracker   *Tracker
	locations []record.Location
	isDue     bool // a call of publish is on its way
}

// Complain makes a diagnostic of an error in a tab's page, if it comes from a file of the workspace.
func (t *Tracker) Complain(complaint record.Complaint) (location record.Location, found bool) {
	running := t.terminal.Running()
	if len(running) == 0 {
		return location, false
	}
	page := running[0]
	settings := t.analyzer.settingsFor(page).Diagnostics
	location, found = locate.Complaint(complaint, t.locateContext(page, settings))
	if !found || isIgnored(page, settings) {
		return location, found
	}
	shown := withoutIgnored(record.Analysis{Command: page, Locations: []record.Location{location}}, settings)
	t.terminal.Local.Peek(t.page, func(record.Command, string) {
		t.page.locations = append(t.page.locations, shown.Locations...)
		t.page.Printed()
	})
	return location, true
}

// Withdraw takes back what Complain has returned.
func (t *Tracker) Withdraw(location record.Location) {
	t.terminal.Local.Peek(t.page, func(record.Command, string) {
		t.page.locations = slices.DeleteFunc(t.page.locations, func(shown record.Location) bool {
			return shown.Place == location.Place && shown.Message == location.Message
		})
		t.page.Printed()
	})
}

func (*pageReader) Line([]byte) {}
func (*pageReader) Clear()      {}

func (p *pageReader) Printed() {
	if !p.isDue {
		p.isDue = true
		time.AfterFunc(scanInterval, func() { p.tracker.queue.add(p.publish) })
	}
}

func (p *pageReader) publish() {
	var analysis record.Analysis
	p.tracker.terminal.Local.Peek(p, func(page record.Command, _ string) {
		p.isDue = false
		analysis = record.Analysis{Command: page, Locations: slices.Clone(p.locations)}
	})
	if analysis.Command.ID != "" {
		p.tracker.publish(analysis)
	}
}

// Ended takes the page's diagnostics away with it.
func (p *pageReader) Ended(page record.Command, _ string, _ record.Names) {
	p.tracker.queue.add(func() { p.tracker.publish(record.Analysis{Command: page}) })
}
