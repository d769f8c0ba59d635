package browser

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/network"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// entry is something that has happened in a tab: a new page, a hot update, a message, or a request to
// flush. The zero entry only wakes the writer, which then passes on the tab's title.
type entry struct {
	page    string // the address, if a new page is shown
	updated string // the address of a script that replaces a module, or several

	origin   string // the origin of the frame that the message came from
	kind     string // such as "log" or "request"
	text     string
	severity record.Severity // 0 unless it is an error or a warning
	trace

	flushed chan struct{} // closed once all earlier entries have been written
}

// Problem is an error or a warning of the page that is shown.
type Problem struct {
	Severity record.Severity
	Message  string
	File     string // a path in the workspace, or else as the browser names it
	Line     int
	Count    int

	firstFrame record.Frame
	modules    []string        // those on its stack, and the sources that their maps name
	location   record.Location // zero if it has no diagnostic
}

// tabLog queues a tab's entries, and keeps what has been written of them. The queue is needed because
// events must not block, while writing an entry may fetch a source map.
type tabLog struct {
	wake chan struct{}

	mu       sync.Mutex
	waiting  []entry
	dropped  int
	lines    []string // the output of the page that is shown
	problems []Problem
}

// These limits bound the memory that a page which logs without end can take.
const (
	maxWaiting  = 2000
	maxLines    = 1000
	maxProblems = 200
	maxText     = 4000 // characters of one message
	// maxUnmaskedText is higher, so that a secret that straddles maxText is still recognised.
	maxUnmaskedText = 4 * maxText
	// maxPrintedFrames is how much of a stack is printed. The innermost frames say the most.
	maxPrintedFrames = 5
)

// add queues an entry, and never waits for the writer.
func (l *tabLog) add(e entry) {
	if len(e.text) > maxUnmaskedText {
		e.text = strings.Clone(e.text[:maxUnmaskedText])
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) >= maxWaiting {
		// Drop the oldest ordinary message, or if there is none the oldest error or warning.
		at := slices.IndexFunc(l.waiting, func(e entry) bool {
			return e.page == "" && e.updated == "" && e.flushed == nil && e.severity == 0
		})
		if at < 0 {
			at = slices.IndexFunc(l.waiting, func(e entry) bool { return e.text != "" })
		}
		if at >= 0 {
			l.waiting = slices.Delete(l.waiting, at, at+1)
			l.dropped++
		}
	}
	l.waiting = append(l.waiting, e)
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// flushLog waits until all the entries that are queued have been written.
func (t *tab) flushLog(ctx context.Context) error {
	flushed := make(chan struct{})
	t.messages.add(entry{flushed: flushed})
	select {
	case <-flushed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// logWriter takes a tab's entries from the queue, masks and keeps them, and passes on those of the
// origins that are shared.
type logWriter struct {
	*tab
	log     Log    // nil until there is something to share
	address string // the page that the entries belong to, which the tab may have left since
	loaded  bool   // whether log has been told of that page
	// document is the one in which a tag was last looked for. A page with one missing image often has many.
	document struct {
		id   network.RequestID
		text string
	}
}

// writeLog runs until the tab ends.
func (t *tab) writeLog() {
	w := logWriter{tab: t}
	defer func() {
		t.browser.forget(t)
		if w.log != nil {
			w.log.Close()
		}
	}()
	for {
		select {
		case <-t.ctx.Done():
			return
		case <-t.messages.wake:
			if t.session() != nil {
				panics.Recover(w.write)
			}
		}
	}
}

func (w *logWriter) write() {
	l := &w.messages
	l.mu.Lock()
	entries := l.waiting
	if l.dropped > 0 {
		text := fmt.Sprintf("[%d messages were left out]", l.dropped)
		entries = slices.Insert(entries, 0, entry{origin: originOf(w.address), kind: "log", text: text})
	}
	l.waiting = nil
	l.dropped = 0
	l.mu.Unlock()
	// This is deferred so that a panic leaves no action waiting.
	defer func() {
		for _, e := range entries {
			if e.flushed != nil {
				close(e.flushed)
			}
		}
	}()
	if slices.ContainsFunc(entries, func(e entry) bool { return e.text != "" }) {
		// Learn the cookies before masking. If that fails, those that were in requests are still known.
		ctx, cancel := context.WithTimeout(w.ctx, timeouts.Limit(lookupTimeout))
		_, _ = w.cookies(ctx)
		cancel()
	}
	redact := w.browser.options.Privacy.Masker()
	verdicts := map[string]bool{}
	shares := func(origin string) bool {
		if _, judged := verdicts[origin]; !judged {
			verdicts[origin] = w.browser.guard.shares(origin)
		}
		return verdicts[origin]
	}
	for _, e := range entries {
		if e.page != "" {
			w.startPage(e.page)
		}
		if e.updated != "" {
			w.dropOutdated(e.updated, shares)
		}
		shared := shares(originOf(w.address)) && w.ensureLog(redact)
		if e.text != "" && (e.origin == originOf(w.address) || shares(e.origin)) {
			e.text = fmt.Sprintf("%.*s", maxText, redact(e.text))
			w.writeMessage(e, shared, shares)
		}
	}
	if address, title := w.addressAndTitle(); w.loaded && originOf(address) == originOf(w.address) {
		w.log.Rename(fmt.Sprintf("%.100s", redact(cmp.Or(title, address))))
	}
}

// startPage forgets the last page's output, and closes the log if the new page is not shared.
func (w *logWriter) startPage(address string) {
	w.messages.mu.Lock()
	w.messages.lines = nil
	w.messages.problems = nil
	w.messages.mu.Unlock()
	w.address = address
	if w.loaded && !w.browser.guard.shares(originOf(address)) {
		w.log.Close()
		w.log = nil
	}
	w.loaded = false
}

// dropOutdated drops the problems that name a module which has been replaced, or whose stacks go through it. One
// that is not mended is logged again when the new code runs.
func (w *logWriter) dropOutdated(update string, shares func(origin string) bool) {
	w.messages.mu.Lock()
	all := w.messages.problems
	w.messages.mu.Unlock()
	if len(all) == 0 {
		return
	}
	replaces := w.scripts.replacedBy(w.ctx, update, shares)
	isOutdated := func(p Problem) bool {
		return slices.ContainsFunc(p.modules, replaces) || mentions(p.Message, update)
	}
	w.messages.mu.Lock()
	w.messages.problems = slices.DeleteFunc(slices.Clone(all), isOutdated)
	w.messages.mu.Unlock()
	for _, problem := range all {
		if isOutdated(problem) && problem.location.Path != "" && w.log != nil {
			w.log.Withdraw(problem.location)
		}
	}
}

// mentions reports whether a message has a module's address or its path, as that of a failed request does.
func mentions(message, module string) bool {
	return slices.ContainsFunc(strings.Fields(message), func(word string) bool {
		return pathOf(strings.Trim(word, `'".,:()`)) == pathOf(module)
	})
}

// ensureLog opens the log and tells it of the page, if need be. It reports whether there is a log.
func (w *logWriter) ensureLog(redact func(string) string) bool {
	if w.log == nil && w.address != blank {
		var err error
		w.log, err = w.browser.options.NewLog()
		if err != nil {
			slog.Warn("a tab is not followed", "error", err)
		}
	}
	if w.log != nil && !w.loaded {
		w.log.Load(redact(w.address))
		w.loaded = true
	}
	return w.log != nil
}

// writeMessage keeps a masked message, and passes it to the log if the page is shared.
func (w *logWriter) writeMessage(e entry, shared bool, shares func(origin string) bool) {
	l := &w.messages
	text := e.kind + ": " + e.text
	if e.severity != 0 && !l.countRepeat(e) {
		stack, sure, modules := w.place(e.trace, shares)
		problem := Problem{Severity: e.severity, Message: e.text, Count: 1, firstFrame: cmp.Or(e.stack...)}
		problem.modules = modules
		if len(sure) > 0 {
			problem.File = sure[0].Path
			problem.Line = sure[0].Line
		}
		text += printedFrames(stack)
		if shared {
			complaint := record.Complaint{Severity: e.severity, Message: e.text, Frames: sure}
			if location, found := w.log.Complain(complaint); found {
				problem.File = location.Path
				problem.Line = location.Line
				problem.location = location
			}
		}
		l.mu.Lock()
		l.problems = append(l.problems, problem)
		l.mu.Unlock()
	}
	l.mu.Lock()
	l.lines = append(l.lines[max(0, len(l.lines)+1-maxLines):], text)
	l.mu.Unlock()
	if shared {
		w.log.Print(text)
	}
}

// countRepeat counts a problem that is already listed, and reports whether it was. Once the list is
// full, it reports true for every problem.
func (l *tabLog) countRepeat(e entry) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	at := slices.IndexFunc(l.problems, func(p Problem) bool {
		return p.Message == e.text && p.firstFrame == cmp.Or(e.stack...)
	})
	if at >= 0 {
		l.problems[at].Count++
	}
	return at >= 0 || len(l.problems) >= maxProblems
}

// printedFrames writes the top of a stack as Node does, with a newline before each frame.
func printedFrames(stack []record.Frame) string {
	var text strings.Builder
	for _, frame := range stack[:min(len(stack), maxPrintedFrames)] {
		function := cmp.Or(frame.Function, "<anonymous>")
		fmt.Fprintf(&text, "\n    at %s (%s:%d:%d)", function, frame.Path, frame.Line, max(frame.Column, 1))
	}
	return text.String()
}
