package digest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file finds the lines that add nothing to the problems. Tools word one failure in several ways, so it compares
// words: a line is said if one problem has all of them.

var (
	// incidental is what two reports of one problem need not share: an absolute directory, a duration, a column,
	// Maven's short name for an exception, a number in a list, and the code of a rule.
	incidental = lazy.Regexp(`(^|[\s('"])/\S*/|\b[\d.]+ ?m?s\b|(:\d+):\d+|(:\[\d+),\d+|` +
		`» \w+|^ *\d+\) |\[(?:E\d+|-W\S+)\]`)
	// change is a line of a diff.
	change = lazy.Regexp(`^E?\s*[-+] `)
	// placed is a message after its place.
	placed = lazy.Regexp(`^ *(\S+\.\w+:\d+): (.+)`)
	// framing is the words with which tools introduce a problem.
	framing = strings.Fields("e error errors warning fail failed failure at in of thread file line " +
		"caused by note help actual expected")
)

// wordsOf returns the words that tell one problem from another.
func wordsOf(text string) []string {
	isBetween := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(incidental().ReplaceAllString(text, "$1$2$3 "), isBetween)
	return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(framing, strings.ToLower(word)) })
}

// vocabulary has, for each word, the indexes of the problems that have it, in order.
type vocabulary map[string][]int

func (v vocabulary) add(problem int, text string) {
	for _, word := range wordsOf(text) {
		if at, isThere := slices.BinarySearch(v[word], problem); !isThere {
			v[word] = slices.Insert(v[word], at, problem)
		}
	}
}

// find returns the first problem that has all of some words, or -1.
func (v vocabulary) find(words []string) int {
	if len(words) == 0 {
		return -1
	}
	rarest := slices.MinFunc(words, func(a, b string) int { return len(v[a]) - len(v[b]) })
	for _, problem := range v[rarest] {
		lacks := func(word string) bool {
			_, has := slices.BinarySearch(v[word], problem)
			return !has
		}
		if !slices.ContainsFunc(words, lacks) {
			return problem
		}
	}
	return -1
}

// reader follows the lines through the problems' reports.
type reader struct {
	problems []Problem
	entries  []*entry // of each problem
	words    vocabulary
	tests    vocabulary
	places   map[string]bool  // those of the problems
	headings map[string][]int // the problems with each heading, in order
	current  int              // the problem whose report is being read, or -1
	title    int              // as in line
	stack    []*line          // the frames whose error is yet to come
}

// headingBytes is less than the parser keeps of a heading.
const headingBytes = 150

func headingKey(text string) string { return start(strings.TrimSpace(text), headingBytes) }

// markSaid marks the lines that the problems say, and gives the problems the frames that their reports have.
// It returns the entries of the list of problems.
func markSaid(lines []line, problems []Problem, dir string) []*entry {
	r := reader{
		problems: problems, words: vocabulary{}, tests: vocabulary{}, places: map[string]bool{},
		headings: map[string][]int{}, current: -1,
	}
	entries, ofProblems := group(problems, dir)
	r.entries = ofProblems
	for i, p := range problems {
		r.words.add(i, fmt.Sprintf("%s %d %s %s %s", p.File, p.Line, p.Test, p.Code, relative(p.Message, dir)))
		r.tests.add(i, p.Test)
		r.places[place(p)] = true
		if key := headingKey(p.Heading); key != "" {
			r.headings[key] = append(r.headings[key], i)
		}
	}
	for i := range lines {
		if i > 0 && lines[i-1].end() != lines[i].number {
			r.leave()
		}
		r.read(&lines[i], i)
	}
	return entries
}

func (r *reader) read(l *line, index int) {
	if r.readHeading(l, index) {
		return
	}
	isFailure := l.test != ""
	sayer := -1
	if l.kind == unknown && len(r.problems) > 0 {
		sayer = r.compare(l)
	}
	if l.kind == frame && r.current < 0 {
		r.readLooseFrame(l)
	}
	switch {
	case l.kind == title:
		l.title = r.outerTitle(l)
		r.leave()
		r.title = index + 1
		return
	case l.kind == total || l.kind == passing || l.kind == progress || isFailure:
		r.leave()
	case l.kind == unknown && !r.continuesReport(l):
		r.current = -1
	}
	if l.kind == unknown && l.alarm == sure { // The frames so far have led to this error.
		r.stack = nil
	}
	l.title = r.title
	switch {
	case r.current >= 0:
		r.readWithin(l)
	case sayer >= 0 && l.alarm == sure && !isFailure: // The same error has come up again.
		r.enter(sayer)
	case l.precedesError:
		r.stack = append(r.stack, l)
	}
}

// compare marks a line that adds nothing, and returns the problem that has its words, or -1.
func (r *reader) compare(l *line) (sayer int) {
	words := wordsOf(withoutLibrary(l.body))
	sayer = r.words.find(words)
	if sayer >= 0 || len(words) == 0 && (l.alarm != calm || r.current >= 0) || r.tests.find(wordsOf(l.test)) >= 0 {
		l.kind = said
	} else if m := placed().FindStringSubmatch(l.body); m != nil {
		// A test's problem is placed in the test, though a helper has reported it.
		if i := r.words.find(wordsOf(m[2])); i >= 0 && r.problems[i].Test != "" && r.entries[i].gist == m[2] {
			r.entries[i].addFrame(m[1])
			l.kind = said
		}
	}
	return sayer
}

// readLooseFrame reads a frame that is in no problem's report.
func (r *reader) readLooseFrame(l *line) {
	if l.alarm == sure && indentation(l.body) == 0 { // It tells of the error too, as the line of a panic does.
		l.kind = unknown
	} else if r.places[l.place] {
		l.kind = said
	}
}

// enter starts on the report of a problem.
func (r *reader) enter(problem int) {
	r.current = problem
	for _, l := range r.stack {
		r.readWithin(l)
	}
	r.stack = nil
}

func (r *reader) leave() { r.current, r.title, r.stack = -1, 0, nil }

// readHeading reports whether a line starts the report of a problem. Of several with one heading, each takes a line.
func (r *reader) readHeading(l *line, index int) bool {
	key := headingKey(withoutLabel(l.raw))
	waiting := r.headings[key]
	if len(waiting) == 0 || l.kind == library {
		return false
	}
	r.enter(waiting[0])
	r.title = 0
	if len(waiting) > 1 {
		r.headings[key] = waiting[1:]
	}
	p := r.problems[r.current]
	if p.Test != "" && !strings.Contains(l.body, r.entries[r.current].gist) {
		r.title = index + 1
	}
	l.kind = said
	return true
}

// outerTitle returns the heading of the test that a title such as "Captured stdout" is a part of.
func (r *reader) outerTitle(l *line) int {
	if strings.HasPrefix(l.body, "---") {
		return r.title
	}
	return 0
}

// continuesReport reports whether an unknown line is more of the current problem's report.
func (r *reader) continuesReport(l *line) bool {
	switch {
	case r.current < 0:
		return false
	case r.problems[r.current].Test == "":
		return l.alarm != sure && (indentation(l.body) > 0 || compilerNote().MatchString(l.body))
	}
	return l.alarm != sure || indentation(l.body) > 0 || strings.HasPrefix(l.body, "E ")
}

// readWithin takes a line from the report of the current problem.
func (r *reader) readWithin(l *line) {
	e := r.entries[r.current]
	l.owner = e
	switch {
	case l.kind == frame:
		e.addFrame(l.place)
		r.words.add(r.current, l.place)
		l.kind = said
	case l.kind == unknown && l.alarm == calm && r.problems[r.current].Test == "":
		e.addRemark(l.body)
		l.kind = remark
	case l.kind == unknown && change().MatchString(l.body): // The parser keeps only the start of a long diff.
		l.alarm = max(l.alarm, faint)
	}
}
