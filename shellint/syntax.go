package shellint

import (
	"strings"
	"unicode"
)

// Syntax describes how a command is written for a shell.
type Syntax struct {
	// isPlain reports whether the shell reads a word as it stands.
	isPlain func(word string) bool
	// quote quotes any word.
	quote func(word string) string
	// and stands between two commands, of which the second runs only if the first succeeds.
	and string

	// CallOperator must precede a quoted program, in a shell that would take that for a string.
	CallOperator string
	// LiteralBackslash is set if a backslash separates the parts of a path, and escapes nothing.
	LiteralBackslash bool
	// RunsParens is set if parentheses among a command's arguments run what is in them.
	RunsParens bool

	// Source runs a file in the shell itself.
	Source string
	// ActivateScript is the file in a Python environment's bin directory that this shell sources to enter it.
	ActivateScript string
	// Block, if set, is the format of a statement that runs the commands %s and then undoes their cd.
	Block string
	// relativePrefix goes before the relative path of a script.
	relativePrefix string
}

// Quote returns a word as it is if it is plain, and else quoted for the named shell.
func Quote(shell, word string) string { return Find(shell).Quote(word) }

// Join makes a command of a program and its arguments, for the named shell.
func Join(shell string, words []string) string { return Find(shell).Join(words) }

// And joins commands so that each runs only if the one before it succeeds.
func (s *Syntax) And(commands ...string) string { return strings.Join(commands, s.and) }

// Quote returns a word as it is if it is plain, and else quoted.
func (s *Syntax) Quote(word string) string {
	if s.isPlain(word) {
		return word
	}
	return s.quote(word)
}

// Join makes a command of a program and its arguments.
func (s *Syntax) Join(words []string) string {
	if len(words) == 0 {
		return ""
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = s.Quote(word)
	}
	// Without quotes, a program named a=b would be read as an assignment.
	if program := words[0]; !s.isPlain(program) || strings.Contains(program, "=") {
		quoted[0] = s.CallOperator + s.quote(program)
	}
	return strings.Join(quoted, " ")
}

// Activate returns the command that enters the Python environment in a relative directory.
func (s *Syntax) Activate(environment string) string {
	return s.Source + " " + s.Quote(s.relativePrefix+environment+"/bin/"+s.ActivateScript)
}

// isPlainWord reports whether a word has only letters, digits and the given punctuation. It must not
// start with = or %, since zsh expands =ls and fish expands %self.
func isPlainWord(word, punctuation string) bool {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	}
	return word != "" && word[0] != '=' && word[0] != '%' && !strings.ContainsFunc(word, isSpecial)
}
