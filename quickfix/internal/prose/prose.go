// Package prose judges how much a line reads like a sentence, by its words alone. Start reading at [Judge].
package prose

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Grade is how sure it is that a line is a sentence.
type Grade int

// The grades.
const (
	None    Grade = iota
	Likely        // It is one, unless it starts with the name of a program, or nearly.
	Certain       // It is one even then.
)

// role is what a word tells; words.txt explains each.
type role int

const (
	unlisted role = iota
	weak
	strong
	opener
)

//go:embed words.txt
var wordsFile string

var roles = sync.OnceValue(func() map[string]role {
	all := map[string]role{}
	for line := range strings.Lines(wordsFile) {
		name, list, _ := strings.Cut(line, ":")
		for word := range strings.FieldsSeq(list) {
			all[word] = max(all[word], map[string]role{"weak": weak, "strong": strong, "opener": opener}[name])
		}
	}
	return all
})

func roleOf(field string) role {
	word := strings.ToLower(strings.Trim(strings.ReplaceAll(field, "’", "'"), "¿¡?!.,:;()"))
	if stem, _, shortened := strings.Cut(word, "'"); shortened && stem != "" && strings.Count(word, "'") == 1 {
		return max(roles()[stem], strong)
	}
	return roles()[word]
}

// IsWord reports whether a field is one of the everyday words of a language.
func IsWord(field string) bool { return roleOf(field) != unlisted }

// A line's score is the sum of its signs of being a sentence.
const (
	// An opener or a question mark reaches minLikelyScore alone.
	scoreOpener       = 3
	scoreQuestionMark = 3
	// A strong word reaches minBorderlineScore alone, where it takes two weak or non-ASCII words.
	scoreStrong = 2
	scoreWeak   = 1
	// penaltyArgument is for a word that looks like a program's argument. It cancels one strong word.
	penaltyArgument = 2

	// minCertainScore takes at least two signs.
	minCertainScore = 4
	minLikelyScore  = 3
	// minBorderlineScore is enough for Likely in a line of minSentenceFields, if not all its signs are weak.
	minBorderlineScore = 2
)

const (
	// minSentenceFields keeps two words, which may be a program and its argument, from being Certain.
	minSentenceFields = 3
	// maxPasswordFields is the longest line in which one password-like word makes the whole a password.
	maxPasswordFields = 3
)

// Judge grades a line. A single word, and a few words that could be a password, are None.
func Judge(line string) Grade {
	fields := splitFields(line)
	if len(fields) > 0 && !strings.ContainsAny(fields[0], `/\=`) && isUnspacedSentence(line, len(fields)) {
		return Certain
	}
	if len(fields) < 2 || isFlag(fields[1]) || fields[1] == "=" {
		return None
	}
	opens := roleOf(fields[0]) == opener
	// Weak words alone, after an unknown one, are a program's arguments.
	hasRealSign := IsWord(fields[0])
	score := 0
	if endsQuestion(fields[len(fields)-1]) {
		score += scoreQuestionMark
	}
	for i, field := range fields {
		switch role := roleOf(field); {
		case i == 0 && opens:
			score += scoreOpener
		case role >= strong:
			score += scoreStrong
			hasRealSign = true
		case isNonASCIIWord(field):
			score += scoreWeak
			hasRealSign = true
		case role == weak:
			score += scoreWeak
		case isPasswordLike(field) && len(fields) <= maxPasswordFields:
			return None
		case !opens && isArgumentLike(field):
			score -= penaltyArgument
		}
	}
	longEnough := len(fields) >= minSentenceFields
	switch {
	case score >= minCertainScore && longEnough:
		return Certain
	case score >= minLikelyScore, score >= minBorderlineScore && longEnough && hasRealSign:
		return Likely
	}
	return None
}

// endsQuestion reports whether a field ends in a question mark that is no wildcard.
func endsQuestion(field string) bool {
	return strings.HasSuffix(field, "؟") || strings.HasSuffix(field, "?") && !strings.ContainsAny(field, "/*")
}

func isArgumentLike(field string) bool {
	return isFlag(field) || isPasswordLike(field) || strings.ContainsAny(field, "=&<>")
}

// splitFields splits a line at its spaces. What stands in quotes is an argument, and counts as one unlisted word.
func splitFields(line string) (fields []string) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		if strings.ContainsAny(line[:1], "\"'`") {
			if _, rest, closed := strings.Cut(line[1:], line[:1]); closed {
				fields = append(fields, "_")
				line = rest
				continue
			}
		}
		end := strings.IndexFunc(line, unicode.IsSpace)
		if end < 0 {
			end = len(line)
		}
		fields = append(fields, line[:end])
		line = line[end:]
	}
	return fields
}

func isFlag(field string) bool {
	first, size := utf8.DecodeRuneInString(field)
	return unicode.Is(unicode.Pd, first) && size < len(field)
}

// isNonASCIIWord reports whether a field is a word with letters that commands seldom have.
func isNonASCIIWord(field string) bool {
	return !strings.ContainsAny(strings.TrimRight(field, "."), "./") &&
		strings.ContainsFunc(field, func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) })
}

// isPasswordLike reports whether a field mixes letters with digits or signs as passwords do, and file names don't.
func isPasswordLike(field string) bool {
	field = strings.TrimRight(field, "?.,")
	return strings.ContainsFunc(field, unicode.IsLetter) && !strings.ContainsAny(field, "./") &&
		strings.ContainsAny(strings.TrimSuffix(field, "!"), "0123456789!@#$%^&*+")
}

// unspacedScripts put no spaces between their words.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// A sentence in such a script has at least so many letters. Fewer may be one name, unless a question mark follows.
const (
	minUnspacedLetters         = 5
	minUnspacedQuestionLetters = 2
)

// isUnspacedSentence reports whether a line is a sentence in one of unspacedScripts.
func isUnspacedSentence(line string, fields int) bool {
	isUnspaced := func(r rune) bool { return unicode.In(r, unspacedScripts...) }
	letters := 0
	for _, r := range line {
		if isUnspaced(r) {
			letters++
		}
	}
	if strings.HasSuffix(line, "？") || strings.HasSuffix(line, "?") {
		return letters >= minUnspacedQuestionLetters
	}
	mayBePassword := fields == 1 && strings.ContainsAny(line, "0123456789!@#$%^&*")
	if letters < minUnspacedLetters || mayBePassword {
		return false
	}
	// After a space, the text may be a program's argument.
	return !strings.Contains(line[:strings.IndexFunc(line, isUnspaced)], " ")
}
