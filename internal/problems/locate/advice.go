package locate

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/suggest"
	"github.com/termlsp/termlsp/internal/record"
)

// This file finds what a tool has offered for a problem: an edit, or to fix it itself.

// maxReportLines is more than a report with several suggestions takes.
const maxReportLines = 120

// linesFrom returns the kept lines from an index on, as far as none is missing.
func (p *parser) linesFrom(at int) []string {
	lines := p.lines[at:min(len(p.lines), at+maxReportLines)]
	if end := slices.Index(lines, gap); end >= 0 {
		return lines[:end]
	}
	return lines
}

// edits returns the tool's suggestions for an error that it has reported at a place.
func (r *resolver) edits(f *finding, raised found, message string) []record.Edit {
	if !raised.isAsQuoted {
		return nil
	}
	open := func(path string) *suggest.Source {
		in := raised.file
		if path != "" {
			in = r.find(f, site{path: path, line: 1})
		}
		if r.text(in) == "" || r.isLibrary(in) {
			return nil
		}
		if in.editable == nil {
			in.editable = suggest.NewSource(in.path, r.text(in))
		}
		return in.editable
	}
	return suggest.Edits(suggest.Report{
		Tool: f.tool, Message: message, Place: raised.Place, IsThrown: f.stack || f.test != "", Lines: f.lines, Open: open,
	})
}

// fixPromises are how linters say that they can fix a problem: in its own report, or in their summary, which does
// not say which problems.
var fixPromises = []struct {
	own, summary string
	// lines is how far above or below the position its own promise may be.
	lines [2]int
}{
	{own: " [*] ", lines: [2]int{-1, 0}},                       // ruff
	{own: " [Correctable] "},                                   // rubocop
	{own: " Safe fix: ", lines: [2]int{0, linesOfBiomeReport}}, // biome
	{summary: "potentially fixable with the "},                 // eslint and stylelint
	{summary: "(run `cargo fix "},
	{summary: "(run `cargo clippy --fix"},
}

const linesOfBiomeReport = 40

// noteFixable marks the findings that their tool has said that it can fix.
func (p *parser) noteFixable() {
	for _, promise := range fixPromises {
		isSaid := func(line string) bool { return strings.Contains(line, promise.own+promise.summary) }
		if len(p.findings) == 0 || !slices.ContainsFunc(p.lines, isSaid) {
			continue
		}
		for i, f := range p.findings {
			from := max(0, f.at+promise.lines[0])
			to := min(len(p.lines), f.at+promise.lines[1]+1)
			if i > 0 {
				from = min(f.at, max(from, p.findings[i-1].at+1))
			}
			if i+1 < len(p.findings) {
				to = max(f.at+1, min(to, p.findings[i+1].at))
			}
			isLint := f.code != "" && !isRustError.matches(f.code)
			if promise.summary != "" && (isLint || f.severity == record.Warning) ||
				promise.own != "" && slices.ContainsFunc(p.lines[from:to], isSaid) {
				f.isFixable = true
			}
		}
	}
}

var isRustError = &expression{source: `^E\d{4}$`}
