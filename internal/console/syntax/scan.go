package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind says what a token is.
type Kind int

// The kinds of token.
const (
	Word     Kind = iota
	String        // a text in quotes
	Variable      // $name, with any [index] and .field
	Target        // @name, with any [selector]
	Pipe
	And
	End // a semicolon or a line end
	Comment
	Broken // a quote or a bracket that is not closed
)

// Token is a piece of a script.
type Token struct {
	Kind       Kind
	Text       string // as in the script, except that a String has lost its quotes
	Start, End int    // byte offsets in the script
}

// Scan splits a text into tokens. It never fails, so it can be used on a line that is being typed.
func Scan(script string) (tokens []Token) {
	for at := 0; at < len(script); {
		r, size := utf8.DecodeRuneInString(script[at:])
		if r != '\n' && isSpace(r) {
			at += size
			continue
		}
		token := scanToken(script[at:])
		if length := patternLength(script[at:]); length > 0 && takesPattern(tokens) {
			token.End = length
		}
		token.Start = at
		token.End += at
		if token.Kind != String {
			token.Text = script[token.Start:token.End]
		}
		tokens = append(tokens, token)
		at = token.End
	}
	return tokens
}

// takesPattern reports whether a /regex/ may come next. Only there may a word that starts with a
// slash hold spaces and pipes; anywhere else it is a path.
func takesPattern(before []Token) bool {
	if len(before) > 0 && before[len(before)-1].Kind == Target {
		before = before[:len(before)-1]
	}
	if len(before) == 0 {
		return false
	}
	return slices.Contains([]string{"wait", "matches", "~", "=~"}, strings.ToLower(before[len(before)-1].Text))
}

// patternLength returns the length of the /regex/ at the start of a text, or 0.
func patternLength(text string) int {
	if text[0] != '/' {
		return 0
	}
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == '/' && text[i-1] != '\\' && wordLength(text[i+1:]) == 0 {
			return i + 1
		}
	}
	return 0
}

// isSpace includes the byte order mark, with which a script saved on Windows may start.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// scanToken returns the token at the start of a text. Its End is its length.
func scanToken(text string) Token {
	switch first := text[0]; {
	case first == ';' || first == '\n':
		return Token{Kind: End, End: 1}
	case first == '|':
		return Token{Kind: Pipe, End: 1}
	case strings.HasPrefix(text, "&&"):
		return Token{Kind: And, End: 2}
	case first == '"' || first == '\'':
		return scanString(text)
	case first == '#' && (wordLength(text) == 1 || text[1] == '!'): // A CSS selector such as #buy is a word.
		line, _, _ := strings.Cut(text, "\n")
		return Token{Kind: Comment, End: len(line)}
	case first == '@':
		return scanTarget(text)
	case first == '$' && len(text) > 1 && isNameStart(text[1]):
		name, _, _ := strings.Cut(text[:wordLength(text)], "=")
		return Token{Kind: Variable, End: len(name)}
	case first == '=' && len(text) > 1 && text[1] != '=' && text[1] != '~': // In $a=1, the = is a word of its own.
		return Token{Kind: Word, End: 1}
	}
	return Token{Kind: Word, End: selectorLength(text)}
}

// selectorLength is like wordLength, but a quoted text straight after an = stays in the word, with its quotes. So
// role=button[name="Add to cart"] is one word.
func selectorLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	end := wordLength(line)
	for at := 1; at < end; at++ {
		if line[at-1] != '=' || line[at] != '"' && line[at] != '\'' {
			continue
		}
		if quoted := scanString(line[at:]); quoted.Kind == String {
			at += quoted.End
			end = at + wordLength(line[at:])
		}
	}
	return end
}

func isNameStart(b byte) bool { return b == '_' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

func isNameByte(b byte) bool { return isNameStart(b) || '0' <= b && b <= '9' }

func wordLength(text string) int {
	for i, r := range text {
		if isSpace(r) || r == ';' || r == '|' || strings.HasPrefix(text[i:], "&&") {
			return i
		}
	}
	return len(text)
}

// scanString reads a quoted string. Its only escape is \" between double quotes.
func scanString(text string) Token {
	var content strings.Builder
	for i := 1; i < len(text); i++ {
		if text[0] == '"' && strings.HasPrefix(text[i:], `\"`) {
			i++
		} else if text[i] == text[0] {
			return Token{Kind: String, Text: content.String(), End: i + 1}
		}
		content.WriteByte(text[i])
	}
	return Token{Kind: Broken, End: len(text)}
}

// scanTarget reads @name or @name[…]. A quoted name or a /regex/ in the brackets may itself hold a ].
func scanTarget(text string) Token {
	open := strings.IndexByte(text[:wordLength(text)], '[')
	if open < 0 {
		return Token{Kind: Target, End: wordLength(text)}
	}
	line, _, _ := strings.Cut(text, "\n")
	inside := line[open+1:]
	from := 0 // The search for the closing bracket starts here.
	if inside != "" && strings.ContainsRune(`"'`, rune(inside[0])) {
		from = scanString(inside).End
	} else if end := strings.Index(inside, "/]"); strings.HasPrefix(inside, "/") && end > 0 {
		from = end
	}
	end := strings.IndexByte(inside[from:], ']')
	if end < 0 {
		return Token{Kind: Broken, End: len(line)}
	}
	return Token{Kind: Target, End: open + 1 + from + end + 1}
}
