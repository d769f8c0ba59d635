package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

// choose ranks the candidates for a word, together with what the tool and earlier lines suggest.
// A word that the output does not name gets plain slips only.
func (q *inquiry) choose(s slot, candidates []string, named bool) (found []proposal) {
	used := q.usedWith(s.Program.Text)
	var suggested []string
	matches := slips(s.Text, candidates, min(tolerance(s.Text), plainSlip))
	if named {
		matches = append(nearest(s.Text, candidates), slips(s.Text, slices.Concat(used, q.listedFor(s)), tolerance(s.Text))...)
		for i, m := range matches {
			if !slices.Contains(candidates, m.text) && len(candidates) > 0 {
				matches[i].cost += 0.15 // a usage text holds prose too
			}
		}
		for i, name := range q.output.suggested(s) {
			if s.Kind == grammar.Script && !slices.Contains(candidates, name) { // npm suggests its own commands too
				continue
			}
			if s.Kind == grammar.Flag && !strings.HasPrefix(name, "-") && !slices.Contains(candidates, name) {
				name = "--" + name
			}
			suggested = append(suggested, name)
			matches = append(matches, match{name, min(fuzzy.Distance(s.Text, name)-0.1, 1.7+float64(i)/100)})
		}
	}
	for _, m := range favoured(ranked(matches), used) {
		if strings.HasPrefix(m.text, "-") && s.Kind != grammar.Flag && slices.Contains(candidates, m.text) {
			continue // a script or a branch with such a name would be read as a flag
		}
		if m.text != s.Text && (!slices.Contains(words().Destructive, m.text) || m.cost <= 0.85 || m.cost >= costSynonym && m.cost < costPart) {
			p := q.guessAt(s, m, q.supportFor(s, m.text, candidates, named))
			if slices.Contains(suggested, m.text) {
				p.support = byTool
				p.guesses[0].loose = p.guesses[0].loose && fuzzy.Distance(s.Text, m.text) > plainSlip
			}
			if worksElsewhere(s) && !namesAction(s) { // Staging and production may be one key apart.
				p.guesses[0].loose = true
			}
			p.printed = !slices.Contains(candidates, m.text) && !slices.Contains(used, m.text) && !plainName(m.text)
			found = append(found, p)
		}
	}
	return found
}

// supportFor tells where a name that was chosen for a slot is known from.
func (q *inquiry) supportFor(s slot, name string, candidates []string, named bool) support {
	switch {
	case !named && s.Kind == grammar.Flag && fuzzy.Classify(s.Text, name) != fuzzy.Rearranged:
		return unsupported // No list of flags is whole, so one that nothing blames may be right.
	case slices.Contains(q.listedFor(s), name):
		return byTool
	case !slices.Contains(candidates, name) && slices.Contains(q.usedWith(s.Program.Text), name):
		return byHistory
	case !slices.Contains(candidates, name):
		return unsupported
	case s.Kind == grammar.Flag || s.Kind == grammar.Subcommand:
		return byGrammar
	}
	return byDisk
}

func plainName(text string) bool {
	return token().FindString(text) == text && !strings.Contains(text, "/")
}

// listedFor keeps the listed words that have the shape of a slot's.
func (q *inquiry) listedFor(s slot) []string {
	return slices.DeleteFunc(slices.Clone(q.once("listed", q.output.listed)), func(word string) bool {
		return strings.HasPrefix(word, "-") != (s.Kind == grammar.Flag) || s.Kind != grammar.Flag && strings.EqualFold(word, s.Text)
	})
}

// doubted reports whether there is reason to look at a word, and whether the output names it.
func (q *inquiry) doubted(s slot, unnamed []string) (doubted, named bool) {
	named = q.output.about(s)&rejected != 0
	if q.unrun { // the output is about the line as it was
		named = named && strings.Contains(q.command.Line, s.Program.Raw+" ") && strings.Contains(q.command.Line, s.Raw)
		return !q.madeEarlier(s), named
	}
	return named || q.output.says(unnamed...), named
}
