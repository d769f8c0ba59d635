// Package fuzzy measures how likely one word is to be a typo for another.
//
// [Distance] prices the typos between two words, and [Classify] names their kind. Start reading at the costs below.
package fuzzy

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Each typo has a cost. An arbitrary wrong letter costs 1, and the typos that people really make cost
// less, the more so the less they could turn one real name into another. Package quickfix prices its
// fixes on the same scale, so its costs.go must be checked when one of these changes.
const (
	// costCase is nearly free, since names seldom differ in case alone.
	costCase = 0.1
	// costSeparator is for _ in place of - and the like. Every letter is still right.
	costSeparator = 0.3
	// costDoubled is for a doubled letter or a separator, one too many or one too few.
	costDoubled = 0.5
	// costSwap is for two letters in the wrong order. It is below CostDropped, so that gti is git rather than gtid.
	costSwap = 0.6
	// CostDropped is for a letter that was left out.
	CostDropped = 0.8
	// costNeighbour is for the key beside the right one, which is as likely as a letter left out.
	costNeighbour = 0.8
	// costExtraNeighbour is for two keys hit at once. It lies between costNeighbour and CostEdit.
	costExtraNeighbour = 0.9
	// CostEdit is for any other wrong or extra letter. It is the unit.
	CostEdit = 1.0
)

// Distance is the least cost of the typos that turn meant into typed.
func Distance(typed, meant string) float64 {
	// This is the Damerau-Levenshtein table with weights. Cell j of row i is the distance between the
	// first i letters of a and the first j of b. A swap looks two rows back, so three are kept.
	a := []rune(typed)
	b := []rune(meant)
	width := len(b) + 1
	cells := make([]float64, 3*width)
	twoAbove := cells[:width]
	above := cells[width : 2*width]
	row := cells[2*width:]
	for j := range b {
		row[j+1] = row[j] + dropCost(b, j)
	}
	for i := range a {
		twoAbove, above, row = above, row, twoAbove
		extra := addCost(a, i)
		row[0] = above[0] + extra
		for j := range b {
			best := min(above[j]+replaceCost(a[i], b[j]), above[j+1]+extra, row[j]+dropCost(b, j))
			if i > 0 && j > 0 && equalFold(a[i], b[j-1]) && equalFold(a[i-1], b[j]) {
				best = min(best, twoAbove[j-1]+costSwap)
			}
			row[j+1] = best
		}
	}
	return row[len(b)]
}

// Unshared counts the letters and digits that one word has and the other lacks, for the word
// with more of them. It is quick, and half of it is never more than the distance.
func Unshared(a, b string) int {
	// So many buckets keep the letters a to z apart. Others may share one, which only lowers the count.
	const buckets = 64
	var counts [buckets]int16
	tally := func(word string, step int16) {
		for _, r := range word {
			if !isSeparator(r) {
				counts[unicode.ToLower(r)%buckets] += step
			}
		}
	}
	tally(a, 1)
	tally(b, -1)
	var onlyA, onlyB int16
	for _, count := range counts {
		onlyA += max(count, 0)
		onlyB += max(-count, 0)
	}
	return int(max(onlyA, onlyB))
}

// Nearest returns the word that typed is closest to, or "" when there are none.
func Nearest(typed string, words []string) string {
	var nearest string
	var least float64
	for _, word := range words {
		if distance := Distance(typed, word); nearest == "" || distance < least {
			nearest = word
			least = distance
		}
	}
	return nearest
}

func equalFold(a, b rune) bool { return a == b || unicode.ToLower(a) == unicode.ToLower(b) }

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' || r == ':' || r == ' ' }

func replaceCost(typed, meant rune) float64 {
	switch {
	case typed == meant:
		return 0
	case equalFold(typed, meant):
		return costCase
	case isSeparator(typed) && isSeparator(meant):
		return costSeparator
	case areNeighbours(typed, meant):
		return costNeighbour
	}
	return CostEdit
}

func dropCost(meant []rune, at int) float64 {
	if isSeparatorOrRepeat(meant, at) {
		return costDoubled
	}
	return CostDropped
}

func addCost(typed []rune, at int) float64 {
	switch {
	case isSeparatorOrRepeat(typed, at):
		return costDoubled
	case at > 0 && areNeighbours(typed[at], typed[at-1]), at+1 < len(typed) && areNeighbours(typed[at], typed[at+1]):
		return costExtraNeighbour
	}
	return CostEdit
}

func isSeparatorOrRepeat(word []rune, at int) bool {
	return isSeparator(word[at]) || at > 0 && word[at] == word[at-1]
}

var keyRows = [...]string{"1234567890-=", "qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,./"}

// areNeighbours reports whether two keys touch on a QWERTY keyboard.
func areNeighbours(a, b rune) bool {
	rowA, colA := keyPosition(a)
	rowB, colB := keyPosition(b)
	if rowA < 0 || rowB < 0 {
		return false
	}
	// Each row sits half a key to the right of the one above.
	switch rowB - rowA {
	case 0:
		return colA-colB == 1 || colB-colA == 1
	case 1:
		return colB == colA || colB == colA-1
	case -1:
		return colB == colA || colB == colA+1
	}
	return false
}

// keyPosition returns -1, -1 for a character that is on no key of keyRows.
func keyPosition(r rune) (row, col int) {
	r = unicode.ToLower(r)
	if r < utf8.RuneSelf {
		for row, keys := range keyRows {
			if col := strings.IndexByte(keys, byte(r)); col >= 0 {
				return row, col
			}
		}
	}
	return -1, -1
}
