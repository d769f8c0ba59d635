// Package prose judges how much a line reads like a sentence, by its words alone.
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
	Likely        // unless it starts with the name of a program, or nearly
	Certain       // even then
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

// Judge grades a line. A single word, and a few words that could be a password, are None.
func Judge(line string) Grade {
	fields := unquoted(line)
	if len(fields) > 0 && !strings.ContainsAny(fields[0], `/\=`) && unspaced(line, len(fields)) {
		return Certain
	}
	if len(fields) < 2 || isFlag(fields[1]) || fields[1] == "=" {
		return None
	}
	opens := roleOf(fields[0]) == opener
	score, telling := 0, IsWord(fields[0]) // weak words alone, after an unknown one, are a program's arguments
	if last := fields[len(fields)-1]; strings.HasSuffix(last, "?") && !strings.ContainsAny(last, "/*") || strings.HasSuffix(last, "؟") {
		score += 3
	}
	for i, field := range fields {
		switch role := roleOf(field); {
		case i == 0 && opens:
			score += 3
		case role >= strong:
			score, telling = score+2, true
		case foreign(field):
			score, telling = score+1, true
		case role == weak:
			score++
		case scrambled(field) && len(fields) <= 3:
			return None
		case (isFlag(field) || scrambled(field) || strings.ContainsAny(field, "=&<>")) && !opens:
			score -= 2
		}
	}
	switch {
	case score >= 4 && len(fields) >= 3:
		return Certain
	case score >= 3, score == 2 && len(fields) >= 3 && telling:
		return Likely
	}
	return None
}

// unquoted splits a line at its spaces. What stands in quotes is an argument, and counts as one unlisted word.
func unquoted(line string) (fields []string) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		if strings.ContainsAny(line[:1], "\"'`") {
			if _, rest, closed := strings.Cut(line[1:], line[:1]); closed {
				fields, line = append(fields, "_"), rest
				continue
			}
		}
		end := strings.IndexFunc(line, unicode.IsSpace)
		if end < 0 {
			end = len(line)
		}
		fields, line = append(fields, line[:end]), line[end:]
	}
	return fields
}

func isFlag(field string) bool {
	first, size := utf8.DecodeRuneInString(field)
	return unicode.Is(unicode.Pd, first) && size < len(field)
}

// foreign reports whether a field is a word with letters that commands seldom have.
func foreign(field string) bool {
	return !strings.ContainsAny(strings.TrimRight(field, "."), "./") &&
		strings.ContainsFunc(field, func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) })
}

// scrambled reports whether a field mixes letters with digits or signs as passwords do, and file names don't.
func scrambled(field string) bool {
	field = strings.TrimRight(field, "?.,")
	return strings.ContainsFunc(field, unicode.IsLetter) && !strings.ContainsAny(field, "./") &&
		strings.ContainsAny(strings.TrimSuffix(field, "!"), "0123456789!@#$%^&*+")
}

// unspaced reports whether a line is a sentence in a script that puts no spaces between its words.
func unspaced(line string, fields int) bool {
	letters, first := 0, -1
	for i, r := range line {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
			if letters++; first < 0 {
				first = i
			}
		}
	}
	asks := strings.HasSuffix(line, "？") || strings.HasSuffix(line, "?")
	if letters < 5 && (!asks || letters < 2) || fields == 1 && !asks && strings.ContainsAny(line, "0123456789!@#$%^&*") {
		return false
	}
	return asks || !strings.Contains(line[:first], " ") // after a space it may be a program's argument
}
