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
			if r.find(f, s) != nil || r.renumber(f, &s) {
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

// renumber moves a site to the only line of its file that is the one quoted, and reports whether there is one. With no
// source map, as webpack has by default, a module keeps its name and most of its lines, but not their numbers.
func (r *resolver) renumber(f *finding, s *site) bool {
	if len(s.quote.text) <= maxWordBytes {
		return false
	}
	var numbers []int
	for i, line := range strings.Split(r.text(r.find(f, site{path: s.path, line: 1})), "\n") {
		if withoutSpace(line) == s.quote.text {
			numbers = append(numbers, i+1)
		}
	}
	if len(numbers) == 1 {
		s.line = numbers[0]
	}
	return len(numbers) == 1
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
