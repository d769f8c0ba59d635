package locate

import (
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// Complaint finds the innermost frame of a page's complaint that is in the workspace's own code.
func Complaint(complaint record.Complaint, context Context) (record.Location, bool) {
	r := newResolver(context, parseCommandLine(record.Command{Cwd: context.Command.Cwd}))
	f := &finding{message: complaint.Message, severity: complaint.Severity, tool: record.BrowserShell, stack: true}
	for _, frame := range complaint.Frames {
		s := site{line: frame.Line, column: frame.Column, unit: utf16Units, quote: newQuote(frame.Text, ""), label: inFunction(frame.Function)}
		for _, s.path = range spellings(frame) {
			if r.find(f, s) != nil {
				f.sites = append(f.sites, s)
				break
			}
		}
	}
	return r.locate(f)
}

// spellings lists what a frame's path may be on disk. A server's prefix is only taken off if
// there is a line by which to know the file.
func spellings(frame record.Frame) []string {
	paths := []string{frame.Path}
	for rest, more := frame.Path, true; more; {
		var first string
		if first, rest, more = strings.Cut(rest, "/"); !more || first == "node_modules" || first != "" && strings.TrimSpace(frame.Text) == "" {
			break
		}
		paths = append(paths, rest)
	}
	return paths
}
