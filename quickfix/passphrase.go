package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

var (
	// shellLike matches what a command's arguments hold and a phrase's words do not: a flag, a path, a value, quotes.
	shellLike = pattern(`^[-+.~'"]|/|[.=:]\S`)
	// nameOrNumber matches the words with which people season a passphrase.
	nameOrNumber = pattern(`^[\p{Lu}\d]`)
)

// withoutPassphrases drops the readings of a first word that the rest of the line does not bear out,
// where the line is mere words. It may be a password, and one that gets a fix is stored as a slip.
func (q *inquiry) withoutPassphrases(s slot, found []proposal) []proposal {
	if len(q.line.Calls) != 1 || s.Index != 0 || len(s.Call.Redirects) > 0 {
		return found
	}
	isArgument := func(word slot) bool { return !word.Literal || word.Glob || shellLike().MatchString(word.Raw) }
	if slices.ContainsFunc(q.slots[1:], isArgument) {
		return found
	}
	return slices.DeleteFunc(found, func(p proposal) bool { return !q.about(p.line).suits(s.Text) })
}

// suits reports whether the words of a mended line suit its program, for which another word was typed.
// The more that word looks meant as it stands, like the Open of `Open Sesame`, the less may be amiss.
func (q *inquiry) suits(typed string) bool {
	if len(q.slots) == 0 || q.workedBefore(q.slots[0]) {
		return true
	}
	program := q.slots[0].Text
	operands := slices.DeleteFunc(slices.Clone(q.slots[1:]), func(s slot) bool { return s.Kind == grammar.Flag })
	strays, seasoned := 0, false
	for _, s := range operands {
		switch {
		case q.sound(s), q.argumentFit(s) == misfit && q.nearlyRight(s):
			return true
		case q.isStray(s, len(operands)):
			strays++
		case !isTypical(s):
			seasoned = seasoned || nameOrNumber().MatchString(s.Text)
		}
	}
	slip := fuzzy.Classify(typed, program)
	switch {
	case slip == fuzzy.Rearranged && typed == strings.ToLower(typed):
		return strays <= 1 // One file may well be missing.
	case strays > 0:
		return len(operands) == 1 && strings.HasPrefix(program, typed) // So it may for python, where there is python3.
	case slip == fuzzy.Missed && q.familiar(program):
		return true
	}
	return !seasoned || len(operands) == 1 && q.familiar(program)
}

// isStray reports whether a program has no use for one of so many operands. A lone one may be of an unusual form.
func (q *inquiry) isStray(s slot, operands int) bool {
	unusual := s.Kind == grammar.Text && s.Tool != nil && s.Tool.Like != "" && !isTypical(s)
	return q.argumentFit(s) == misfit || unusual && operands > 1
}
