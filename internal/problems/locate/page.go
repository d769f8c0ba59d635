package locate

import (
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// Complaint locates an error that a web page reported, at its innermost frame in the workspace's own code.
func Complaint(complaint record.Complaint, context Context) (record.Location, bool) {
	r := newResolver(context, parseCommandLine(record.Command{Cwd: context.Command.Cwd}, nil))
	f := &finding{message: complaint.Message, severity: complaint.Severity, tool: record.BrowserShell, stack: true}
	for _, frame := range complaint.Frames {
		s := site{
			line:   frame.Line,
			column: frame.Column,
			unit:   utf16Units,
			quote:  newQuote(frame.Text, ""),
			label:  inFunction(frame.Function),
		}
		for _, path := range possiblePaths(frame) {
			s.path = path
			if r.find(f, s) != nil {
				f.sites = append(f.sites, s)
				break
			}
		}
	}
	p, found := r.locate(f, nil)
	if !found {
		return record.Location{}, false
	}
	p.SeenAt = time.Now()
	return p.Location, true
}

// possiblePaths lists what a frame's path may be on disk: for /static/a.js, also static/a.js and a.js.
// A directory is only taken off if the frame has its line's text, by which to know the file.
func possiblePaths(frame record.Frame) []string {
	hasText := strings.TrimSpace(frame.Text) != ""
	paths := []string{frame.Path}
	for {
		first, rest, found := strings.Cut(paths[len(paths)-1], "/")
		if !found || first == "node_modules" || first != "" && !hasText {
			return paths
		}
		paths = append(paths, rest)
	}
}
