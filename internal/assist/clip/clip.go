// Package clip shortens text to a number of characters, or of a model's tokens.
// Make a [Budget], and call its Clip method.
package clip

import (
	"math"
	"sort"
	"strings"
	"unicode/utf8"
)

// Budget is how much text there is room for, in characters or in tokens.
type Budget struct {
	limit int
	cost  func(text string) int
}

// Chars returns a budget of Unicode code points.
func Chars(limit int) Budget { return Budget{limit: limit, cost: utf8.RuneCountInString} }

// Window returns the prompt's share of a model's context window. A quarter is left for the reply.
func Window(contextTokens int) Budget {
	const chatTemplateTokens = 48 // The server adds tokens of its own around each message.
	return Tokens(contextTokens*3/4 - chatTemplateTokens)
}

// Tokens returns a budget of a model's tokens.
func Tokens(limit int) Budget { return Budget{limit: limit, cost: tokens} }

// These are the costs, in tokens, of the characters that a tokenizer joins to their neighbours.
// Any other character costs a token for each of its bytes.
const (
	// inWordCost is for a small letter after another letter. It is high, since names are split more than prose.
	inWordCost = 0.4
	// afterSpaceCost is for a small letter or a space after a space, which has already paid for their token.
	afterSpaceCost = 0.2
)

// tokens overestimates how many tokens a small model makes of a text. The usual estimate of four characters to a
// token is too low for terminal output, where each digit and most punctuation marks get a token of their own.
func tokens(text string) int {
	total := 0.0
	last := ' '
	for _, r := range text {
		isLower := r >= 'a' && r <= 'z'
		afterLetter := last >= 'a' && last <= 'z' || last >= 'A' && last <= 'Z'
		switch {
		case isLower && afterLetter:
			total += inWordCost
		case last == ' ' && (isLower || r == ' '):
			total += afterSpaceCost
		default:
			total += float64(utf8.RuneLen(r))
		}
		last = r
	}
	return int(math.Ceil(total))
}

// Less returns what is left of the budget after some texts.
func (b Budget) Less(texts ...string) Budget {
	for _, text := range texts {
		b.limit -= b.cost(text)
	}
	return b
}

// Part returns a share of the budget, from 0 to 1.
func (b Budget) Part(share float64) Budget {
	b.limit = int(float64(b.limit) * share)
	return b
}

// Fits reports whether a text is within the budget.
func (b Budget) Fits(text string) bool { return b.cost(text) <= b.limit }

// Clip shortens a text to fit by cutting out its middle. A quarter of what is kept comes from the start,
// and the rest from the end, where errors usually are. It cuts at a line end if one is near.
func (b Budget) Clip(text string) string {
	if b.Fits(text) {
		return text
	}
	const gap = "\n[…]\n"
	chars := []rune(text)
	keep := func(count int) string {
		head := string(chars[:count/4])
		tail := string(chars[len(chars)-(count-count/4):])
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
