package browser

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// onRuntimeEvent turns what scripts log and throw into entries. The caller holds t.mu.
func (t *tab) onRuntimeEvent(s *session, event any) {
	switch event := event.(type) {
	case *runtime.EventExecutionContextCreated:
		var about struct {
			IsDefault bool
			FrameID   cdp.FrameID
		}
		if c := event.Context; json.Unmarshal(c.AuxData, &about) == nil && about.IsDefault {
			// A sandboxed frame has no origin of its own, so that of its address is used.
			origin := cmp.Or(originOf(c.Origin), t.frameOrigins[about.FrameID])
			s.worlds[c.ID] = world{frame: about.FrameID, origin: origin, uniqueID: c.UniqueID}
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
		// A world that is not known is an extension's.
		if w, known := s.worlds[event.ExecutionContextID]; known && len(event.Args) > 0 {
			t.messages.add(consoleEntry(event, w.origin))
		}
	case *runtime.EventExceptionThrown:
		if w, known := s.worlds[event.ExceptionDetails.ExecutionContextID]; known {
			t.messages.add(exceptionEntry(event.ExceptionDetails, w.origin))
		}
	case *log.EventEntryAdded:
		if s == t.session() {
			t.onBrowserMessage(event.Entry)
		}
	}
}

// onBrowserMessage takes the errors and warnings that the browser itself logs. Of those about
// requests, it keeps only what no other event reports: WebSockets, and requests that were under way
// before the tab was attached.
func (t *tab) onBrowserMessage(message *log.Entry) {
	e := entry{
		origin:   originOf(t.address),
		kind:     string(message.Level),
		severity: severities[string(message.Level)],
		text:     message.Text,
		trace:    trace{stack: framesOf(message.StackTrace)},
	}
	switch message.Source {
	case log.EntrySourceWorker:
		if e.stack == nil && message.URL != "" && message.LineNumber > 0 { // 0 also stands for no line.
			e.stack = []record.Frame{{Path: message.URL, Line: int(message.LineNumber) + 1}}
		}
	case log.EntrySourceNetwork:
		if t.requests.find(message.NetworkRequestID).id != "" || isFavicon(message.URL) {
			return
		}
		if message.NetworkRequestID != "" {
			e.kind = "request"
			e.text = message.URL + ": " + strings.TrimPrefix(message.Text, "Failed to load resource: ")
			t.requests.missed = append(t.requests.missed[max(0, len(t.requests.missed)-maxRequests):], message.URL)
		}
	}
	if e.severity != 0 {
		t.messages.add(e)
	}
}

var severities = map[string]record.Severity{"error": record.Error, "assert": record.Error, "warning": record.Warning}

func consoleEntry(event *runtime.EventConsoleAPICalled, origin string) entry {
	kind := string(event.Type)
	e := entry{origin: origin, kind: kind, severity: severities[kind], text: formatArguments(event.Args)}
	if e.severity == 0 {
		return e
	}
	// Where a logged Error was made says more than where it was logged, so its stack comes first.
	for _, arg := range event.Args {
		if _, stack := splitStack(arg); stack != nil && e.stack == nil {
			e.stack = stack
		}
	}
	isError := func(arg *runtime.RemoteObject) bool { return arg.Subtype == runtime.RemoteObjectSubtypeError }
	e.innocent = e.stack == nil && slices.ContainsFunc(event.Args, isError)
	e.stack = slices.Concat(e.stack, framesOf(event.StackTrace))
	return e
}

func exceptionEntry(details *runtime.ExceptionDetails, origin string) entry {
	e := entry{origin: origin, kind: "error", severity: record.Error, text: details.Text}
	if details.Exception != nil {
		e.text += " " + formatObject(details.Exception)
		_, e.stack = splitStack(details.Exception)
	}
	if e.stack == nil {
		e.stack = framesOf(details.StackTrace)
	}
	if e.stack == nil && details.URL != "" && details.ScriptID != "" {
		// A syntax error has a position, but no stack.
		e.stack = []record.Frame{frameAt(details.URL, details.LineNumber, details.ColumnNumber)}
		e.script = details.ScriptID
	}
	return e
}

// maxFrames is deep enough to get from a framework's code to the page's own.
const maxFrames = 20

// frameAt converts a position of the protocol's, which counts from 0.
func frameAt(address string, line, column int64) record.Frame {
	return record.Frame{Path: address, Line: int(line) + 1, Column: int(column) + 1}
}

func framesOf(stack *runtime.StackTrace) (frames []record.Frame) {
	for ; stack != nil; stack = stack.Parent {
		for _, f := range stack.CallFrames {
			if f.URL != "" && len(frames) < maxFrames {
				frame := frameAt(f.URL, f.LineNumber, f.ColumnNumber)
				frame.Function = f.FunctionName
				frames = append(frames, frame)
			}
		}
	}
	return frames
}

// stackLine matches what follows "at" in a stack, such as "render (http://localhost/app.js:3:14)".
var stackLine = lazy.Regexp(`^(?:async )?(?:(.*?) \()?([a-z-]+://\S+):(\d+):(\d+)\)?$`)

// splitStack splits an Error's description into its message and its stack. Other objects give neither.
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

var placeholder = lazy.Regexp(`%[sdifoOc%]`)

// formatArguments joins the arguments of console.log, and fills in the first one's placeholders.
func formatArguments(args []*runtime.RemoteObject) string {
	text := formatObject(args[0])
	rest := args[1:]
	if args[0].Type == runtime.RemoteObjectTypeString {
		text = placeholder().ReplaceAllStringFunc(text, func(mark string) string {
			if mark == "%%" {
				return "%"
			}
			if len(rest) == 0 {
				return mark
			}
			arg := rest[0]
			rest = rest[1:]
			if mark == "%c" { // Its argument is a CSS style.
				return ""
			}
			return formatObject(arg)
		})
	}
	for _, arg := range rest {
		text += " " + formatObject(arg)
	}
	return text
}

func formatObject(object *runtime.RemoteObject) string {
	var text string
	switch message, _ := splitStack(object); {
	case message != "":
		return message
	case object.Type == runtime.RemoteObjectTypeString && json.Unmarshal(object.Value, &text) == nil:
		return text
	case object.Preview != nil && (object.Subtype == "" || object.Subtype == runtime.RemoteObjectSubtypeArray):
		return formatPreview(object.Preview)
	}
	return cmp.Or(object.Description, string(object.Value), string(object.Type))
}

func formatPreview(preview *runtime.ObjectPreview) string {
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
