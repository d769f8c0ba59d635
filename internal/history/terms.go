package history

import (
	"encoding/hex"
	"hash/fnv"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The full-text index is given terms of our own making: every run of one to three characters in
// a word, and a term for each filter. SQLite's trigram tokenizer cannot find `ls`, and a filter
// outside the index would read every row that has a common word. The index only proposes rows;
// Query.matches decides.
const (
	gramSize   = 3
	failedTerm = "xfailed"
	inPrefix   = "xi" // No gram's term starts with x, which is not a hex digit.
	treePrefix = "xt"
)

// fold returns text in lower case. It goes through the upper case, so that σ and ς become equal.
func fold(text string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
}

// grams yields every run of size characters in word.
func grams(word string, size int) iter.Seq[string] {
	return func(yield func(string) bool) {
		var starts [gramSize]int
		count := 0
		for at := range word + " " {
			if count >= size && !yield(word[starts[count%size]:at]) {
				return
			}
			starts[count%size] = at
			count++
		}
	}
}

func gramTerm(gram string) string { return hex.EncodeToString([]byte(gram)) }

func dirTerm(prefix, dir string) string {
	hash := fnv.New64a()
	hash.Write([]byte(dir))
	return prefix + strconv.FormatUint(hash.Sum64(), 36)
}

// ancestors returns dir and every directory above it.
func ancestors(dir string) []string {
	dirs := []string{filepath.Clean(dir)}
	for {
		last := dirs[len(dirs)-1]
		parent := filepath.Dir(last)
		if parent == last {
			return dirs
		}
		dirs = append(dirs, parent)
	}
}

func termsOf(e Entry) string {
	found := map[string]bool{}
	for word := range strings.FieldsSeq(fold(e.Line + "\n" + e.Output)) {
		for size := 1; size <= gramSize; size++ {
			for gram := range grams(word, size) {
				found[gram] = true
			}
		}
	}
	terms := []string{dirTerm(inPrefix, filepath.Clean(e.Cwd))}
	for _, dir := range ancestors(e.Cwd) {
		terms = append(terms, dirTerm(treePrefix, dir))
	}
	if e.Failed() {
		terms = append(terms, failedTerm)
	}
	for gram := range found {
		terms = append(terms, gramTerm(gram))
	}
	return strings.Join(terms, " ")
}

// expression returns the query in FTS5's syntax, or "" if it asks for everything.
func (q Query) expression(words []string) string {
	const maxGrams = 64 // More would not narrow the search.
	found := map[string]bool{}
	for _, word := range words {
		for gram := range grams(word, min(gramSize, len([]rune(word)))) {
			if len(found) < maxGrams {
				found[gramTerm(gram)] = true
			}
		}
	}
	terms := slices.Sorted(maps.Keys(found))
	if q.Failed {
		terms = append(terms, failedTerm)
	}
	if q.Cwd != "" {
		terms = append(terms, dirTerm(inPrefix, filepath.Clean(q.Cwd)))
	}
	if len(q.Under) > 0 {
		var trees []string
		for _, dir := range q.Under {
			trees = append(trees, dirTerm(treePrefix, filepath.Clean(dir)))
		}
		terms = append(terms, "("+strings.Join(trees, " OR ")+")")
	}
	return strings.Join(terms, " AND ")
}
