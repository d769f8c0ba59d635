package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
)

func (q *inquiry) flag(s slot) (found []proposal) {
	doubted, named := q.doubted(s, words().Complaints.Flag)
	if !doubted {
		return nil
	}
	candidates, bare := q.flags(s), strings.TrimLeft(s.Text, "-")
	if slices.Contains(candidates, s.Text) {
		return nil
	}
	long := strings.HasPrefix(s.Text, "--")
	if s.Tool != nil && !q.unrun { // go --version
		for _, command := range s.Tool.Commands {
			if command == bare || command == "version" && strings.EqualFold(bare, "v") || fuzzy.Distance(bare, command) <= 0.8 && len(bare) > 4 {
				cost := 0.6 + fuzzy.Distance(bare, command[:min(len(command), len(bare))])
				found = append(found, q.respell(s, command, cost).backed(byGrammar))
			}
		}
	}
	switch listed := q.listedFor(s); {
	case !named && !q.unrun && slices.Contains(listed, s.Text):
	case len(bare) == 1 && named && strings.EqualFold(bare, "v") && len(s.Call.Words) == 2:
		found = append(found, q.respell(s, "--version", 1.2))
	case len(bare) <= 3 && long && named && !slices.Contains(listed, s.Text[1:]) && len(slips(s.Text, candidates, 1)) == 0: // ls --la
		p := q.respell(s, s.Text[1:], 1.1)
		if s.Tool != nil && s.Tool.Letters != "" && s.Tool.HasLetters(s.Text[1:]) {
			p.support = byGrammar
		}
		found = append(found, p)
	case len(bare) <= 2 && !long, len(bare) == 3 && !long && !named && !slices.Contains(candidates, "-"+s.Text): // a cluster
	case q.unrun && !named && len(bare) < 5:
	case !long && !slices.Contains(candidates, "-"+s.Text) && slices.Contains(slices.Concat(listed, words().CommonFlags), "-"+s.Text):
		found = append(found, q.respell(s, "-"+s.Text, 0.6).backed(q.supportFor(s, "-"+s.Text, candidates, named)))
	default:
		if !q.unrun {
			candidates = slices.Concat(candidates, listed)
		}
		chosen := q.choose(s, candidates, named)
		if len(chosen) == 0 && !long && !q.unrun { // two faults: a dash and a slip
			for _, m := range favoured(slips("-"+s.Text, candidates, plainSlip), nil) {
				chosen = append(chosen, q.guessAt(s, match{m.text, m.cost + 0.5}, byGrammar))
			}
		}
		if first, _, compound := strings.Cut(bare, "-"); len(chosen) == 0 && named && compound { // --line-count for --lines
			for _, m := range favoured(slips("--"+first, candidates, 0.85), nil) {
				chosen = append(chosen, q.guessAt(s, match{m.text, m.cost + 1}, byGrammar))
			}
		}
		if len(chosen) == 0 && named {
			for _, m := range favoured(slips(s.Text, words().CommonFlags, plainSlip), nil) {
				chosen = append(chosen, q.guessAt(s, match{m.text, m.cost + 0.5}, unsupported))
			}
		}
		found = append(found, chosen...)
	}
	return found
}
