package locate

import (
	"cmp"
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// maxChecks bounds what a watcher's earlier builds add to its verdict. Those of the latest builds are kept.
const maxChecks = 256

// Run follows one command from one scan of its output to the next. A watcher's problems stand until a later build
// has checked them. The zero value is ready. It is not safe for concurrent use.
type Run struct {
	// These are of the builds before the one with the number build.
	standing []record.Location
	checks   []record.Check

	build     int
	sightings map[sightingKey]*sighting
	began     map[checkKey]time.Time
	checkers  map[string]bool // those that have checked something
}

// sightingKey finds a finding again in the next scan.
type sightingKey struct {
	printedAt int64 // the number of its line in the output
	message   string
}

// sighting is a problem as it was first found.
type sighting struct {
	problem *problem
	checked bool // A later run of its tool, in the same build, has not reported it.
}

type checkKey struct {
	checker   string
	printedAt int64
}

// Read returns the problems that stand in a command's output, in order, and what the command has checked.
func (r *Run) Read(findings Findings, context Context) ([]record.Location, []record.Check) {
	invocation := parseCommandLine(context.Command, context.Exports)
	builds := findings.builds()
	if context.Command.IsLog() {
		return r.readLog(builds[0], context, invocation)
	}
	if invocation.onlyDisplays() || invocation.listsProblems() {
		return nil, nil
	}
	for _, b := range builds[:len(builds)-1] {
		if b.number >= r.build {
			r.settle(b, context, invocation)
		}
	}
	last := builds[len(builds)-1]
	current, checks, _ := r.readBuild(last, context, invocation)
	locations := slices.Concat(r.standing, current)
	return withoutRepeats(locations[max(0, len(locations)-maxLocations):]), slices.Concat(r.checks, checks)
}

// readLog lets a log check nothing but the last of its name, since what has passed on another machine may fail here.
func (r *Run) readLog(b build, context Context, invocation invocation) ([]record.Location, []record.Check) {
	locations, _, reading := r.readBuild(b, context, invocation)
	return withoutRepeats(locations), []record.Check{{At: context.Command.StartedAt, Conditions: reading.OwnLine()}}
}

// settle reads a build that another has followed. Its problems stand only if their tool will say when they go.
func (r *Run) settle(b build, context Context, invocation invocation) {
	context.Command.ExitCode = nil // That is the last build's.
	locations, checks, reading := r.readBuild(b, context, invocation)
	locations = slices.DeleteFunc(locations, func(l record.Location) bool { return !reading.Reports(l) })
	r.standing = withoutRepeats(append(r.standing, locations...))
	r.standing = r.standing[max(0, len(r.standing)-maxLocations):]
	r.checks = append(r.checks, checks...)
	r.checks = r.checks[max(0, len(r.checks)-maxChecks):]
	r.build = b.number + 1
	r.sightings = nil
	r.began = nil
}

func (r *Run) readBuild(b build, context Context, v invocation) ([]record.Location, []record.Check, *verdict.Reading) {
	if r.sightings == nil {
		r.sightings = map[sightingKey]*sighting{}
		r.began = map[checkKey]time.Time{}
	}
	p := parse(b, context.Command, v)
	keyOf := func(f *finding) sightingKey { return sightingKey{printedAt: p.numbers[f.at], message: f.message} }
	c := newCollector(p, b, context)
	c.recall = func(f *finding) *problem {
		if seen := r.sightings[keyOf(f)]; seen != nil {
			return seen.problem
		}
		return nil
	}
	c.collect(p.findings)
	hasLogged := c.hasSucceeded && slices.ContainsFunc(p.findings, func(f *finding) bool { return f.isLogged })
	if c.hasNoError() && !hasLogged && c.reading.MayHaveFailed() {
		c.collectMentions(p.readAnyMention())
	}
	if c.isCut {
		c.reading.Lose()
	}
	c.countTwins()

	now := cmp.Or(context.Command.EndedAt, time.Now())
	sightings := map[sightingKey]*sighting{}
	for _, found := range c.problems {
		c.reading.Add(found.forVerdict())
		seen := cmp.Or(r.sightings[keyOf(found.finding)], &sighting{problem: found})
		found.SeenAt = cmp.Or(seen.problem.SeenAt, now)
		sightings[keyOf(found.finding)] = seen
	}
	r.sightings = sightings

	var judge verdict.Judge
	var checks []record.Check
	for _, check := range c.reading.Checks() {
		check.At = r.beginning(checkKey{checker: check.Checker, printedAt: p.number(check.Line)}, context.Command, now)
		checks = append(checks, check.Check)
		r.standing = slices.DeleteFunc(r.standing, func(l record.Location) bool { return judge.Covers(check.Check, l) })
		for _, found := range c.problems {
			if c.reading.Follows(check, found.finding.at) && judge.Covers(check.Check, found.Location) {
				sightings[keyOf(found.finding)].checked = true
			}
		}
	}

	// A command that fails in the end may have run one tool in several settings, as tox does, and not in a loop.
	keepsAll := !verdict.Interrupted(context.Command) && c.reading.MayHaveFailed() && !loops(context.Command)
	var locations []record.Location
	for _, found := range c.problems {
		if keepsAll || context.Command.IsLog() || !sightings[keyOf(found.finding)].checked {
			locations = append(locations, found.Location)
		}
	}
	return locations, checks, c.reading
}

// beginning returns when a tool began the run that has made a check: the first time with the command, and
// later when the check was first seen.
func (r *Run) beginning(key checkKey, command record.Command, now time.Time) time.Time {
	if _, known := r.began[key]; !known {
		r.began[key] = now
		if !r.checkers[key.checker] || command.Ended() && r.build == 0 {
			r.began[key] = command.StartedAt
		}
	}
	if r.checkers == nil {
		r.checkers = map[string]bool{}
	}
	r.checkers[key.checker] = true
	return r.began[key]
}

// withoutRepeats keeps the last report of each problem.
func withoutRepeats(locations []record.Location) []record.Location {
	seen := map[identity]bool{}
	var kept []record.Location
	for _, l := range slices.Backward(locations) {
		id := identity{path: l.Path, firstLine: firstLine(l.Message), line: l.Line, start: l.Start}
		if !seen[id] {
			seen[id] = true
			kept = append(kept, l)
		}
	}
	slices.Reverse(kept)
	return kept
}
