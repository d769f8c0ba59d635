// Package locate finds the source lines that a command's output complains about.
//
// The formats that it knows are listed in formats.go, which is also the place to add one.
//
// The work has four steps:
//
//  1. A [Scanner] sees every line as it streams, and keeps those that may name a location (classify.go).
//  2. The readers (read_*.go) turn the kept lines into findings, without I/O.
//  3. A resolver (resolver.go) looks for each finding's file on disk.
//  4. Package verdict says what each problem is about, and what the run has checked.
//
// Start reading at [Scanner.Line] for the first step, and at [Run.Read] for the others.
package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// These limits keep a build that fails everywhere from swamping the editor.
const (
	maxLocations = 500 // for one command
	maxRelated   = 20  // for one location
)

// PathMap turns a remote directory into a local one. A relative To starts at a root.
type PathMap struct{ From, To string }

// Context is where a command ran.
type Context struct {
	Command  record.Command
	Roots    []string // the workspace folders
	PathMaps []PathMap
	Exports  cmdline.Exports // those of its shell
}

// problem is a finding whose file has been found.
type problem struct {
	record.Location
	finding *finding
	file    string // what a run has to check for it to go, with symlinks resolved
}

// identity is what two reports of one problem have in common.
type identity struct {
	path, firstLine, test string
	line, start, part     int
}

// collector turns the findings of one build into problems.
type collector struct {
	resolver *resolver
	reading  *verdict.Reading
	// recall returns the place that an earlier scan found for a finding, since the file may have been edited.
	recall func(*finding) *problem

	hasSucceeded   bool // The line has ended with the exit code 0.
	hasFailedAlone bool // See parser.hasFailedAlone.

	problems []*problem
	seen     map[identity]*problem
	reported map[*finding]bool
	lost     []*finding // what tests have reported at lines that are not in the workspace
	isCut    bool       // There were more than maxLocations.
}

// collect resolves the worst findings first, so that the limits cut the mildest.
func (c *collector) collect(findings []*finding) {
	var worstFirst []*finding
	for _, f := range findings {
		if f.hasMarkers {
			worstFirst = append(worstFirst, c.resolver.conflicts(f)...)
		} else if !c.isFalse(f) {
			worstFirst = append(worstFirst, f)
		}
	}
	slices.SortStableFunc(worstFirst, func(a, b *finding) int {
		subtestFirst := strings.Count(b.test, "/") - strings.Count(a.test, "/") // Its parent may then be needless.
		return cmp.Or(cmp.Compare(a.severity, b.severity), cmp.Compare(a.confidence, b.confidence), subtestFirst)
	})
	for _, f := range worstFirst {
		if len(c.problems) == maxLocations {
			c.isCut = true
			break
		}
		if !c.reported[f.leader()] && !c.isNeedless(f) {
			c.add(f)
		}
	}
	slices.SortStableFunc(c.problems, func(a, b *problem) int { return a.finding.at - b.finding.at })
}

// isFalse reports whether a finding is no problem at all. It turns into a warning what a run has survived.
func (c *collector) isFalse(f *finding) bool {
	switch {
	case f.thread != "":
		failed, known := c.reading.Failed(f.thread)
		if failed {
			f.kind = record.TestProblem
			f.test = f.thread
		}
		return !failed && f.test == "" && (known && c.reading.InTests(f.at) || c.reading.ExitedWell())
	case f.said || f.kind == record.TestProblem:
		return false
	case f.stack && f.severity == record.Error:
		// Behind a pipe the exit code says nothing, so there only the form of the stack tells.
		return c.reading.ExitedWell() || c.reading.InTests(f.at) || c.hasSucceeded && f.isLogged
	case c.reading.ExitedWell() && f.severity == record.Error:
		f.severity = record.Warning
		return f.code == "" && f.kind != record.RuntimeProblem
	}
	return f.confidence == doubtful && c.reading.InTests(f.at)
}

// isNeedless reports whether a finding says nothing beside the problems that have been found.
func (c *collector) isNeedless(f *finding) bool {
	isBetter := func(p *problem) bool {
		switch {
		case f.test != "":
			return f.confidence == lastResort && isSameTest(p.finding, f)
		case f.confidence == doubtful:
			return p.finding.said && p.Severity == record.Error && !failureWords.matches(f.message)
		}
		return f.confidence == lastResort && p.Severity == record.Error
	}
	return f.confidence != certain && slices.ContainsFunc(c.problems, isBetter)
}

// countTwins notes for each problem which of the lines with its text it is on.
func (c *collector) countTwins() {
	byFile := map[string]map[string][]*problem{}
	for _, p := range c.problems {
		if byFile[p.Path] == nil {
			byFile[p.Path] = map[string][]*problem{}
		}
		if p.Twins == 0 { // One that an earlier scan has found was counted in the file as it was then.
			byFile[p.Path][p.Text] = append(byFile[p.Path][p.Text], p)
		}
	}
	for path, byText := range byFile {
		twins := map[string][]int{}
		number := 0
		for line := range strings.Lines(c.resolver.text(c.resolver.file(path))) {
			number++
			if text := strings.TrimRight(line, "\r\n"); byText[text] != nil {
				twins[text] = append(twins[text], number)
			}
		}
		for text, problems := range byText {
			for _, p := range problems {
				p.Twin, _ = slices.BinarySearch(twins[text], p.Line)
				p.Twins = len(twins[text])
			}
		}
	}
}

// justFailed is the message of a test about which nothing more is known.
const justFailed = "the test failed"

// borrowMessage gives such a test the last thing that a library, or the runner itself, has said about it.
func (c *collector) borrowMessage(f *finding) {
	if f.message != justFailed {
		return
	}
	for _, other := range c.lost {
		if other.test == f.test && isSameTest(other, f) {
			f.message = other.message
			f.details = other.details
		}
	}
}

func (c *collector) add(f *finding) {
	c.borrowMessage(f)
	p, ok := c.resolver.locate(f, c.reading)
	if earlier := c.recall(f); earlier != nil && (!ok || p.Text != earlier.Text) {
		p = &problem{Location: earlier.Location, finding: f, file: earlier.file}
	} else if !ok {
		if f.test != "" && len(c.resolver.places(f, f.sites)) == 0 {
			c.lost = append(c.lost, f)
		}
		return
	}
	c.reported[f.leader()] = true
	id := identity{
		path: p.Path, firstLine: firstLine(p.Message), test: p.Test, line: p.Line, start: p.Start,
		part: c.reading.RunsBefore(f.at),
	}
	if f.stack {
		id.start = 0 // In `throw new Error()`, Node points at both "throw" and "new".
	}
	if first := c.seen[id]; first == nil {
		c.seen[id] = p
		c.problems = append(c.problems, p)
	} else if len(p.Related) > len(first.Related) {
		first.Location = p.Location
	}
}
