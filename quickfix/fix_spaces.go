package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

// respaced mends a missing, stray or shifted space after one of some names: gitstatus, gi t, gi tstatus.
func (q *inquiry) respaced(s slot, names []string) (found []proposal) {
	try := func(span cmdline.Span, first, second string, cost float64) {
		if !slices.Contains(names, first) || first == "." { // ./run does not mean to source /run
			return
		}
		p := q.edit(s.Call, span, strings.TrimSpace(first+" "+second), cost, "a space was out of place")
		again := q.about(p.line)
		sound := func(other slot) bool { return other.Start == span.Start+len(first)+1 && again.sound(other) }
		if second != "" && !slices.ContainsFunc(again.slots, sound) {
			return
		}
		if s.Kind != grammar.Program {
			found = append(found, p.backed(byGrammar))
			return
		}
		if by, possible := again.supportForSplit(span.Start, first, second); possible {
			p.guesses = []guess{{text: first, program: true}}
			found = append(found, p.backed(by))
		}
	}
	for at := 1; at < len(s.Raw); at++ {
		if strings.ContainsRune("-./~", rune(s.Raw[at])) {
			try(s.Span, s.Raw[:at], s.Raw[at:], 0.1)
		} else {
			try(s.Span, s.Raw[:at], s.Raw[at:], 0.55)
		}
		if s.Raw[at] == '-' && at+2 < len(s.Raw) { // git-status
			try(s.Span, s.Raw[:at], s.Raw[at+1:], 0.5)
		}
	}
	if next, more := q.next(s); more && next.Start == s.End+1 {
		both, span := s.Raw+next.Raw, cmdline.Span{Start: s.Start, End: next.End}
		if s.Kind != grammar.Program || slices.Contains(words().Common, both) { // "what is" is not whatis
			try(span, both, "", 0.3)
		}
		for _, at := range []int{len(s.Raw) - 2, len(s.Raw) - 1, len(s.Raw) + 1, len(s.Raw) + 2} {
			if at > 0 && at < len(both) && (both[at] != '-' || strings.HasSuffix(s.Raw, "-")) {
				try(span, both[:at], both[at:], 0.15)
			}
		}
	}
	return found
}

// maxGluedCluster is the longest run of flags that is not as likely to be a word, as in ls-lint.
const maxGluedCluster = len("-lah")

// supportForSplit judges a program at an offset that was split from its first argument. A real
// program may start with another's name, as git-town and godoc do, so the rest must fit too.
func (q *inquiry) supportForSplit(start int, program, argument string) (by support, possible bool) {
	fits := q.fitAt(start, true)
	isFlag := strings.HasPrefix(argument, "-")
	switch {
	case fits == misfit, fits < plausible && isFlag && len(argument) > len("-x"):
		return unsupported, false
	case isFlag && !strings.HasPrefix(argument, "--") && len(argument) > maxGluedCluster:
		return unsupported, true
	case !isFlag && argument != "" && q.restFit(start+len(program)+1) == misfit:
		return unsupported, true
	}
	return fits.support(), true
}
