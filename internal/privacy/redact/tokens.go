package redact

// tokenShape is a kind of token that gives itself away by how it starts.
type tokenShape struct {
	body   class
	minLen int // of the body
	// vague marks a prefix that words and identifiers have too. It must start
	// a word, and the body must look random.
	vague bool
}

// bodyClasses has the names that forms.txt uses.
var bodyClasses = map[string]class{
	"hex":      isHex,
	"capitals": isUpperID,
	"alnum":    isAlnum,
	"word":     isWord,
	"urlsafe":  isURLSafe,
	"dotted":   isDotted,
	"any":      isTokenChar,
}

// findTokens marks the tokens of known services, and JSON web tokens.
func (s *scan) findTokens() {
	done := 0
	loadTable().shapes.search(s.text, func(prefix span, candidate tokenShape) {
		if prefix.start >= done && candidate.follows(s.text, prefix) {
			done = skip(s.text, prefix.end, candidate.body)
			s.mark(prefix.end, done)
		}
	})
	s.each("eyJ", s.markWebToken)
}

// follows reports whether a body of this shape follows the prefix.
func (c tokenShape) follows(text string, prefix span) bool {
	body := text[prefix.end:skip(cutAfter(text, prefix.end), prefix.end, c.body)]
	switch {
	case len(body) < c.minLen:
		return false
	case c.vague:
		return startsWord(text, prefix.start) && (looksRandom(body) || all(body, isAlnum) && some(body, isDigit))
	case all(prefix.of(text), isUpper): // AWS ids have one length, unlike words in capitals.
		return len(body) == c.minLen && !isUpperID(byteAt(text, prefix.start-1))
	}
	// Small letters with joints in them are words, as in sk-ant-your-key-goes-here.
	return !all(body, func(c byte) bool { return isLower(c) || c == '-' || c == '_' }) || all(body, isAlnum)
}

// markWebToken marks a JWT: base64 JSON, and at least one more part after a dot.
func (s *scan) markWebToken(at int) int {
	const (
		minHeaderLen = 12 // A shorter header has no room to name an algorithm.
		maxExtension = 10 // So little after the dot is more likely a file's extension.
	)
	header := skip(s.text, at, isURLSafe)
	if header-at < minHeaderLen || byteAt(s.text, header) != '.' {
		return header
	}
	end := skip(s.text, header, isDotted)
	end = skipBack(s.text, end, func(c byte) bool { return c == '.' })
	if end-header > maxExtension {
		s.mark(at, end)
	}
	return end
}
