package shellint

import (
	"strings"
	"unicode"
)

// Quote returns the word as it is if it is plain, and else quoted for the named shell. Any
// shell that is not fish or pwsh is taken to follow POSIX.
func Quote(shell, word string) string {
	if plain(shell, word) {
		return word
	}
	switch {
	case shell != "pwsh" && strings.Contains(word, "'") && !strings.ContainsAny(word, "\"$`\\!"):
		return `"` + word + `"`
	case shell == "fish":
		return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(word) + "'"
	case shell == "pwsh": // which takes curly quotes for straight ones
		return "'" + strings.NewReplacer(`'`, `''`, "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join makes a command of a program and its arguments.
func Join(shell string, words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(shell, word)
	}
	if len(words) > 0 && quoted[0] == words[0] && strings.Contains(words[0], "=") { // not an assignment
		quoted[0] = "'" + words[0] + "'"
	}
	if shell == "pwsh" && len(words) > 0 && quoted[0] != words[0] { // a quoted word alone is a string
		return "& " + strings.Join(quoted, " ")
	}
	return strings.Join(quoted, " ")
}

func plain(shell, word string) bool {
	marks := "_-./:=+,@%"
	if shell == "pwsh" {
		marks = "_-./=+"
		if strings.HasPrefix(word, "-") && strings.Contains(word, ".") { // it would split -a.b in two
			return false
		}
	}
	return word != "" && word[0] != '=' && word[0] != '%' && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(marks, r)
	})
}

// And joins two commands so that the second runs only if the first succeeds.
func And(_, first, second string) string { return first + " && " + second }
