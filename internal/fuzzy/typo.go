package fuzzy

import (
	"slices"
	"strings"
)

// Typo is the way in which a typed word differs from another.
type Typo int

// The kinds of typo. The further down the list, the likelier that the typed word is a name in its own right.
const (
	// SameLetters has two letters swapped, a doubling wrong, or another case or separator: gti or gitt for git.
	SameLetters Typo = iota
	// OneKeyOff has one key missed, or the key beside it hit instead or as well: mkdr, gut, grwep.
	OneKeyOff
	// VowelOrEndKey has one vowel for another, or a neighbouring key before or after the word: pithon, lsd.
	VowelOrEndKey
	// OtherLetters has any other wrong or extra letter, or several typos: mage or xmake for make.
	OtherLetters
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
		return SameLetters
	case len(wrong) == 2 && slices.Equal(right, []rune{wrong[1], wrong[0]}):
		return SameLetters
	case len(wrong) == 1 && len(right) == 1 && isDoubled(a, start) && isDoubled(b, start): // This is shh for ssh.
		return SameLetters
	case len(wrong) == 1 && len(right) == 1:
		return classifyReplaced(wrong[0], right[0])
	case len(wrong) == 1 && len(right) == 0:
		return classifyAdded(a, start)
	case len(wrong) == 0 && len(right) == 1 && isDoubled(b, start):
		return SameLetters
	case len(wrong) == 0 && len(right) == 1:
		return OneKeyOff
	}
	return OtherLetters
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
		return OneKeyOff
	case strings.ContainsRune(vowels, typed) && strings.ContainsRune(vowels, meant):
		return VowelOrEndKey
	}
	return OtherLetters
}

// classifyAdded trusts a letter at either end less, since that is how one tool is named after another.
func classifyAdded(typed []rune, at int) Typo {
	switch cost := addCost(typed, at); {
	case cost == costDoubled:
		return SameLetters
	case cost == CostEdit:
		return OtherLetters
	case at == 0 || at == len(typed)-1:
		return VowelOrEndKey
	}
	return OneKeyOff
}
