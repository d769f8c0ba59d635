package browser

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"github.com/termlsp/termlsp/internal/record"
)

// heardRuntime turns what scripts log and throw into notes. The tab is locked.
func (t *tab) heardRuntime(s *session, event any) {
	switch event := event.(type) {
	case *runtime.EventExecutionContextCreated:
		var about struct {
			IsDefault bool
			FrameID   cdp.FrameID
		}
		if c := event.Context; json.Unmarshal(c.AuxData, &about) == nil && about.IsDefault {
			origin := cmp.Or(originOf(c.Origin), t.frameOrigins[about.FrameID]) // a sandbox has none of its own
			s.worlds[c.ID] = world{about.FrameID, origin, c.UniqueID}
		}
	case *runtime.EventExecutionContextDestroyed:
		for id, w := range s.worlds {
			if w.uniqueID == event.ExecutionContextUniqueID {
				delete(s.worlds, id)
			}
		}
	case *runtime.EventExecutionContextsCleared:
		clear(s.worlds)
	case *runtime.EventConsoleAPICalled:
		if w, known := s.worlds[event.ExecutionContextID]; known && len(event.Args) > 0 { // else it is an extension's
			t.journal.add(logged(event, w.origin))
		}
	case *runtime.EventExceptionThrown:
		if w, known := s.worlds[event.ExceptionDetails.ExecutionContextID]; known {
			t.journal.add(thrown(event.ExceptionDetails, w.origin))
		}
	case *log.EventEntryAdded:
		if s == t.session() {
			t.remarked(event.Entry)
		}
	}
}

// remarked takes the browser's own remarks. Of those on requests it wants only what no other event has
// told of: WebSockets, and what was under way before the tab was followed.
func (t *tab) remarked(entry *log.Entry) {
	n := note{origin: originOf(t.address), kind: string(entry.Level), severity: severities[string(entry.Level)], text: entry.Text, stack: framesOf(entry.StackTrace)}
	switch {
	case entry.Source != log.EntrySourceNetwork && n.stack == nil && entry.URL != "" && entry.Source == log.EntrySourceWorker:
		n.stack = []record.Frame{{Path: entry.URL, Line: int(entry.LineNumber) + 1}}
	case entry.Source != log.EntrySourceNetwork:
	case t.requests.find(entry.NetworkRequestID).id != "", strings.HasSuffix(entry.URL, "/favicon.ico"):
		return
	case entry.NetworkRequestID != "":
		n.kind, n.text = "request", entry.URL+": "+strings.TrimPrefix(entry.Text, "Failed to load resource: ")
		t.requests.missed = append(t.requests.missed[max(0, len(t.requests.missed)-maxRequests):], entry.URL)
	}
	if n.severity != 0 {
		t.journal.add(n)
	}
}

var severities = map[string]record.Severity{"error": record.Error, "assert": record.Error, "warning": record.Warning}

func logged(event *runtime.EventConsoleAPICalled, origin string) note {
	n := note{origin: origin, kind: string(event.Type), severity: severities[string(event.Type)], text: formatted(event.Args)}
	if n.severity == 0 {
		return n
	}
	for _, arg := range event.Args { // where a logged error was made says more than where it was logged
		if _, stack := splitStack(arg); stack != nil && n.stack == nil {
			n.stack = stack
		}
	}
	n.stack = slices.Concat(n.stack, framesOf(event.StackTrace))
	return n
}

func thrown(details *runtime.ExceptionDetails, origin string) note {
	n := note{origin: origin, kind: "error", severity: record.Error, text: details.Text}
	if details.Exception != nil {
		n.text += " " + shown(details.Exception)
		_, n.stack = splitStack(details.Exception)
	}
	if n.stack == nil {
		n.stack = framesOf(details.StackTrace)
	}
	if n.stack == nil && details.URL != "" { // a syntax error
		n.stack = []record.Frame{{Path: details.URL, Line: int(details.LineNumber) + 1, Column: int(details.ColumnNumber) + 1}}
	}
	return n
}

const maxFrames = 20

func framesOf(stack *runtime.StackTrace) (frames []record.Frame) {
	for ; stack != nil; stack = stack.Parent {
		for _, f := range stack.CallFrames {
			if f.URL != "" && len(frames) < maxFrames {
				frames = append(frames, record.Frame{Path: f.URL, Line: int(f.LineNumber) + 1, Column: int(f.ColumnNumber) + 1, Function: f.FunctionName})
			}
		}
	}
	return frames
}

var stackLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:async )?(?:(.*?) \()?([a-z-]+://\S+):(\d+):(\d+)\)?$`)
})

// splitStack takes an Error's description apart.
func splitStack(object *runtime.RemoteObject) (message string, frames []record.Frame) {
	if object.Subtype != runtime.RemoteObjectSubtypeError {
		return "", nil
	}
	parts := strings.Split(object.Description, "\n    at ")
	for _, part := range parts[1:min(len(parts), maxFrames)] {
		if m := stackLine().FindStringSubmatch(part); m != nil {
			line, _ := strconv.Atoi(m[3])
			column, _ := strconv.Atoi(m[4])
			frames = append(frames, record.Frame{Path: m[2], Line: line, Column: column, Function: m[1]})
		}
	}
	return parts[0], frames
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[sdifoOc%]`) })

// formatted fills in a first argument's placeholders, as the console does.
func formatted(args []*runtime.RemoteObject) string {
	text, rest := shown(args[0]), args[1:]
	if args[0].Type == runtime.RemoteObjectTypeString {
		text = placeholder().ReplaceAllStringFunc(text, func(mark string) string {
			if mark == "%%" {
				return "%"
			} else if len(rest) == 0 {
				return mark
			}
			arg := rest[0]
			if rest = rest[1:]; mark == "%c" { // a style
				return ""
			}
			return shown(arg)
		})
	}
	for _, arg := range rest {
		text += " " + shown(arg)
	}
	return text
}

func shown(object *runtime.RemoteObject) string {
	var text string
	switch message, _ := splitStack(object); {
	case message != "":
		return message
	case object.Type == runtime.RemoteObjectTypeString && json.Unmarshal(object.Value, &text) == nil:
		return text
	case object.Preview != nil && (object.Subtype == "" || object.Subtype == runtime.RemoteObjectSubtypeArray):
		return previewed(object.Preview)
	}
	return cmp.Or(object.Description, string(object.Value), string(object.Type))
}

func previewed(preview *runtime.ObjectPreview) string {
	isArray := preview.Subtype == runtime.ObjectPreviewSubtypeArray
	var parts []string
	for _, property := range preview.Properties {
		part := property.Value
		if property.Type == runtime.PropertyPreviewTypeString {
			part = strconv.Quote(part)
		}
		if !isArray {
			part = property.Name + ": " + part
		}
		parts = append(parts, part)
	}
	if preview.Overflow {
		parts = append(parts, "…")
	}
	if isArray {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
