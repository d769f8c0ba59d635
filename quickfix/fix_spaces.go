package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

// maxSpaceShift is by how many letters a space may come early or late. A greater shift is no mere mistiming.
const maxSpaceShift = 2

// fixSpaces fixes a missing, stray or shifted space after one of some names: gitstatus, gi t, gi tstatus.
func (a *analyzer) fixSpaces(s slot, names []string) (found []proposal) {
	try := func(span cmdline.Span, first, second string, cost float64) {
		if !slices.Contains(names, first) || first == "." { // Nobody means `. /run` by ./run.
			return
		}
		if p, ok := a.respace(s, span, first, second, cost); ok {
			found = append(found, p)
		}
	}
	for at := 1; at < len(s.Raw); at++ {
		cost := costMissingSpace
		if strings.ContainsRune("-./~", rune(s.Raw[at])) {
			cost = costSpaceBeforePunctuation
		}
		try(s.Span, s.Raw[:at], s.Raw[at:], cost)
		if s.Raw[at] == '-' && len(s.Raw[at:]) > len("-x") {
			try(s.Span, s.Raw[:at], s.Raw[at+1:], costHyphenForSpace)
		}
	}
	next, hasNext := a.next(s)
	if !hasNext || next.Start != s.End+1 {
		return found
	}
	joined := s.Raw + next.Raw
	span := cmdline.Span{Start: s.Start, End: next.End}
	if s.Kind != grammar.Program || slices.Contains(words().Common, joined) { // Nobody means whatis by "what is".
		try(span, joined, "", costStraySpace)
	}
	for at := max(len(s.Raw)-maxSpaceShift, 1); at <= len(s.Raw)+maxSpaceShift && at < len(joined); at++ {
		makesFlag := joined[at] == '-' && !strings.HasSuffix(s.Raw, "-")
		if at != len(s.Raw) && !makesFlag {
			try(span, joined[:at], joined[at:], costShiftedSpace)
		}
	}
	return found
}

// respace proposes two words, or only the first, for a span. The second must name something that exists.
func (a *analyzer) respace(s slot, span cmdline.Span, first, second string, cost float64) (p proposal, ok bool) {
	p = a.edit(s.Call, span, strings.TrimSpace(first+" "+second), cost, "a space was out of place")
	fixed := a.analyze(p.line)
	secondStart := span.Start + len(first+" ")
	isValidSecond := func(other slot) bool { return other.Start == secondStart && fixed.isValid(other) }
	if second != "" && !slices.ContainsFunc(fixed.slots, isValidSecond) {
		return p, false
	}
	if s.Kind != grammar.Program {
		return p.supported(byGrammar), true
	}

	// A real program may start with another's name, as git-town and godoc do, so the rest must fit too.
	p.guesses = []guess{{text: first, program: true}}
	actual := fixed.programFit(span.Start, true)
	isFlag := strings.HasPrefix(second, "-")
	isShortFlags := isFlag && !strings.HasPrefix(second, "--")
	switch {
	case actual == fitNone, actual < fitPlausible && isFlag && len(second) > len("-x"):
		return p, false
	case isShortFlags && len(second) > len("-")+maxClusterLetters: // It is as likely a word, as in ls-lint.
		return p, true
	case !isFlag && second != "" && fixed.restFit(secondStart) == fitNone:
		return p, true
	}
	return p.supported(actual.support()), true
}
