// Package fuzzy measures how likely one word is to be a slip of the fingers for another.
package fuzzy

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// What each slip costs. A whole edit is 1; the slips that people really make are cheaper.
const (
	costCase      = 0.1
	costSeparator = 0.3
	costDoubled   = 0.5
	costSwap      = 0.6
	costDropped   = 0.8
	costNeighbour = 0.8
	costEdit      = 1.0
)

// Distance is the cost of the slips that turn meant into typed.
func Distance(typed, meant string) float64 {
	a, b := []rune(typed), []rune(meant)
	width := len(b) + 1
	cells := make([]float64, 3*width)
	before, above, row := cells[:width], cells[width:2*width], cells[2*width:]
	for j := range b {
		row[j+1] = row[j] + dropped(b, j)
	}
	for i := range a {
		before, above, row = above, row, before
		stray := added(a, i)
		row[0] = above[0] + stray
		for j := range b {
			best := min(above[j]+replaced(a[i], b[j]), above[j+1]+stray, row[j]+dropped(b, j))
			if i > 0 && j > 0 && same(a[i], b[j-1]) && same(a[i-1], b[j]) {
				best = min(best, before[j-1]+costSwap)
			}
			row[j+1] = best
		}
	}
	return row[len(b)]
}

// Unshared counts the letters and digits that one word has and the other lacks, for the word
// with more of them. It is quick, and half of it is never more than the distance.
func Unshared(a, b string) int {
	var counts [64]int16
	tally := func(word string, step int16) {
		for _, r := range word {
			if !separator(r) {
				counts[unicode.ToLower(r)%64] += step
			}
		}
	}
	tally(a, 1)
	tally(b, -1)
	var onlyA, onlyB int16
	for _, count := range counts {
		onlyA, onlyB = onlyA+max(count, 0), onlyB+max(-count, 0)
	}
	return int(max(onlyA, onlyB))
}

// Nearest returns the word that typed is closest to, or "" when there are none.
func Nearest(typed string, words []string) string {
	nearest, least := "", 0.0
	for _, word := range words {
		if distance := Distance(typed, word); nearest == "" || distance < least {
			nearest, least = word, distance
		}
	}
	return nearest
}

func same(a, b rune) bool { return a == b || unicode.ToLower(a) == unicode.ToLower(b) }

func separator(r rune) bool { return r == '-' || r == '_' || r == '.' || r == ':' || r == ' ' }

func replaced(typed, meant rune) float64 {
	switch {
	case typed == meant:
		return 0
	case same(typed, meant):
		return costCase
	case separator(typed) && separator(meant):
		return costSeparator
	case neighbours(typed, meant):
		return costNeighbour
	}
	return costEdit
}

func dropped(meant []rune, at int) float64 {
	if separator(meant[at]) || at > 0 && meant[at] == meant[at-1] {
		return costDoubled
	}
	return costDropped
}

func added(typed []rune, at int) float64 {
	switch {
	case separator(typed[at]) || at > 0 && typed[at] == typed[at-1]:
		return costDoubled
	case at > 0 && neighbours(typed[at], typed[at-1]), at+1 < len(typed) && neighbours(typed[at], typed[at+1]):
		return 0.9
	}
	return costEdit
}

var keyRows = [...]string{"1234567890-=", "qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,./"}

// neighbours reports whether two keys touch on a QWERTY keyboard.
func neighbours(a, b rune) bool {
	rowA, colA := key(a)
	rowB, colB := key(b)
	if rowA < 0 || rowB < 0 {
		return false
	}
	if rowA > rowB {
		rowA, colA, rowB, colB = rowB, colB, rowA, colA
	}
	switch rowB - rowA {
	case 0:
		return colA-colB == 1 || colB-colA == 1
	case 1: // each row sits half a key to the right of the one above
		return colB == colA || colB == colA-1
	}
	return false
}

func key(r rune) (row, col int) {
	if r = unicode.ToLower(r); r < utf8.RuneSelf {
		for row, keys := range keyRows {
			if col := strings.IndexByte(keys, byte(r)); col >= 0 {
				return row, col
			}
		}
	}
	return -1, -1
}
