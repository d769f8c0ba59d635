package redact

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// minBase64Len is the fewest characters that a value of six bytes decides. Anything shorter turns up in other
// base64 by chance.
const minBase64Len = 7

// escapedSpellings returns a value as shells, JSON, Python, URLs and HTML quote it.
func escapedSpellings(value string) []string {
	if all(value, isDotted) {
		return nil
	}
	quoted := insideQuotes(value)
	inQuery := url.QueryEscape(value)
	inPath := strings.ReplaceAll(inQuery, "+", "%20")
	return []string{
		quoted,
		insideQuotes(quoted),
		withUnicodeEscapes(quoted, ""),                     // Python's JSON
		withUnicodeEscapes(quoted, "&<>"),                  // Go's JSON
		strings.ReplaceAll(quoted, "/", `\/`),              // PHP's JSON
		withBackslashes(value, `\`),                        // Python's repr
		withBackslashes(value, `\'`),                       // Python's repr with both quotes, and fish
		withBackslashes(value, "\\\"$`"),                   // declare -p
		withBackslashes(value, " !\"$&'()*,;<>?[\\]^`{|}"), // printf %q
		strings.ReplaceAll(value, "'", `'\''`),             // set -x
		strings.ReplaceAll(value, "'", `'"'"'`),            // Python's shlex
		strings.ReplaceAll(value, "'", "''"),               // SQL and YAML
		inQuery,
		inPath,
		strings.ReplaceAll(inPath, "%2F", "/"), // Python's quote
		unescapeMarks(inPath),
		url.UserPassword("", value).String()[1:],
		html.EscapeString(value),
	}
}

// unescapeMarks undoes the escapes that JavaScript's encodeURIComponent does not make.
func unescapeMarks(escaped string) string {
	for _, pair := range [...][2]string{{"%21", "!"}, {"%27", "'"}, {"%28", "("}, {"%29", ")"}, {"%2A", "*"}} {
		escaped = strings.ReplaceAll(escaped, pair[0], pair[1])
	}
	return escaped
}

func insideQuotes(value string) string {
	quoted := strconv.Quote(value)
	return quoted[1 : len(quoted)-1]
}

func withBackslashes(value, special string) string {
	if !strings.ContainsAny(value, special) {
		return value
	}
	var out strings.Builder
	for i := range len(value) {
		if oneOf(value[i], special) {
			out.WriteByte('\\')
		}
		out.WriteByte(value[i])
	}
	return out.String()
}

// withUnicodeEscapes writes the special characters, and all beyond ASCII, as \uXXXX.
func withUnicodeEscapes(value, special string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(value)) {
		if unit < utf8.RuneSelf && !oneOf(byte(unit), special) {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// base64Spellings returns the characters that value alone decides in the base64 of a text that holds it.
// Base64 takes three bytes at a time, so they depend on how many bytes stand before the value.
func base64Spellings(value string) (spellings []string) {
	const bitsPerCharacter = 6
	for before := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, before), value...))
		first := (before*8 + bitsPerCharacter - 1) / bitsPerCharacter
		end := (before + len(value)) * 8 / bitsPerCharacter
		if end-first >= minBase64Len {
			standard := encoded[first:end]
			forURLs := strings.ReplaceAll(strings.ReplaceAll(standard, "+", "-"), "/", "_")
			spellings = append(spellings, standard, forURLs)
		}
	}
	return spellings
}

// base64Around widens a place to the whole run of base64, with its padding.
func base64Around(text string, place span) span {
	end := skip(text, place.end, isBase64Digit)
	return span{
		start: skipBack(text, place.start, isBase64Digit),
		end:   skipPadding(text, end),
	}
}

func skipPadding(text string, at int) int {
	return skip(text, at, func(c byte) bool { return c == '=' })
}

// decodedText returns the text that value is the base64 of, or "" if it is no base64 or holds other bytes.
func decodedText(value string) string {
	decoded, err := base64.StdEncoding.Strict().DecodeString(value)
	if err != nil || !all(string(decoded), func(c byte) bool { return isSpace(c) || ' ' <= c && c <= '~' }) {
		return ""
	}
	return string(decoded)
}
