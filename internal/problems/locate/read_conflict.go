package locate

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
)

// git words its conflicts in the user's language, but the file comes last in the line in nearly all of them, and
// the markers in the file are the same.

var conflictWithoutMarkers = &expression{source: `^CONFLICT \((?:modify/delete|rename/delete)\): (.+?) (?:deleted in|` +
	`renamed to) `}

// readConflict reads "CONFLICT (content): Merge conflict in a.txt", and a conflict that leaves no markers.
func (p *parser) readConflict() {
	f := &finding{kind: record.ConflictProblem, tool: "git", said: true, message: p.trimmed(0)}
	if m := conflictWithoutMarkers.groups(p.trimmed(0)); m != nil {
		f.sites = []site{{path: m[1], line: 1}}
	} else {
		f.sites = []site{{path: p.trimmed(0), line: 1, mayFollowWords: true}}
		f.hasMarkers = true
	}
	p.report(f)
}

// readForeignConflicts takes every line for a conflict, if git has failed to join two versions.
func (p *parser) readForeignConflicts() {
	joins := func(step cmdline.Step) bool {
		return step.Program() == "git" && slices.ContainsFunc(step.Args, func(word string) bool {
			return cmdline.OneOf(word, "merge rebase pull pop apply cherry-pick revert am")
		})
	}
	if !p.command.Failed() || !slices.ContainsFunc(p.invocation, joins) {
		return
	}
	const maxLines = 200
	for p.at = max(0, len(p.lines)-maxLines); p.at < len(p.lines); p.at++ {
		if p.formats[p.at] == nil {
			s := site{path: p.trimmed(0), line: 1, mayFollowWords: true}
			p.report(&finding{
				kind: record.ConflictProblem, tool: "git", said: true, sites: []site{s}, hasMarkers: true,
			})
		}
	}
}

// conflicts returns a finding for each conflict in the file that a finding names.
func (r *resolver) conflicts(f *finding) (each []*finding) {
	named := r.find(f, f.sites[0])
	if named == nil || named.path == "" {
		return nil
	}
	start := -1
	for i, line := range r.source(named).Lines {
		if strings.HasPrefix(line, "<<<<<<< ") {
			start = i
		}
		if theirs, found := strings.CutPrefix(line, ">>>>>>> "); found && start >= 0 {
			conflict := *f
			conflict.sites = []site{{path: named.real, line: start + 1}}
			ours := strings.TrimPrefix(r.source(named).Lines[start], "<<<<<<< ")
			conflict.message = "merge conflict between " + ours + " and " + theirs
			conflict.isToolGuessed = true // No command settles it while the markers are there.
			each = append(each, &conflict)
			start = -1
		}
	}
	return each
}
