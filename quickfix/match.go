package quickfix

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/fuzzy"
)

// match is a candidate for a mistyped word.
type match struct {
	text string
	cost float64
}

// The costs of likenesses that are no slip of the fingers.
const (
	costSynonym = 1.3
	costPart    = 1.5 // login for feature/login, or comp for components
)

const (
	maxMatches = 3
	// maxCompared bounds the work in a directory of very like names.
	maxCompared = 1500
)

// tolerance is how many slips a word of its length may hold and still be told from another word.
func tolerance(typed string) float64 {
	switch length := utf8.RuneCountInString(strings.TrimLeft(typed, "-")); {
	case length <= 2:
		return 0.8
	case length <= 4:
		return 1.05
	case length <= 6:
		return 1.65
	case length <= 10:
		return 2
	}
	return 2.6
}

// slips returns the candidates that typed may be a slip for, cheapest first.
func slips(typed string, candidates []string, limit float64) (found []match) {
	compared, letters := 0, withoutDigits(typed)
	for _, candidate := range candidates {
		if gap := len(candidate) - len(typed); candidate == typed || gap > 4 || gap < -4 || float64(fuzzy.Unshared(typed, candidate))*0.8 > limit+0.7 {
			continue
		}
		if letters != typed && candidate != letters && withoutDigits(candidate) == letters && (fuzzy.Unshared(typed, candidate) > 0 || strings.Contains(typed, ".")) {
			continue // report2 is another file than report1
		}
		if compared++; compared > maxCompared {
			break
		}
		if cost := fuzzy.Distance(typed, candidate); cost <= limit {
			found = append(found, match{candidate, cost})
		}
	}
	return ranked(found)
}

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}

// nearest is slips, with synonyms and the names that typed is a part of.
func nearest(typed string, candidates []string) []match {
	found := slips(typed, candidates, tolerance(typed))
	for _, group := range words().Synonyms {
		if slices.Contains(group, typed) {
			for i, synonym := range group {
				if synonym != typed && slices.Contains(candidates, synonym) {
					found = append(found, match{synonym, costSynonym + float64(i)/100})
				}
			}
		}
	}
	var wholes []match
	for _, candidate := range candidates {
		if before, found := strings.CutSuffix(candidate, typed); found && strings.TrimRight(before, "/:") != before ||
			len(strings.TrimLeft(typed, "-")) >= 3 && strings.HasPrefix(candidate, typed) && candidate != typed {
			wholes = append(wholes, match{candidate, costPart + float64(len(candidate))/1000})
		}
	}
	if wholes = ranked(wholes); len(wholes) <= 2 { // with more, it says too little
		found = append(found, wholes...)
	}
	return ranked(found)
}

// isLoose reports whether a word may as well be a name of its own as be meant for another.
func isLoose(typed, meant string) bool {
	synonyms := slices.ContainsFunc(words().Synonyms, func(group wordList) bool {
		return slices.Contains(group, typed) && slices.Contains(group, meant)
	})
	return !synonyms && fuzzy.Classify(typed, meant) == fuzzy.Different || otherNumber(typed, meant)
}

// otherNumber reports whether two words hold different numbers, as two tickets or two days' backups do.
func otherNumber(typed, meant string) bool {
	notDigit := func(r rune) bool { return !unicode.IsDigit(r) }
	return !slices.Equal(strings.FieldsFunc(typed, notDigit), strings.FieldsFunc(meant, notDigit))
}

// ranked sorts matches, keeping the order of equals and the cheapest of each text.
func ranked(matches []match) []match {
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.cost, b.cost) })
	seen := map[string]bool{}
	return slices.DeleteFunc(matches, func(m match) bool {
		repeated := seen[m.text]
		seen[m.text] = true
		return repeated
	})
}

// favoured takes a little off the cost of what has been used, and keeps the best few.
func favoured(matches []match, used []string) []match {
	for i, m := range matches {
		uses := 0
		for _, word := range used {
			if word == m.text {
				uses++
			}
		}
		matches[i].cost -= 0.4 * float64(uses) / float64(uses+1)
	}
	matches = ranked(matches)
	return matches[:min(len(matches), maxMatches)]
}
