package browser

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// note is something that has happened in a tab. The zero note only has the title looked at.
type note struct {
	page string // set if a new page is shown

	origin   string // of the frame that it came from
	kind     string // such as "log" or "request"
	text     string
	severity record.Severity // 0 for what is no complaint
	stack    []record.Frame  // whose paths are scripts' addresses

	reached chan struct{} // closed once all before it has been written
}

// Problem is an error or a warning of the page that is shown.
type Problem struct {
	Severity record.Severity
	Message  string
	File     string // in the workspace, or else as the browser names it
	Line     int
	Count    int

	firstFrame record.Frame
}

// journal takes notes at once, and has them written down apart from the browser's events.
type journal struct {
	wake chan struct{}

	mu       sync.Mutex
	waiting  []note
	dropped  int
	lines    []string // of the page that is shown
	problems []Problem
}

const (
	maxWaiting  = 2000
	maxLines    = 1000
	maxProblems = 200
	maxText     = 4000 // characters of one message
)

func (j *journal) add(n note) {
	const beforeMasking = 4 * maxText
	if len(n.text) > beforeMasking {
		n.text = strings.Clone(n.text[:beforeMasking])
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.waiting) >= maxWaiting { // chatter goes before a complaint, and the old before the new
		at := slices.IndexFunc(j.waiting, func(n note) bool { return n.page == "" && n.reached == nil && n.severity == 0 })
		if at < 0 {
			at = slices.IndexFunc(j.waiting, func(n note) bool { return n.text != "" })
		}
		if at >= 0 {
			j.waiting, j.dropped = slices.Delete(j.waiting, at, at+1), j.dropped+1
		}
	}
	j.waiting = append(j.waiting, n)
	select {
	case j.wake <- struct{}{}:
	default:
	}
}

// settle waits until all that the page has logged so far has been written down.
func (t *tab) settle(ctx context.Context) error {
	reached := make(chan struct{})
	t.journal.add(note{reached: reached})
	select {
	case <-reached:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// scribe writes a tab's notes down, and passes on those of the origins that are shared.
type scribe struct {
	*tab
	log     Log // nil until there is something to share
	address string
	loaded  bool // the log knows of this page
}

func (t *tab) keepLog() {
	s := scribe{tab: t}
	defer func() {
		if t.browser.forget(t); s.log != nil {
			s.log.Close()
		}
	}()
	for {
		select {
		case <-t.ctx.Done():
			return
		case <-t.journal.wake:
			if t.session() != nil {
				panics.Recover(s.write)
			}
		}
	}
}

func (s *scribe) write() {
	j := &s.journal
	j.mu.Lock()
	notes := j.waiting
	if j.dropped > 0 {
		notes = slices.Insert(notes, 0, note{origin: originOf(s.address), kind: "log", text: fmt.Sprintf("[%d messages were left out]", j.dropped)})
	}
	j.waiting, j.dropped = nil, 0
	j.mu.Unlock()
	defer func() {
		for _, n := range notes {
			if n.reached != nil {
				close(n.reached)
			}
		}
	}()
	if slices.ContainsFunc(notes, func(n note) bool { return n.text != "" }) {
		ctx, cancel := context.WithTimeout(s.ctx, timeouts.Limit(time.Second))
		_, _ = s.cookies(ctx) // those of requests are known anyway
		cancel()
	}
	redact, verdicts := s.browser.options.Privacy.Masker(), map[string]bool{}
	shares := func(origin string) bool {
		if _, judged := verdicts[origin]; !judged {
			verdicts[origin] = s.browser.guard.shares(origin)
		}
		return verdicts[origin]
	}
	for _, n := range notes {
		if n.page != "" {
			s.turnTo(n.page)
		}
		shared := shares(originOf(s.address)) && s.share(redact)
		if n.text != "" && (n.origin == originOf(s.address) || shares(n.origin)) {
			n.text = fmt.Sprintf("%.*s", maxText, redact(n.text))
			s.enter(n, shared, shares)
		}
	}
	if address, title := s.shown(); s.loaded && originOf(address) == originOf(s.address) {
		s.log.Rename(fmt.Sprintf("%.100s", redact(cmp.Or(title, address))))
	}
}

func (s *scribe) turnTo(address string) {
	s.journal.mu.Lock()
	s.journal.lines, s.journal.problems = nil, nil
	s.journal.mu.Unlock()
	if s.address = address; s.loaded && !s.browser.guard.shares(originOf(address)) {
		s.log.Close()
		s.log = nil
	}
	s.loaded = false
}

// share tells the log of the page, and reports whether there is one.
func (s *scribe) share(redact func(string) string) bool {
	if s.log == nil && s.address != blank {
		var err error
		if s.log, err = s.browser.options.NewLog(); err != nil {
			slog.Warn("a tab is not followed", "error", err)
		}
	}
	if s.log != nil && !s.loaded {
		s.log.Load(redact(s.address))
		s.loaded = true
	}
	return s.log != nil
}

func (s *scribe) enter(n note, shared bool, shares func(origin string) bool) {
	text, j := n.kind+": "+n.text, &s.journal
	if n.severity != 0 && !j.repeats(n) {
		stack := s.scripts.original(s.ctx, n.stack, shares)
		problem := Problem{Severity: n.severity, Message: n.text, Count: 1, firstFrame: cmp.Or(n.stack...)}
		if len(stack) > 0 {
			problem.File, problem.Line = stack[0].Path, stack[0].Line
		}
		for _, frame := range stack[:min(len(stack), 5)] {
			text += fmt.Sprintf("\n    at %s (%s:%d:%d)", cmp.Or(frame.Function, "<anonymous>"), frame.Path, frame.Line, max(frame.Column, 1))
		}
		if shared {
			if location, found := s.log.Complain(record.Complaint{Severity: n.severity, Message: n.text, Frames: stack}); found {
				problem.File, problem.Line = location.Path, location.Line
			}
		}
		j.mu.Lock()
		j.problems = append(j.problems, problem)
		j.mu.Unlock()
	}
	j.mu.Lock()
	j.lines = append(j.lines[max(0, len(j.lines)+1-maxLines):], text)
	j.mu.Unlock()
	if shared {
		s.log.Print(text)
	}
}

// repeats counts a complaint that has been made before. Once there are too many, all are taken for repeats.
func (j *journal) repeats(n note) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	at := slices.IndexFunc(j.problems, func(p Problem) bool { return p.Message == n.text && p.firstFrame == cmp.Or(n.stack...) })
	if at >= 0 {
		j.problems[at].Count++
	}
	return at >= 0 || len(j.problems) >= maxProblems
}
