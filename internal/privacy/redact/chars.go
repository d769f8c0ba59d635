package redact

import (
	"strings"
	"unicode/utf8"
)

// maxLookahead bounds how far a finder reads before it commits to a match. Reading
// further only for what is then skipped keeps the time linear on any input.
const maxLookahead = 256

// A class is a set of bytes.
type class func(byte) bool

func isDigit(c byte) bool      { return '0' <= c && c <= '9' }
func isUpper(c byte) bool      { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool      { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool     { return isUpper(c) || isLower(c) }
func isAlnum(c byte) bool      { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool        { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isWord(c byte) bool       { return isAlnum(c) || c == '_' }
func isURLSafe(c byte) bool    { return isWord(c) || c == '-' }
func isDotted(c byte) bool     { return isURLSafe(c) || c == '.' }
func isBase64(c byte) bool     { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isTokenChar(c byte) bool  { return isDotted(c) || isBase64(c) || c == '~' }
func isUpperSnake(c byte) bool { return isUpper(c) || c == '_' }
func isUpperID(c byte) bool    { return isUpper(c) || isDigit(c) }
func isBlank(c byte) bool      { return c == ' ' || c == '\t' }
func isLineEnd(c byte) bool    { return c == '\n' || c == '\r' }
func isSpace(c byte) bool      { return isBlank(c) || isLineEnd(c) }
func isQuote(c byte) bool      { return c == '"' || c == '\'' || c == '`' }
func isBackslash(c byte) bool  { return c == '\\' }

// isAlnumOrWide also takes the bytes of characters beyond ASCII.
func isAlnumOrWide(c byte) bool { return isAlnum(c) || c >= utf8.RuneSelf }

// isBase64Digit is false for the padding.
func isBase64Digit(c byte) bool { return isBase64(c) && c != '=' }

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] = c - 'A' + 'a'
		}
	}
	return string(lower)
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// byteAt reads beyond either end of text as a line break.
func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return '\n'
	}
	return text[at]
}

// skip returns the end of the run of in that starts at from.
func skip(text string, from int, in class) int {
	for from < len(text) && in(text[from]) {
		from++
	}
	return from
}

// skipBack returns the start of the run of in that ends at end, within maxLookahead.
func skipBack(text string, end int, in class) int {
	floor := max(0, end-maxLookahead)
	for end > floor && in(text[end-1]) {
		end--
	}
	return end
}

// cutAfter cuts text off maxLookahead bytes after from.
func cutAfter(text string, from int) string { return text[:min(len(text), from+maxLookahead)] }

func lineEnd(text string, from int) int {
	return skip(text, from, func(c byte) bool { return !isLineEnd(c) })
}

func all(text string, in class) bool { return skip(text, 0, in) == len(text) }

func some(text string, in class) bool {
	return !all(text, func(c byte) bool { return !in(c) })
}

// startsWord reports whether a word starts here, also right after `\n` in escaped text or `%3D` in a URL.
func startsWord(text string, at int) bool {
	return !isURLSafe(byteAt(text, at-1)) || byteAt(text, at-2) == '\\' || byteAt(text, at-3) == '%'
}

// inList reports whether word, in any letter case, is in a list written as " one two ".
func inList(word, list string) bool {
	const maxLen = 24 // No list has a longer word.
	return word != "" && len(word) <= maxLen && !strings.Contains(word, " ") &&
		strings.Contains(list, " "+strings.ToLower(word)+" ")
}
