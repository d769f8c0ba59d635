package browser

import (
	"context"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// trace is what the browser says of where a message comes from. Where it knows no place, it often makes one up,
// so a place counts only if [logWriter.place] can confirm it.
type trace struct {
	stack []record.Frame // Its paths are the addresses of scripts.
	// innocent says that the stack shows who has asked for something or has logged it, while the fault is elsewhere.
	innocent bool
	// script is set if the stack is only a position, and is the id of the text in which that position counts.
	script cdp.ScriptID
	// tag is set if the stack is only where the parser of a document stood.
	tag *tag
}

// tag is the element of a document that may have made a request.
type tag struct {
	session  *session
	document network.RequestID
	address  string // what it has asked for, before any redirect
}

// place returns a trace's frames in the sources, and those of them that may be marked. modules are the scripts and
// the sources that the trace goes through.
func (w *logWriter) place(from trace, shares func(origin string) bool) (stack, sure []record.Frame, modules []string) {
	switch {
	case from.tag != nil:
		stack = w.placeTag(*from.tag, from.stack[0])
	case from.script != "" && !w.scripts.holds(from.script, from.stack[0]):
		// Such an error has the page's address, with 1:1, or with a position in the JSON that was parsed.
	default:
		stack, modules = w.scripts.mapStack(w.ctx, from.stack, shares)
	}
	for _, frame := range from.stack {
		modules = append(modules, moduleOf(frame.Path))
	}
	for _, frame := range stack {
		// A server may have changed the file, so a line's number means nothing without a map or the line's text.
		if !from.innocent && (frame.Mapped || frame.Text != "") {
			sure = append(sure, frame)
		}
	}
	return stack, sure, modules
}

// placeTag returns the line of a document that names what a tag has asked for, if there is one.
func (w *logWriter) placeTag(t tag, parser record.Frame) []record.Frame {
	if w.document.id != t.document && t.session.ready.Load() {
		w.document.id = t.document
		w.document.text = w.responseBody(t.session, t.document)
	}
	number := lineNaming(t.address, w.document.text, parser.Line)
	if number == 0 {
		return nil
	}
	return []record.Frame{{Path: pathOf(parser.Path), Line: number, Text: lineOf(w.document.text, number)}}
}

// responseBody returns a document as the browser has got it, or "". It waits briefly for one that is still arriving.
func (t *tab) responseBody(s *session, id network.RequestID) (text string) {
	ctx, cancel := context.WithTimeout(t.ctx, timeouts.Limit(lookupTimeout))
	defer cancel()
	_ = poll(ctx, func() (bool, error) {
		t.mu.Lock()
		request := t.requests.find(id)
		isArriving := request.id != "" && !request.ended
		t.mu.Unlock()
		found, err := cdp.Call(ctx, s, network.GetResponseBody, network.GetResponseBodyParams{RequestID: id})
		text = string(found.Body)
		return err == nil || !isArriving, nil
	})
	return text
}

// lineNaming returns the number of the line that has an address's file name, at or just above the parser's, or 0.
// The parser stands at the end of the tag. If a script or a style has made the request, it stands anywhere.
func lineNaming(address, document string, parserLine int) int {
	const maxTagLines = 12
	parsed, err := url.Parse(address)
	if err != nil {
		return 0
	}
	escaped := regexp.QuoteMeta(path.Base(parsed.EscapedPath()))
	plain := regexp.QuoteMeta(strings.ToValidUTF8(path.Base(parsed.Path), ""))
	name := regexp.MustCompile(`(^|[/"'=(,\s])(` + escaped + `|` + plain + `)($|[/"'>?#),\s])`)
	lines := strings.Split(document, "\n")
	if parserLine > len(lines) {
		return 0
	}
	first := max(0, parserLine-maxTagLines)
	for i, line := range slices.Backward(lines[first:parserLine]) {
		if name.MatchString(line) {
			return first + i + 1
		}
	}
	return 0
}
