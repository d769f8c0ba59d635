package redact

import "strings"

// maxPathLookups bounds the paths that are looked up for one text. Beyond them, a known value is masked.
const maxPathLookups = 64

// pathChecker looks up the paths in one text, and remembers the answers.
type pathChecker struct {
	exists  func(path string) bool
	answers map[string]bool
}

// isInPath reports whether the place is in the name of a file or a directory.
func (p *pathChecker) isInPath(text string, place span) bool {
	if p.exists == nil {
		return false
	}
	end := skip(cutAfter(text, place.end), place.end, isFileNameChar)
	end = max(place.end, skipBack(text, end, func(c byte) bool { return c == '.' }))
	nameStart := skipBack(text, place.start, isFileNameChar)
	pathStart := skipBack(text, nameStart, func(c byte) bool { return isFileNameChar(c) || oneOf(c, "/~") })
	path := text[pathStart:end]
	// A path may be glued to a flag, as in -Iinclude.
	if path[0] == '-' && pathStart+len("-I") <= place.start {
		path = path[len("-I"):]
	}
	// The name alone serves for git's a/ and b/, and for a path whose start is cut off or holds a blank.
	return p.lookUp(path) || p.lookUp(text[nameStart:end])
}

func (p *pathChecker) lookUp(path string) bool {
	answer, asked := p.answers[path]
	if asked || len(p.answers) >= maxPathLookups {
		return answer
	}
	if p.answers == nil {
		p.answers = map[string]bool{}
	}
	p.answers[path] = p.exists(path)
	return p.answers[path]
}

func isFileNameChar(c byte) bool { return isDotted(c) || isAlnumOrWide(c) || c == '+' }

// standsAlone reports whether the place is a whole word, and no part of a path, a file's name or an identifier.
func standsAlone(text string, place span) bool {
	before := byteAt(text, place.start-1)
	after := byteAt(text, place.end)
	beyond := byteAt(text, place.end+1)
	followsEscape := oneOf(before, "nrt") && byteAt(text, place.start-2) == '\\'
	switch {
	case isURLSafe(before) && !followsEscape, oneOf(before, `/\`):
		return false
	case before == '.' && byteAt(text, place.start-2) != '.', strings.HasSuffix(text[:place.start], "::"):
		return false
	case isWord(after), after == '/', strings.HasPrefix(text[place.end:], "::"):
		return false
	case after == '\\':
		return oneOf(beyond, `nrt"'\`)
	}
	return !oneOf(after, ".-") || !isAlnum(beyond)
}

// isUsedAsSecret reports whether a known value stands where a password would: in a login such as `user:…@host`
// or `scott/…@db`, or after a secret's name. There it is the secret, whatever else has that name.
func isUsedAsSecret(text string, place span) bool {
	if byteAt(text, place.end) == '@' && oneOf(byteAt(text, place.start-1), ":/") {
		userStart := skipBack(text, place.start-1, isDotted)
		host := strings.TrimPrefix(text[place.end+1:], "v")
		isModule := oneOf(byteAt(text, userStart-1), "/@") || strings.HasPrefix(host, "latest") || isVersion(host)
		return text[place.start-1] == ':' || !isModule
	}
	nameEnd := skipBack(text, place.start, func(c byte) bool { return isBlank(c) || isQuote(c) || oneOf(c, "=:") })
	nameStart := skipBack(text, nameEnd, isDotted)
	return nameEnd < place.start && standsAlone(text, place) && SecretName(text[nameStart:nameEnd])
}

// isVersion tells the start of 1.2.3 from that of a host's name, or of an address with four numbers.
func isVersion(text string) bool {
	numbers := text[:skip(cutAfter(text, 0), 0, func(c byte) bool { return isDigit(c) || c == '.' })]
	return numbers != "" && strings.Count(numbers, ".") < 3
}
