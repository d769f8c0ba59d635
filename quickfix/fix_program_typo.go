package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
)

// bar is what a slip in a program's name asks of the arguments, for a word of at least some length.
type bar struct {
	length      int
	offer, sure fit
}

// bars asks more of the arguments the shorter the word and the odder the slip, because most short
// words are one key from some program, and tools are named after each other: rake, ko, xmake, lsd.
// A word that is shorter than every bar of its slip is taken for a name of its own.
var bars = map[fuzzy.Typo][]bar{
	fuzzy.Rearranged: {{4, misfit, plausible}, {2, possible, plausible}},
	fuzzy.Missed:     {{4, possible, plausible}, {3, plausible, proven}, {2, plausible, repeated}},
	fuzzy.Misspelt:   {{6, possible, plausible}, {5, possible, repeated}, {3, plausible, repeated}},
	fuzzy.Different:  {{6, plausible, repeated}},
}

// fitCosts is what a program pays, or gains, among its rivals. A step is about the gap between two kinds of slip.
var fitCosts = map[fit]float64{misfit: 0.4, plausible: -0.15, proven: -0.3, repeated: -0.3}

const (
	// familiarBonus lets a program that is often typed win over an obscure one that is a little nearer.
	familiarBonus = 0.25
	// minTyped is the shortest word that says anything of what was meant.
	minTyped = 2
	// minUnfamiliar is the shortest word that is taken for an obscure program. Among thousands, one is always near.
	minUnfamiliar = 4
	// minLenient is the shortest word that may be followed by a second slip, unless its letters are all right.
	minLenient = 5
	// maxShort is the longest name that is short, and maxShortRearranged the longest whose letters are all right.
	maxShort           = 4
	maxShortRearranged = 3
	// minProgramCost keeps a guess behind a file or a directory of that very name.
	minProgramCost = 0.05
)

// mistypedProgram reads a first word as a slip for a program that its arguments fit.
func (q *inquiry) mistypedProgram(s slot) (found []proposal) {
	if len(s.Text) < minTyped {
		return nil
	}
	var matches []match
	supports := map[string]support{}
	untried := map[string]bool{}
	for _, m := range slips(s.Text, slices.Concat(q.programs(), words().Absent), tolerance(s.Text)+familiarBonus) {
		if m.text == "" {
			continue
		}
		slip := q.slipIn(s, m.text)
		needed, possible := q.barFor(s, m.text, slip)
		if !possible {
			continue
		}
		lenient := slip == fuzzy.Rearranged || len(s.Text) >= minLenient
		fits := q.about(q.line.Replace(s.Span, q.line.Quote(m.text))).fitAt(s.Start, lenient)
		if fits < needed.offer {
			continue
		}
		if fits >= needed.sure {
			supports[m.text] = fits.support()
		} else if slip == fuzzy.Rearranged && fits != misfit && slices.Contains(q.usedWith(""), m.text) {
			supports[m.text] = byHistory
		}
		untried[m.text] = isShort(s.Text, slip) && !strings.EqualFold(s.Text, m.text) && fits != repeated
		if q.familiar(m.text) {
			m.cost -= familiarBonus
		}
		m.cost += fitCosts[fits]
		matches = append(matches, m)
	}
	for _, m := range favoured(matches, q.usedWith("")) {
		if q.installed(m.text) {
			p := q.respell(s, m.text, max(m.cost, minProgramCost))
			p.guesses = []guess{{text: m.text, program: true, untried: untried[m.text]}}
			found = append(found, p.backed(supports[m.text]))
		} else if slices.Contains(words().Absent, m.text) && len(found) == 0 {
			s.Text = m.text // It is a slip for something that is not here either.
			return allBacked(unsupported, q.substitute(s))
		}
	}
	return found
}

// isShort reports whether a name may well be a real tool's that takes the same arguments, as got takes git's.
func isShort(typed string, slip fuzzy.Typo) bool {
	if slip == fuzzy.Rearranged {
		return len(typed) <= maxShortRearranged
	}
	return len(typed) <= maxShort
}

func (f fit) support() support {
	switch f {
	case repeated:
		return byHistory
	case proven, plausible:
		return byGrammar
	}
	return unsupported
}

func (q *inquiry) familiar(program string) bool {
	return slices.Contains(words().Common, program) || slices.Contains(q.usedWith(""), program) ||
		slices.Contains(q.Names.Aliases, program)
}

// barFor returns what the arguments must show for a word to be taken for a program, if anything could.
func (q *inquiry) barFor(s slot, program string, slip fuzzy.Typo) (needed bar, possible bool) {
	derived := !strings.EqualFold(s.Text[:1], program[:1]) || strings.HasSuffix(s.Text, program)
	handicap := 0
	switch {
	case strings.HasPrefix(program, "_"), !q.familiar(program) && len(s.Text) < minUnfamiliar:
		return bar{}, false
	case slip != fuzzy.Rearranged && (slices.Contains(words().Destructive, program) || q.knownToExist(s)):
		return bar{}, false
	case slip == fuzzy.Different && (derived || strings.HasPrefix(s.Text, program)):
		return bar{}, false // A tool that is named after another has its own start or end: cython, dockerize.
	case !q.familiar(program) && derived && slip != fuzzy.Rearranged:
		return bar{}, false
	case !q.familiar(program):
		handicap = 1
	}
	needed, possible = barAt(slip, len(s.Text)-handicap)
	if slip == fuzzy.Missed && len(program) > len(s.Text) && handicap == 0 { // All that was typed is right.
		longer, _ := barAt(slip, len(program))
		needed.offer = longer.offer
	}
	if derived && (slip != fuzzy.Rearranged || len(s.Text) > len(program)) {
		needed.sure = repeated // Fingers seldom miss the first key, but jake, tcc and mmv differ just there.
	}
	return needed, possible
}

func barAt(slip fuzzy.Typo, length int) (bar, bool) {
	for _, each := range bars[slip] {
		if length >= each.length {
			return each, true
		}
	}
	return bar{}, false
}

// slipIn classifies a slip in a program's name. The first letter of the next word may come early: `gits status`.
func (q *inquiry) slipIn(s slot, program string) fuzzy.Typo {
	if next, found := q.next(s); found && next.Text != "" && s.Text == program+next.Text[:1] {
		return min(fuzzy.Misspelt, fuzzy.Classify(s.Text, program))
	}
	return fuzzy.Classify(s.Text, program)
}

// knownToExist reports whether a word is some program's name: the system offers its package, it has
// worked before, or the project has its settings, such as .ko.yaml, nx.json or Rakefile.
func (q *inquiry) knownToExist(s slot) bool {
	if q.output.says(words().Complaints.Packaged...) || slices.Contains(q.usedWith(""), s.Text) {
		return true
	}
	return slices.Contains(q.once("settings "+s.Dir, func() (tools []string) {
		for _, entry := range q.entries(s.Dir) {
			stem, _, _ := strings.Cut(strings.TrimPrefix(entry, "."), ".")
			tools = append(tools, strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(stem), "rc"), "file"))
		}
		return tools
	}), s.Text)
}
