package locate

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// isDigit and isLetter rely on a byte's wrapping around, to need only one comparison.
func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }

// byteAt is zero outside the text.
func byteAt(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// hasPrefix takes a string, unlike bytes.HasPrefix, so that a constant prefix is compared without a call.
func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func skipDigits(text []byte, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

func skipBlanks(text []byte, i int) int {
	for i < len(text) && (text[i] == ' ' || text[i] == '\t') {
		i++
	}
	return i
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// clip shortens text to at most limit bytes, between characters.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// cloneValid returns a copy that is valid UTF-8, and does not keep the rest of the output in memory.
func cloneValid(text string) string { return strings.Clone(strings.ToValidUTF8(text, "\ufffd")) }

func firstLine(message string) string {
	first, _, _ := strings.Cut(message, "\n")
	return first
}

// withoutSpace drops all white space, which tools and terminals alter when they show a line.
func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// number is zero for text that is no number.
func number(text string) int {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// expression is a regular expression that is compiled on first use.
type expression struct {
	source   string
	once     sync.Once
	compiled *regexp.Regexp
}

func (e *expression) regexp() *regexp.Regexp {
	e.once.Do(func() { e.compiled = regexp.MustCompile(e.source) })
	return e.compiled
}

func (e *expression) matches(text string) bool { return e.regexp().MatchString(text) }

// groups is nil when there is no match.
func (e *expression) groups(text string) []string { return e.regexp().FindStringSubmatch(text) }

// named returns the named groups of a match, or nil.
func (e *expression) named(text string) map[string]string {
	return namedGroups(e.regexp(), e.groups(text))
}

func namedGroups(pattern *regexp.Regexp, match []string) map[string]string {
	if match == nil {
		return nil
	}
	group := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		group[name] = cmp.Or(group[name], match[i]) // Alternatives may repeat a name.
	}
	return group
}
