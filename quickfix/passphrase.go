package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

var (
	// argumentLike matches what arguments hold and a phrase's words do not: a flag, a path, a value, quotes.
	argumentLike = lazy.Regexp(`^[-+.~'"]|/|[.=:]\S`)
	// nameOrNumber matches the words that people add to make a passphrase stronger.
	nameOrNumber = lazy.Regexp(`^[\p{Lu}\d]`)
)

// dropIfPassphrase drops the readings of a first word that the rest of the line does not bear out,
// where the line is mere words. Such a line may be a password typed at the wrong prompt, and the
// history stores an unknown line only if it has a fix.
func (a *analyzer) dropIfPassphrase(s slot, found []proposal) []proposal {
	if len(a.line.Calls) != 1 || s.Index != 0 || len(s.Call.Redirects) > 0 {
		return found
	}
	isArgument := func(word slot) bool { return !word.Literal || word.Glob || argumentLike().MatchString(word.Raw) }
	if slices.ContainsFunc(a.slots[1:], isArgument) {
		return found
	}
	return slices.DeleteFunc(found, func(p proposal) bool { return !a.analyze(p.line).readsAsCommand(s.Text) })
}

// readsAsCommand reports whether the words of a fixed line suit its program, for which another word was
// typed. The more that word looks meant as it stands, like the Open of `Open Sesame`, the less may be amiss.
func (a *analyzer) readsAsCommand(typed string) bool {
	if len(a.slots) == 0 || a.workedBefore(a.slots[0]) {
		return true
	}
	program := a.slots[0].Text
	operands := slices.DeleteFunc(slices.Clone(a.slots[1:]), func(s slot) bool { return s.Kind == grammar.Flag })
	lone := len(operands) == 1
	useless := 0
	hasNameOrNumber := false
	for _, s := range operands {
		if a.isValid(s) {
			return true
		}
		refused := a.argumentFit(s) == fitNone
		unusual := s.Kind == grammar.Text && hasTypicalForm(s) && !isTypical(s)
		switch {
		case refused && a.hasOneTypo(s):
			return true
		case refused, unusual && !lone:
			useless++
		case !isTypical(s) && nameOrNumber().MatchString(s.Text):
			hasNameOrNumber = true
		}
	}
	typo := fuzzy.Classify(typed, program)
	switch {
	case typo == fuzzy.Rearranged && typed == strings.ToLower(typed):
		return useless <= 1 // One file may well be missing.
	case useless > 0:
		return lone && strings.HasPrefix(program, typed) // It may be missing too where python stands for python3.
	case a.isFamiliar(program) && (lone || typo == fuzzy.Missed):
		return true
	}
	return !hasNameOrNumber
}
