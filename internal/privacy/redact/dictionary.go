package redact

import (
	"maps"
	"math/bits"
	"slices"
	"strings"
)

const (
	// maxHeadSize is how many of a word's first bytes fit the number that the filter hashes.
	maxHeadSize = 4
	// filterBitsPerWord lets about one place in a hundred pass the filter by chance.
	filterBitsPerWord = 128
	// hashMultiplier is odd and has no pattern in its bits, so a product's high bits depend on the whole head.
	hashMultiplier = 0x9e3779b1
)

// A dictionary finds any of many words in one pass over a text. A filter on the words' first bytes rules
// out nearly every place, and a binary search settles the rest. An automaton would search no faster, and
// would be far dearer to build each time that a secret is learnt.
type dictionary[T any] struct {
	words    []string // sorted
	values   map[string]T
	shorter  []int // for each word, the longest other word that it starts with, or -1
	headSize int
	filter   []uint64
	shift    int // the bits of a hash that are not needed to index the filter
}

// newDictionary indexes the keys of meanings, none of which may be empty.
func newDictionary[T any](values map[string]T) *dictionary[T] {
	filterBits := bits.Len(uint(len(values)+1) * filterBitsPerWord)
	d := &dictionary[T]{
		words:    slices.Sorted(maps.Keys(values)),
		values:   values,
		shorter:  make([]int, len(values)),
		headSize: maxHeadSize,
		filter:   make([]uint64, 1<<filterBits/64),
		shift:    32 - filterBits,
	}
	for i, word := range d.words {
		d.headSize = min(d.headSize, len(word))
		d.shorter[i] = d.longestAtStart(word, i-1)
	}
	for _, word := range d.words {
		var head uint32
		for i := range d.headSize {
			head = head<<8 | uint32(word[i])
		}
		slot := head * hashMultiplier >> d.shift
		d.filter[slot/64] |= 1 << (slot % 64)
	}
	return d
}

// longestAtStart returns the longest word that text starts with, or -1. No word after last sorts before text.
func (d *dictionary[T]) longestAtStart(text string, last int) int {
	for last >= 0 && !strings.HasPrefix(text, d.words[last]) {
		last = d.shorter[last]
	}
	return last
}

// search calls visit for each word wherever it stands: from left to right, and longer words first.
func (d *dictionary[T]) search(text string, visit func(place span, value T)) {
	if len(d.words) == 0 {
		return
	}
	headMask := uint32(uint64(1)<<(8*d.headSize) - 1)
	filter := d.filter
	shift := uint(d.shift) % 32 // The remainder spares the loop a check for too large a shift.
	var head uint32
	for i := range len(text) {
		head = head<<8 | uint32(text[i])
		slot := (head & headMask) * hashMultiplier >> shift
		if filter[slot/64]&(1<<(slot%64)) != 0 && i+1 >= d.headSize {
			d.visitAt(text, i+1-d.headSize, visit)
		}
	}
}

func (d *dictionary[T]) visitAt(text string, at int, visit func(place span, value T)) {
	last, isExact := slices.BinarySearch(d.words, text[at:])
	if !isExact {
		last--
	}
	for i := d.longestAtStart(text[at:], last); i >= 0; i = d.shorter[i] {
		visit(span{at, at + len(d.words[i])}, d.values[d.words[i]])
	}
}

// startingWith returns at most limit of the words that start with prefix.
func (d *dictionary[T]) startingWith(prefix string, limit int) []string {
	first, _ := slices.BinarySearch(d.words, prefix)
	end := first
	for end < min(len(d.words), first+limit) && strings.HasPrefix(d.words[end], prefix) {
		end++
	}
	return d.words[first:end]
}
