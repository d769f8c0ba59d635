package verdict

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// match is whether a filter's value selects a problem.
type match uint8

const (
	no match = iota
	yes
	unclear // The problem then passes neither the filter nor its opposite.
)

func matchIf(selected bool) match {
	if selected {
		return yes
	}
	return no
}

// A syntax is one way to select problems.
type syntax struct {
	matches func(j *Judge, value string, problem *record.Location) match
	// byName says that it selects tests. A file that could not be loaded has been checked whichever were selected.
	byName bool
}

var syntaxes = map[string]syntax{
	"name":      {byName: true, matches: plainly(func(value string, s *record.Subject) bool { return s.Test == value })},
	"substring": {byName: true, matches: plainly(isPartOfName)},
	"within":    {byName: true, matches: plainly(isWithin)},
	"dotted":    {byName: true, matches: plainly(matchesDotted)},
	"junit":     {byName: true, matches: matchesJUnit},
	"regexp":    {byName: true, matches: matchesRegexp},
	"go":        {byName: true, matches: matchesGo},
	"keywords":  {byName: true, matches: matchesKeywords},
	"before":    {byName: true, matches: runsBefore},
	"line":      {byName: true, matches: matchesLine},

	"node":     {matches: plainly(matchesNode)},
	"packages": {matches: plainly(isInPackages)},
	"error": {matches: func(_ *Judge, _ string, problem *record.Location) match {
		return matchIf(problem.Severity == record.Error)
	}},
	"failure": {matches: plainly(func(value string, s *record.Subject) bool { return s.Test == value })},
	"file":    {matches: plainly(func(value string, s *record.Subject) bool { return s.Path == value })},
	"configuration": {matches: plainly(func(value string, s *record.Subject) bool {
		return configurationOf(s.Conditions) == value || configurationOf(s.Conditions) == ""
	})},
	"checker": {matches: plainly(func(value string, s *record.Subject) bool { return s.Checker == value })},
	"path": {matches: func(j *Judge, value string, problem *record.Location) match {
		return j.matches(value, filepath.ToSlash(problem.Subject.Path))
	}},
	"message": {matches: func(j *Judge, value string, problem *record.Location) match {
		return j.matches(value, codeAndMessage(*problem))
	}},
	"code": {matches: func(_ *Judge, value string, problem *record.Location) match {
		return matchIf(slices.ContainsFunc(strings.Split(value, ","), func(prefix string) bool {
			return prefix == "ALL" || strings.HasPrefix(problem.Code, prefix)
		}))
	}},
	"pylint": {matches: matchesPylint},
	// source is a kind, or "tool " and a tool.
	"source": {matches: func(_ *Judge, value string, problem *record.Location) match {
		return matchIf(value == string(problem.Kind) || value == "tool "+problem.Tool)
	}},
	"warning": {matches: func(_ *Judge, value string, problem *record.Location) match {
		return matchIf(problem.Subject.Checker == value && problem.Severity != record.Error)
	}},
}

func only(syntax string, values ...string) record.Filter {
	return record.Filter{Syntax: syntax, Values: values}
}

func except(syntax string, values ...string) record.Filter {
	return record.Filter{Syntax: syntax, Values: values, Not: true}
}

func plainly(selects func(value string, s *record.Subject) bool) func(*Judge, string, *record.Location) match {
	return func(_ *Judge, value string, problem *record.Location) match {
		return matchIf(selects(value, &problem.Subject))
	}
}

func (j *Judge) passesAll(filters []record.Filter, problem *record.Location) bool {
	return !slices.ContainsFunc(filters, func(filter record.Filter) bool { return !j.passes(filter, problem) })
}

func (j *Judge) passes(filter record.Filter, problem *record.Location) bool {
	s, known := syntaxes[filter.Syntax]
	if !known {
		return false // Another version of termlsp has made it.
	}
	if s.byName && problem.Subject.Test == "" {
		return true
	}
	for _, value := range filter.Values {
		switch s.matches(j, value, problem) {
		case yes:
			return !filter.Not
		case unclear:
			return false
		case no:
		}
	}
	return filter.Not
}

func (j *Judge) matches(source, text string) match {
	pattern := j.pattern(source)
	if pattern == nil {
		return unclear
	}
	return matchIf(pattern.MatchString(text))
}

func isPartOfName(value string, s *record.Subject) bool { return strings.Contains(s.Test, value) }

// isWithin takes a test's name, its title alone, or the name of a test that holds it.
func isWithin(value string, s *record.Subject) bool {
	before, hasTitle := strings.CutSuffix(s.Test, value)
	after, isInside := strings.CutPrefix(s.Test, value)
	return hasTitle && (before == "" || strings.HasSuffix(before, " ")) || isInside && strings.HasPrefix(after, "/")
}

var slashedPattern = lazy.Regexp(`^/(.*)/(i?)$`)

// matchesRegexp takes a pattern of JavaScript's, which may be written as /pattern/i.
func matchesRegexp(j *Judge, value string, problem *record.Location) match {
	if m := slashedPattern().FindStringSubmatch(value); m != nil {
		value = "(?" + m[2] + ":" + m[1] + ")"
	}
	return j.matches(value, problem.Subject.Test)
}

// matchesGo takes the value of -run: alternatives, each with a pattern for each level of subtests.
func matchesGo(j *Judge, value string, problem *record.Location) match {
	names := strings.Split(problem.Subject.Test, "/")
	best := no
	for _, alternative := range splitOutsideBrackets(value, '|') {
		found := yes
		for level, pattern := range splitOutsideBrackets(alternative, '/') {
			if level < len(names) && found == yes {
				found = j.matches(strings.ReplaceAll(pattern, " ", "_"), names[level])
			}
		}
		best = max(best, found)
	}
	return best
}

func splitOutsideBrackets(text string, separator byte) (pieces []string) {
	depth := 0
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case separator:
			if depth == 0 {
				pieces = append(pieces, text[start:i])
				start = i + 1
			}
		}
	}
	return append(pieces, text[start:])
}

// matchesNode takes a path, with any of a class, a function and parameters after it.
func matchesNode(value string, s *record.Subject) bool {
	if file, _, _ := strings.Cut(value, "::"); s.Test == "" {
		value = file
	}
	rest, found := strings.CutPrefix(s.Path+"::"+s.Test, value)
	return value != "" && found && (rest == "" || strings.ContainsAny(rest[:1], ":["+separator))
}

// isInPackages reports whether unittest would discover a test from a directory. It enters only packages.
func isInPackages(start string, s *record.Subject) bool {
	for dir := filepath.Dir(s.Path); len(dir) > len(start); dir = filepath.Dir(dir) {
		if !exists(filepath.Join(dir, "__init__.py")) {
			return false
		}
	}
	return true
}

// matchesDotted takes the value of unittest's -k: a part of the test's whole name, or a glob for it.
func matchesDotted(value string, s *record.Subject) bool {
	name := strings.TrimSuffix(filepath.Base(s.Path), ".py") + "." + strings.ReplaceAll(s.Test, "::", ".")
	if strings.Contains(value, "*") {
		return matchesGlob(value, name)
	}
	return strings.Contains(name, value)
}

// matchesPylint takes the names of rules, and the letters of their classes. A rule's number stands for its
// whole class, since a problem keeps only the name.
func matchesPylint(_ *Judge, value string, problem *record.Location) match {
	letters := map[record.Severity]string{record.Error: "E F", record.Warning: "W", record.Information: "C R I"}
	for name := range strings.SplitSeq(value, ",") {
		if name == "all" || name == problem.Code || cmdline.OneOf(name[:min(len(name), 1)], letters[problem.Severity]) {
			return yes
		}
	}
	return no
}

// matchesJUnit takes Maven's "CartTest#adds+sub*,Other" and Gradle's "shop.CartTest.adds" or "*Cart*".
func matchesJUnit(j *Judge, value string, problem *record.Location) match {
	path := problem.Subject.Path
	class, method := j.source(path).JUnitName(problem.Test)
	class = class[strings.LastIndexByte(class, '.')+1:]
	outermost, _, _ := strings.Cut(cmp.Or(class, problem.Subject.Unit), "$") // It runs those that are nested in it.
	_, inPackage, _ := strings.Cut(filepath.ToSlash(filepath.Dir(path))+"/", "/src/test/")
	_, inPackage, _ = strings.Cut(inPackage, "/") // This drops java/ or kotlin/.
	var names []string
	for _, name := range []string{outermost, class, class + "." + method} {
		names = append(names, name, strings.ReplaceAll(inPackage, "/", ".")+name)
	}
	if strings.Contains(value, "!") {
		return no
	}
	for pattern := range strings.SplitSeq(value, ",") {
		if owner, methods, found := strings.Cut(pattern, "#"); found {
			pattern = owner + ".{" + strings.ReplaceAll(methods, "+", ",") + "}"
		}
		if slices.ContainsFunc(names, func(name string) bool { return matchesGlob(pattern, name) }) {
			return yes
		}
	}
	return no
}

// matchesLine takes a path, with the lines of tests or of groups.
func matchesLine(j *Judge, value string, problem *record.Location) match {
	s := problem.Subject
	rest, found := strings.CutPrefix(s.Path, value)
	if found && (rest == "" || strings.HasPrefix(rest, separator)) {
		return yes
	}
	numbers, found := strings.CutPrefix(value, s.Path+":")
	source := j.source(s.Path)
	example, defined := j.definition(problem)
	if !found || !defined {
		return no
	}
	return matchIf(slices.ContainsFunc(strings.Split(numbers, ":"), func(digits string) bool {
		line := number(digits) - 1
		return example.Holds(line) || source.BlockAt(line).Holds(example.First)
	}))
}

var (
	keyword = lazy.Regexp(`[()]|[^\s()]+`)
	marker  = lazy.Regexp(`\bmark\.(\w+)`)
)

// matchesKeywords takes the value of pytest's -k, whose words may be any part of the name of a test, its file or its
// markers.
func matchesKeywords(j *Judge, value string, problem *record.Location) match {
	s := problem.Subject
	names := []string{filepath.Base(filepath.Dir(s.Path)) + "/" + filepath.Base(s.Path) + "::" + s.Test}
	for _, m := range marker().FindAllStringSubmatch(j.source(s.Path).Annotations(s.Test), -1) {
		names = append(names, m[1])
	}
	name := strings.ToLower(strings.Join(names, " "))
	holds := func(word string) bool { return strings.Contains(name, strings.ToLower(word)) }
	e := expression{words: keyword().FindAllString(value, -1), holds: holds}
	selected := len(e.words) == 0 || e.or()
	if len(e.words) > 0 {
		return unclear
	}
	return matchIf(selected)
}

// expression evaluates words with and, or, not and parentheses. It removes the words that it has read.
type expression struct {
	words []string
	holds func(word string) bool
}

func (e *expression) take(word string) bool {
	if len(e.words) == 0 || e.words[0] != word {
		return false
	}
	e.words = e.words[1:]
	return true
}

func (e *expression) or() bool {
	value := e.and()
	for e.take("or") {
		value = e.and() || value
	}
	return value
}

func (e *expression) and() bool {
	value := e.operand()
	for e.take("and") {
		value = e.operand() && value
	}
	return value
}

func (e *expression) operand() bool {
	switch {
	case e.take("not"):
		return !e.operand()
	case e.take("("):
		value := e.or()
		e.take(")")
		return value
	case len(e.words) == 0:
		return false
	}
	word := e.words[0]
	e.words = e.words[1:]
	return e.holds(word)
}

// number is zero for text that is no number.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func countLines(text string) int { return strings.Count(text, "\n") + 1 }
