package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
)

// neededFit is how well the arguments must fit a program for a mistyped name to be taken for it.
type neededFit struct {
	minLength int // the shortest typed word to which this applies
	toOffer   fit // Below this, the program is not proposed.
	toSupport fit // Below this, the proposal has no support, and so is never of high relevance.
}

// neededFits asks more of the arguments the shorter the word and the odder the typo, because most
// short words are one key from some program, and tools are named after each other: rake, ko, xmake, lsd.
// The first row that a word is long enough for applies. A word too short for all is a name of its own.
var neededFits = map[fuzzy.Typo][]neededFit{
	fuzzy.SameLetters: { // gti for git
		{minLength: 4, toOffer: fitNone, toSupport: fitPlausible},
		{minLength: 2, toOffer: fitPossible, toSupport: fitPlausible},
	},
	fuzzy.OneKeyOff: { // gut for git, mkdr for mkdir
		{minLength: 4, toOffer: fitPossible, toSupport: fitPlausible},
		{minLength: 3, toOffer: fitPlausible, toSupport: fitProven},
		{minLength: 2, toOffer: fitPlausible, toSupport: fitRepeated},
	},
	fuzzy.VowelOrEndKey: { // pithon for python, lsd for ls
		{minLength: 6, toOffer: fitPossible, toSupport: fitPlausible},
		{minLength: 5, toOffer: fitPossible, toSupport: fitRepeated},
		{minLength: 3, toOffer: fitPlausible, toSupport: fitRepeated},
	},
	fuzzy.OtherLetters: { // dokcre for docker
		{minLength: 6, toOffer: fitPlausible, toSupport: fitRepeated},
	},
}

// These are lengths of the typed word.
const (
	// minTypedLength is the shortest word that says anything of what was meant.
	minTypedLength = 2
	// minUnfamiliarLength is the shortest that is taken for an obscure program. Among thousands, one is always near.
	minUnfamiliarLength = 4
	// minLenientLength is the shortest that may be followed by a second typo, unless its letters are all right.
	minLenientLength = 5
	// maxShortLength is the longest that may well be a real tool's name, as jake is beside make.
	maxShortLength = 4
	// maxShortSameLettersLength is the same for a word whose letters are all right, which is less often chance.
	maxShortSameLettersLength = 3
)

// mistypedProgram reads a first word as a typo for a program that its arguments fit.
func (a *analyzer) mistypedProgram(s slot) (found []proposal) {
	if len(s.Text) < minTypedLength {
		return nil
	}
	var matches []match
	supports := map[string]support{}
	untried := map[string]bool{}
	candidates := slices.Concat(a.programs(), words().OftenMissing)
	for _, m := range typoMatches(s.Text, candidates, typoLimit(s.Text)+bonusFamiliar) {
		if m.text == "" {
			continue
		}
		typo := a.programTypo(s, m.text)
		needed, ok := a.neededFitFor(s, m.text, typo)
		if !ok {
			continue
		}
		lenient := typo == fuzzy.SameLetters || len(s.Text) >= minLenientLength
		actual := a.analyze(a.line.Replace(s.Span, a.line.Quote(m.text))).programFit(s.Start, lenient)
		switch {
		case actual < needed.toOffer:
			continue
		case actual >= needed.toSupport:
			supports[m.text] = actual.support()
		case typo == fuzzy.SameLetters && actual != fitNone && slices.Contains(a.usedPrograms(), m.text):
			supports[m.text] = byHistory
		}
		untried[m.text] = isShortName(s.Text, typo) && !strings.EqualFold(s.Text, m.text) && actual != fitRepeated
		if a.isFamiliar(m.text) {
			m.cost -= bonusFamiliar
		}
		m.cost += actual.cost()
		matches = append(matches, m)
	}
	for _, m := range bestMatches(matches, a.usedPrograms()) {
		if a.installed(m.text) {
			p := a.replaceWord(s, m.text, max(m.cost, minProgramCost))
			p.guesses = []guess{{text: m.text, program: true, untried: untried[m.text]}}
			found = append(found, p.supported(supports[m.text]))
		} else if len(found) == 0 && slices.Contains(words().OftenMissing, m.text) {
			s.Text = m.text // It is a typo for something that is not here either.
			return allSupported(unsupported, a.substituteProgram(s))
		}
	}
	return found
}

// isShortName reports whether a name may well be a real tool's that takes the same arguments, as got takes git's.
func isShortName(typed string, typo fuzzy.Typo) bool {
	if typo == fuzzy.SameLetters {
		return len(typed) <= maxShortSameLettersLength
	}
	return len(typed) <= maxShortLength
}

// isFamiliar reports whether a program is one that most people, or this user, type often.
func (a *analyzer) isFamiliar(program string) bool {
	return slices.Contains(words().Common, program) || slices.Contains(a.usedPrograms(), program) ||
		slices.Contains(a.Names.Aliases, program)
}

// neededFitFor returns what the arguments must show for a word to be taken for a program.
// It returns false if no arguments would be enough.
func (a *analyzer) neededFitFor(s slot, program string, typo fuzzy.Typo) (needed neededFit, ok bool) {
	familiar := a.isFamiliar(program)
	tooShort := !familiar && len(s.Text) < minUnfamiliarLength
	if tooShort || strings.HasPrefix(program, "_") {
		return needed, false
	}
	// Fingers seldom miss the first key, but a tool that is named after another differs just there: jake, mmv.
	otherStart := !strings.EqualFold(s.Text[:1], program[:1]) || strings.HasSuffix(s.Text, program)
	if typo != fuzzy.SameLetters {
		switch {
		case slices.Contains(words().RiskyGuesses, program), a.isRealProgramName(s):
			return needed, false
		case typo == fuzzy.OtherLetters && (otherStart || strings.HasPrefix(s.Text, program)):
			return needed, false // These are names such as cython and dockerize.
		case otherStart && !familiar:
			return needed, false
		}
	}
	length := len(s.Text)
	if !familiar {
		length-- // An obscure program needs a word that is one letter longer.
	}
	needed, ok = neededFitAt(typo, length)
	// Where a letter was only left out, all that was typed is right. So mke is offered as make on the terms
	// for a word of four letters, though it gets support only on those for three.
	if typo == fuzzy.OneKeyOff && familiar && len(program) > len(s.Text) {
		atFullLength, _ := neededFitAt(typo, len(program))
		needed.toOffer = atFullLength.toOffer
	}
	if otherStart && (typo != fuzzy.SameLetters || len(s.Text) > len(program)) {
		needed.toSupport = fitRepeated
	}
	return needed, ok
}

func neededFitAt(typo fuzzy.Typo, length int) (neededFit, bool) {
	for _, row := range neededFits[typo] {
		if length >= row.minLength {
			return row, true
		}
	}
	return neededFit{}, false
}

// programTypo classifies a typo in a program's name. The next word's first letter may come early, as in
// `dockerp ps`. That is as likely as a neighbouring key at the end, wherever its own key is.
func (a *analyzer) programTypo(s slot, program string) fuzzy.Typo {
	typo := fuzzy.Classify(s.Text, program)
	next, found := a.next(s)
	endsWithNextLetter := found && next.Text != "" && s.Text == program+next.Text[:1]
	if typo == fuzzy.OtherLetters && endsWithNextLetter {
		return fuzzy.VowelOrEndKey
	}
	return typo
}

// isRealProgramName reports whether a word is some program's name: the system offers its package, it
// has worked before, or the project has its settings, such as .ko.yaml, nx.json or Rakefile.
func (a *analyzer) isRealProgramName(s slot) bool {
	if a.output.contains(words().Complaints.Installable...) || slices.Contains(a.usedPrograms(), s.Text) {
		return true
	}
	configured := a.cached("configured "+s.Dir, func() (tools []string) {
		for _, entry := range a.entries(s.Dir) {
			stem, _, _ := strings.Cut(strings.TrimPrefix(entry, "."), ".")
			tools = append(tools, strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(stem), "rc"), "file"))
		}
		return tools
	})
	return slices.Contains(configured, s.Text)
}
