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
	String        // in quotes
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
	Text       string // of a string, without its quotes
	Start, End int    // in bytes
}

// Scan splits any text into tokens.
func Scan(script string) (tokens []Token) {
	for at := 0; at < len(script); {
		r, size := utf8.DecodeRuneInString(script[at:])
		if r != '\n' && isSpace(r) {
			at += size
			continue
		}
		token := next(script[at:])
		if length := patternLength(script[at:]); length > 0 && takesPattern(tokens) {
			token.End = length
		}
		token.Start, token.End = at, at+token.End
		if token.Kind != String {
			token.Text = script[token.Start:token.End]
		}
		tokens, at = append(tokens, token), token.End
	}
	return tokens
}

// takesPattern reports whether a /regex/ may come next, which unlike a /path may hold spaces and pipes.
func takesPattern(before []Token) bool {
	if len(before) > 0 && before[len(before)-1].Kind == Target {
		before = before[:len(before)-1]
	}
	return len(before) > 0 && slices.Contains([]string{"wait", "matches", "~", "=~"}, strings.ToLower(before[len(before)-1].Text))
}

// patternLength is that of the /regex/ at the start of a text, or 0.
func patternLength(text string) int {
	for i := 1; text[0] == '/' && i < len(text) && text[i] != '\n'; i++ {
		if text[i] == '/' && text[i-1] != '\\' && wordLength(text[i+1:]) == 0 {
			return i + 1
		}
	}
	return 0
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// next gives the kind and the length of the token at the start of a text.
func next(text string) Token {
	switch first := text[0]; {
	case first == ';' || first == '\n':
		return Token{Kind: End, End: 1}
	case first == '|':
		return Token{Kind: Pipe, End: 1}
	case strings.HasPrefix(text, "&&"):
		return Token{Kind: And, End: 2}
	case first == '"' || first == '\'':
		return quoted(text)
	case first == '#' && (wordLength(text) == 1 || text[1] == '!'): // not a selector such as #buy
		line, _, _ := strings.Cut(text, "\n")
		return Token{Kind: Comment, End: len(line)}
	case first == '@':
		return target(text)
	case first == '$' && len(text) > 1 && isNameByte(text[1]) && (text[1] < '0' || text[1] > '9'):
		name, _, _ := strings.Cut(text[:wordLength(text)], "=")
		return Token{Kind: Variable, End: len(name)}
	case first == '=' && len(text) > 1 && text[1] != '=' && text[1] != '~':
		return Token{Kind: Word, End: 1}
	}
	return Token{Kind: Word, End: wordLength(text)}
}

func isNameByte(b byte) bool {
	return b == '_' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}

func wordLength(text string) int {
	for i, r := range text {
		if isSpace(r) || r == ';' || r == '|' || strings.HasPrefix(text[i:], "&&") {
			return i
		}
	}
	return len(text)
}

// quoted reads a string. Nothing in it is special, but for \" between double quotes.
func quoted(text string) Token {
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

func target(text string) Token {
	open := strings.IndexByte(text[:wordLength(text)], '[')
	if open < 0 {
		return Token{Kind: Target, End: wordLength(text)}
	}
	line, _, _ := strings.Cut(text, "\n")
	inside, from := line[open+1:], 0
	if inside != "" && strings.ContainsRune(`"'`, rune(inside[0])) {
		from = quoted(inside).End
	} else if end := strings.Index(inside, "/]"); strings.HasPrefix(inside, "/") && end > 0 {
		from = end // brackets may stand in a pattern
	}
	end := strings.IndexByte(inside[from:], ']')
	if end < 0 {
		return Token{Kind: Broken, End: len(line)}
	}
	return Token{Kind: Target, End: open + 1 + from + end + 1}
}
