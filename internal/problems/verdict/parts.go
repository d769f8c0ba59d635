package verdict

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// part is one run of one checker within a command.
type part struct {
	checker     *checker
	call        *call // nil if its line is not known
	origin      origin
	first, last int    // the indexes of its first and its last sign; wholeRun if it has none
	dir         string // where it has said that it runs
	unit        string // the binary that cargo runs
	lastPackage int    // the index of the last sign that collected tests

	signed, ended, stopped, green bool
	listsPassed                   bool // What follows is the output of tests that have passed.

	counts   counts
	filters  []record.Filter // those that the output gives
	files    []*file
	current  *file // the one to which a test with no file belongs
	problems []Problem
}

// origin says where a part's line was found.
type origin uint8

const (
	typed    origin = iota
	echoed          // make or npm has printed it.
	scripted        // It is in the makefile or the script that was run.
)

// file is what the output says of a file, a Go package, a class or a binary. That with no path and no unit has
// the tests that were named with none.
type file struct {
	path, unit              string
	begun, finished, green  bool
	skippedWhole, stopped   bool
	passed, failed, skipped []string
	failedAt                []int // the index of the line that names each of failed
}

func (p *part) file(path, unit string) *file {
	for _, f := range slices.Backward(p.files) {
		if f.path == path && f.unit == unit {
			return f
		}
	}
	f := &file{path: path, unit: unit}
	p.files = append(p.files, f)
	return f
}

// maxFiles bounds the work for one part, and maxParts for one output.
const (
	maxFiles = 2000
	maxParts = 2000
)

// split makes a part for each tool that the output shows, and for each silent one on the line.
func (r *Reading) split() {
	open := map[*checker]*part{}
	var chained []*call
	echoes := !isDryRun(r.run.Steps)
	for i, line := range r.run.Lines {
		text := strings.TrimLeft(line, " ")
		if text == "" || len(r.parts) >= maxParts {
			continue
		}
		if !r.readSigns(open, i, text) && echoes {
			calls := r.echoedCalls(i, line)
			for _, c := range calls {
				isTwin := func(other *call) bool { return other != c && other.family == c.family }
				if slices.ContainsFunc(calls, isTwin) { // Nothing shows that the second has run.
					delete(open, c.family)
					chained = append(chained, c)
					continue
				}
				p := &part{checker: c.family, call: c, origin: echoed, first: i, last: i}
				open[c.family] = p
				r.parts = append(r.parts, p)
			}
		}
	}
	// A panic alone does not show that `go test` ran.
	r.parts = slices.DeleteFunc(r.parts, func(p *part) bool { return p.call == nil && !p.signed })
	var calls []*call
	for _, step := range r.run.Steps {
		calls = append(calls, callsOf(step, r.run.Disk)...)
	}
	r.assign(calls, typed)
	r.assign(chained, scripted)
	if len(calls) == 0 {
		r.assign(r.scriptedCalls(), scripted)
	}
}

// readSigns gives a line to the first sign of each checker that matches it, and reports whether any did.
func (r *Reading) readSigns(open map[*checker]*part, index int, text string) bool {
	hasShape := HasSignShape([]byte(text))
	var matched []string
	for i := range signs {
		s := &signs[i]
		if !s.mayMatch(text, hasShape) || slices.Contains(matched, s.checker) {
			continue
		}
		pattern := compiledSigns()[i]()
		m := pattern.FindStringSubmatch(r.run.Lines[index])
		if m == nil || len(matched) > 0 && s.checker == "jest" { // vitest's FAIL is like jest's.
			continue
		}
		groups := map[string]string{}
		for at, name := range pattern.SubexpNames() {
			groups[name] = cmp.Or(groups[name], m[at])
		}
		matched = append(matched, s.checker)
		r.readSign(open, index, s, groups)
	}
	return len(matched) > 0
}

func (r *Reading) readSign(open map[*checker]*part, index int, s *sign, groups map[string]string) {
	family := checkerNamed(s.checker)
	p := open[family]
	path := ""
	if name := groups["package"]; name != "" {
		path = r.run.Disk.Package(name, index)
	}
	if p != nil && r.streamOf(p.first) != r.streamOf(index) {
		p = r.lastPartIn(r.streamOf(index), family)
		open[family] = p
	}
	if p == nil || p.isOverAt(s, path) {
		p = r.begin(family, p, index, s)
		open[family] = p
	}
	p.last = index
	p.signed = p.signed || s.means != stops
	if name := groups["file"]; name != "" {
		dir := cmp.Or(groups["dir"], p.dir)
		if project := groups["project"]; project != "" {
			dir = cmp.Or(r.run.Disk.Project(project, index), dir)
		}
		if dir != "" {
			path = r.run.Disk.File(filepath.Join(dir, name), index)
		}
		path = cmp.Or(path, r.run.Disk.File(name, index))
	} else {
		p.dir = cmp.Or(groups["dir"], p.dir)
	}
	// pytest's paths start where it runs. Its root stands for that, unless it holds the directory that is known.
	if root := groups["root"]; root != "" && !holds(record.Scope{Path: root, Deep: true}, r.run.Disk.Dir(index)) {
		p.dir = root
	}
	isElsewhere := path == "" && groups["file"]+groups["package"] != ""
	if isElsewhere || len(p.files) >= maxFiles {
		path = unknownFile
	}
	p.read(s.means, path, groups)
}

func (r *Reading) streamOf(line int) string {
	if line < 0 || line >= len(r.run.Streams) {
		return ""
	}
	return r.run.Streams[line]
}

// lastPartIn returns nil if the checker has not run in a stream yet.
func (r *Reading) lastPartIn(stream string, family *checker) *part {
	for _, p := range slices.Backward(r.parts) {
		if p.checker == family && r.streamOf(p.first) == stream {
			return p
		}
	}
	return nil
}

// unknownFile stands for all files that are not in the workspace.
const unknownFile = "?"

// isOverAt reports whether a sign belongs to the next run of the part's tool. go test has no summary, so there
// only a package that comes again tells.
func (p *part) isOverAt(s *sign, path string) bool {
	isRepeated := s.means&collects != 0 &&
		slices.ContainsFunc(p.files, func(f *file) bool { return f.path == path && f.begun })
	return p.ended && s.means&trails == 0 || p.signed && s.means&opens != 0 || isRepeated
}

// begin starts a part after the last one of its checker, which may be nil. It has the same echoed line, since one
// call of cargo runs several binaries, and a watcher runs again.
func (r *Reading) begin(family *checker, last *part, index int, s *sign) *part {
	p := &part{checker: family, first: index}
	if last != nil {
		p.dir = last.dir
		if family.name != cCompiler {
			p.call = last.call
			p.origin = last.origin
		}
		if at := slices.IndexFunc(last.files, (*file).isUnnamed); at >= 0 && s.means&collects != 0 {
			p.files = []*file{last.files[at]}
			last.files = slices.Delete(last.files, at, at+1)
			p.first = last.lastPackage + 1
		}
	}
	r.parts = append(r.parts, p)
	return p
}

func (f *file) isUnnamed() bool { return f.path == "" && f.unit == "" }

// read takes what a sign says.
func (p *part) read(means meaning, path string, groups map[string]string) {
	if text := groups["counts"]; text != "" {
		p.counts.add(text)
	}
	if pattern := groups["filter"]; pattern != "" {
		p.filters = append(p.filters, only("regexp", pattern))
	}
	p.stopped = p.stopped || means&stops != 0
	if groups["subtest"] != "" {
		p.counts.failedSubtests++
	}
	if list := groups["list"]; list != "" {
		p.listsPassed = list == "successes"
	}
	p.ended = p.ended || means&ends != 0 && !p.isStillCounting()
	unit := spellUnit(groups["unit"])
	test := p.checker.spell(strings.TrimSpace(groups["test"]))
	switch {
	case path == "" && test == "" && means&(opens|ends) != 0:
		p.unit = cmp.Or(unit, p.unit)
		p.green = p.green || means&passed != 0
	case test != "":
		p.readTest(means, p.enter(means, path, unit), test)
	case path != "" || unit != "":
		p.readFile(means, p.enter(means, path, unit))
	}
}

// isStillCounting reports whether the summary is the one that vitest redraws while it runs.
func (p *part) isStillCounting() bool {
	if p.checker.name != "vitest" {
		return false
	}
	c := p.counts
	if c.total > 0 && c.total == c.passed+c.failed+c.skipped || c.failed > 0 {
		return false
	}
	p.counts = counts{}
	return true
}

// enter returns the file that a sign is about.
func (p *part) enter(means meaning, path, unit string) *file {
	if path == "" && unit == "" && p.current != nil {
		return p.current
	}
	f := p.file(path, unit)
	if means&inOrder != 0 {
		if p.current != nil && p.current != f {
			p.current.finished = true
		}
		p.current = f
		f.begun = true
	}
	return f
}

func (p *part) readTest(means meaning, f *file, test string) {
	switch {
	case means&passed != 0:
		f.passed = append(f.passed, test)
	case means&failed != 0 && !p.listsPassed:
		f.failed = append(f.failed, test)
		f.failedAt = append(f.failedAt, p.last)
	case means&skipped != 0:
		f.skipped = append(f.skipped, test)
	}
}

func (p *part) readFile(means meaning, f *file) {
	f.begun = true
	f.green = means&passed != 0
	f.finished = means&(passed|finished) != 0
	f.skippedWhole = means&skipped != 0
	f.stopped = means&failed != 0 // The file could not be loaded.
	if p.checker.name != goTest {
		p.current = f
	}
	if means&collects == 0 {
		return
	}
	if at := slices.IndexFunc(p.files, (*file).isUnnamed); at >= 0 {
		f.passed = p.files[at].passed
		f.failed = p.files[at].failed
		f.failedAt = p.files[at].failedAt
		f.skipped = p.files[at].skipped
		p.files = slices.Delete(p.files, at, at+1)
	}
	f.stopped = p.stopped // A panic ends only its own package.
	p.stopped = false
	p.lastPackage = p.last
}

var (
	cargoBinary = lazy.Regexp(`^(\S+) \(.*[/\\](\w+)-\w+(?:\.exe)?\)$`)
	javaClass   = lazy.Regexp(`^(?:\w+\.)+(\w+)(?:\$.*)?$`)
)

// spellUnit gives a class or a binary the one name that cargo and nextest, or Maven and Gradle, can share.
func spellUnit(unit string) string {
	if unit == "" {
		return ""
	}
	if m := cargoBinary().FindStringSubmatch(unit); m != nil {
		if strings.HasSuffix(m[1], "main.rs") && strings.HasPrefix(m[1], "src") || strings.Contains(m[1], "bin/") {
			return "bin/" + m[2]
		}
		return m[2]
	}
	if m := javaClass().FindStringSubmatch(unit); m != nil {
		return m[1]
	}
	return strings.ReplaceAll(unit[strings.LastIndexByte(unit, ':')+1:], "-", "_")
}
