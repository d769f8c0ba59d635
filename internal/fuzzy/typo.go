package fuzzy

import (
	"slices"
	"strings"
)

// Typo is the way in which a typed word differs from another. The higher it is, the likelier that
// the typed word is a name in its own right.
type Typo int

// The kinds of typo.
const (
	// Rearranged has the right letters: two are swapped, or one is doubled, or the case or a separator differs.
	Rearranged Typo = iota
	// Missed has one key missed, or the key beside it hit.
	Missed
	// Misspelt has one vowel for another, or a neighbouring key before or after the word.
	Misspelt
	// Different has any other letter, or several typos.
	Different
)

// Classify tells what kind of typo turns meant into typed.
func Classify(typed, meant string) Typo {
	a := letters(typed)
	b := letters(meant)
	// What is left between the common start and the common end is the typo.
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	shared := 0
	for start+shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	wrong := a[start : len(a)-shared]
	right := b[start : len(b)-shared]
	switch {
	case len(wrong) == 0 && len(right) == 0:
		return Rearranged
	case len(wrong) == 2 && slices.Equal(right, []rune{wrong[1], wrong[0]}):
		return Rearranged
	case len(wrong) == 1 && len(right) == 1 && isDoubled(a, start) && isDoubled(b, start): // This is shh for ssh.
		return Rearranged
	case len(wrong) == 1 && len(right) == 1:
		return classifyReplaced(wrong[0], right[0])
	case len(wrong) == 1 && len(right) == 0:
		return classifyAdded(a, start)
	case len(wrong) == 0 && len(right) == 1 && isDoubled(b, start):
		return Rearranged
	case len(wrong) == 0 && len(right) == 1:
		return Missed
	}
	return Different
}

func letters(word string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(word)), isSeparator)
}

func isDoubled(word []rune, at int) bool {
	return at > 0 && word[at-1] == word[at] || at+1 < len(word) && word[at+1] == word[at]
}

func classifyReplaced(typed, meant rune) Typo {
	const vowels = "aeiouy"
	switch {
	case areNeighbours(typed, meant):
		return Missed
	case strings.ContainsRune(vowels, typed) && strings.ContainsRune(vowels, meant):
		return Misspelt
	}
	return Different
}

// classifyAdded trusts a letter at either end less, since that is how one tool is named after another.
func classifyAdded(typed []rune, at int) Typo {
	switch cost := addCost(typed, at); {
	case cost == costDoubled:
		return Rearranged
	case cost == CostEdit:
		return Different
	case at == 0 || at == len(typed)-1:
		return Misspelt
	}
	return Missed
}
