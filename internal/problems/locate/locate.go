// Package locate finds the source lines that a command's output complains about.
//
// The formats that it knows are listed in formats.go, which is also the place to add one.
//
// The work has three steps:
//
//  1. A [Scanner] sees every line as it streams, and keeps those that may name a location (classify.go).
//  2. The readers (read_*.go) turn the kept lines into findings, without I/O.
//  3. A resolver (resolver.go) looks for each finding's file on disk.
//
// Start reading at [Scanner.Line] for the first step, and at [Findings.Locate] for the other two.
package locate

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/termlsp/termlsp/internal/record"
)

const (
	maxLocations = 500
	maxRelated   = 20
)

// Pattern is a user's own format. Regexp has the named groups file and line, and may have
// column, severity, message and code.
type Pattern struct {
	Regexp   *regexp.Regexp
	Severity record.Severity // when the line names none; zero means an error
}

// PathMap turns a remote directory into a local one. A relative To starts at a root.
type PathMap struct{ From, To string }

// Context is where a command ran.
type Context struct {
	Command  record.Command
	Roots    []string // the workspace folders
	PathMaps []PathMap
}

// Locate resolves the findings against the disk. Locations come in the order of the output.
func (f Findings) Locate(context Context) []record.Location {
	if f.Empty() {
		return nil
	}
	invocation := parseCommandLine(context.Command)
	if invocation.onlyDisplays() {
		return nil
	}
	findings := parse(f.lines(), f.patterns, context.Command, invocation)
	return collect(findings, newResolver(context, invocation))
}

// identity is what two reports of one problem have in common.
type identity struct {
	path, headline string
	line, start    int
}

// collect resolves the worst findings first, so that the limits cut the mildest.
func collect(findings []*finding, r *resolver) []record.Location {
	byUrgency := slices.Clone(findings)
	slices.SortStableFunc(byUrgency, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.severity, b.severity), cmp.Compare(a.standing, b.standing))
	})

	located := map[*finding]*record.Location{}
	seen := map[identity]*record.Location{}
	reported := map[*finding]bool{}
	for _, f := range byUrgency {
		if len(located) == maxLocations {
			break
		}
		if f.standing == lastResort && len(located) > 0 || reported[f.leader()] {
			continue
		}
		location, ok := r.locate(f)
		if !ok {
			continue
		}
		reported[f.leader()] = true
		id := identity{location.Path, headline(location.Message), location.Line, location.Start}
		if f.stack {
			id.start = 0 // the throw and the new Error after it are one problem
		}
		if first := seen[id]; first == nil {
			seen[id], located[f] = &location, &location
		} else if len(location.Related) > len(first.Related) {
			*first = location
		}
	}

	var locations []record.Location
	for _, f := range findings {
		if location := located[f]; location != nil {
			locations = append(locations, *location)
		}
	}
	return locations
}
