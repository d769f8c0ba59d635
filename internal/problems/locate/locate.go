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

// These limits keep a build that fails everywhere from swamping the editor.
const (
	maxLocations = 500 // for one command
	maxRelated   = 20  // for one location
)

// Pattern is a user's own format. Regexp has the named groups file and line, and may have
// column, severity, message and code.
type Pattern struct {
	Regexp   *regexp.Regexp
	Severity record.Severity // used when the line names none; zero means an error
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
	path, firstLine string
	line, start     int
}

// collect resolves the worst findings first, so that the limits cut the mildest.
func collect(findings []*finding, r *resolver) []record.Location {
	worstFirst := slices.Clone(findings)
	slices.SortStableFunc(worstFirst, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.severity, b.severity), cmp.Compare(a.confidence, b.confidence))
	})

	located := map[*finding]*record.Location{}
	seen := map[identity]*record.Location{}
	reported := map[*finding]bool{}
	for _, f := range worstFirst {
		if len(located) == maxLocations {
			break
		}
		needless := f.confidence == lastResort && len(located) > 0
		if needless || reported[f.leader()] {
			continue
		}
		location, ok := r.locate(f)
		if !ok {
			continue
		}
		reported[f.leader()] = true
		id := identity{
			path:      location.Path,
			firstLine: firstLine(location.Message),
			line:      location.Line,
			start:     location.Start,
		}
		if f.stack {
			id.start = 0 // In `throw new Error()`, Node points at both "throw" and "new".
		}
		if first := seen[id]; first == nil {
			seen[id] = &location
			located[f] = &location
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
