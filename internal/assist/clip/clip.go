// Package clip shortens text to a number of characters, or of a model's tokens.
package clip

import (
	"math"
	"sort"
	"strings"
	"unicode/utf8"
)

// Budget is an amount of text, in some measure.
type Budget struct {
	limit int
	cost  func(text string) int
}

// Chars is a budget of Unicode code points.
func Chars(limit int) Budget { return Budget{limit, utf8.RuneCountInString} }

// Window is the prompt's share of a model's window of so many tokens. The rest is the reply's.
func Window(contextTokens int) Budget {
	const chatTemplate = 48
	return Budget{contextTokens*3/4 - chatTemplate, tokens}
}

// Tokens is a budget of a model's tokens.
func Tokens(limit int) Budget { return Budget{limit, tokens} }

// tokens overestimates what small models' tokenizers make of a text. Terminal output is far
// from prose: they give each digit and most marks a token, so characters over four will not do.
func tokens(text string) int {
	total, last := 0.0, ' '
	for _, r := range text {
		switch lower := r >= 'a' && r <= 'z'; {
		case lower && (last >= 'a' && last <= 'z' || last >= 'A' && last <= 'Z'):
			total += 0.4
		case lower && last == ' ', r == ' ' && last == ' ':
			total += 0.2
		default:
			total += float64(utf8.RuneLen(r))
		}
		last = r
	}
	return int(math.Ceil(total))
}

// Less is what is left of the budget after some texts.
func (b Budget) Less(texts ...string) Budget {
	for _, text := range texts {
		b.limit -= b.cost(text)
	}
	return b
}

// Part is a share of the budget, from 0 to 1.
func (b Budget) Part(share float64) Budget {
	b.limit = int(float64(b.limit) * share)
	return b
}

// Fits reports whether a text is within the budget.
func (b Budget) Fits(text string) bool { return b.cost(text) <= b.limit }

// Clip shortens a text to fit, keeping its start and more of its end, where errors are.
func (b Budget) Clip(text string) string {
	if b.Fits(text) {
		return text
	}
	const gap = "\n[…]\n"
	chars := []rune(text)
	keep := func(count int) string {
		head, tail := string(chars[:count/4]), string(chars[len(chars)-(count-count/4):])
		if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
			head = head[:end]
		}
		if end := strings.IndexByte(tail, '\n'); end >= 0 && end < len(tail)/4 {
			tail = tail[end+1:]
		}
		return head + gap + tail
	}
	// Search ends on a count that it has seen to fit, even though line ends make the cost uneven.
	count := sort.Search(len(chars), func(count int) bool { return !b.Fits(keep(count)) }) - 1
	if count <= 0 {
		return ""
	}
	return keep(count)
}
