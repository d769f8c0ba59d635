package redact

import (
	"slices"
	"strings"
)

// A judge says which of the values that a form captures are secrets. The less a form proves, the stricter it is.
type judge struct {
	accepts  func(value string) bool
	evidence evidence
}

// judges has the names that forms.txt uses.
var judges = map[string]judge{
	"all":       {accepts: func(string) bool { return true }},
	"any":       {accepts: isArgument, evidence: stated},
	"word":      {accepts: isUnusualWord},
	"chosen":    {accepts: looksLikePassword, evidence: guessed},
	"generated": {accepts: looksGenerated},
	"strong":    {accepts: looksStrong, evidence: guessed},
	"encoded":   {accepts: looksEncoded},
}

// isArgument is false for what stands in a value's place in a usage text, a message or a script.
func isArgument(word string) bool {
	isUsage := all(word, isUpperSnake) && !looksRandom(word) || !some(word, isAlnumOrWide) || oneOf(word[0], "-<[>`")
	isSubstitution := word[0] == '(' && !looksChosen(word)
	return !isUsage && !isSubstitution && !inList(strings.TrimRight(word, ".:"), commonWords)
}

// isUnusualWord is true for a password, and for a word that would not end a message about one.
func isUnusualWord(word string) bool {
	endings := []string{"ed", "ing", "ble", "ive", "ory", "ly", "al", "ent", "ion", "ous", "ful", "less"}
	hasEnding := slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	isUnusual := len(word) >= minWordLen && all(word, isAlnum) && !hasEnding && !isOrdinary(word)
	return looksLikePassword(word) || isUnusual && isArgument(word) && !hasSecretStem(word)
}

// looksEncoded is true for the base64 of a text, or of a key's bytes.
func looksEncoded(word string) bool {
	const minTextLen = 4 // A word of four letters is often the base64 of three others.
	return len(decodedText(word)) >= minTextLen || len(word)%4 == 0 && isOpaque(word) && looksGenerated(word)
}
