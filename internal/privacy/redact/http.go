package redact

import "strings"

const authSchemes = " bearer basic token digest negotiate ntlm oauth apikey api-key key bot ssws aws4-hmac-sha256 "

// headerSecret handles the headers whose secret is more than one word:
// Authorization with a scheme, which is kept, and cookies.
func (s *scan) headerSecret(p pair) (secret span, isHeader bool) {
	name := strings.ToLower(p.name)
	isCookie := strings.HasSuffix(name, "cookie") && !p.tight
	if !isCookie && !strings.HasSuffix(name, "authorization") {
		return span{}, false
	}
	text := s.text
	view := cutAfter(text, p.value)
	start := skip(view, p.value, func(c byte) bool { return isQuote(c) || c == '\\' || c == '[' })
	end := skip(view, start, isDotted)
	if isCookie {
		if end == start || byteAt(view, end) != '=' {
			return span{}, false
		}
		return span{start, headerEnd(text, start)}, true
	}
	if !inList(view[start:end], authSchemes) || byteAt(text, end) != ' ' {
		return span{}, false
	}
	start = skip(view, end, isBlank)
	word := view[start:bareValueEnd(view, start)]
	switch {
	case isPlaceholder(word), inList(word, commonWords), inList(word, " token header "):
		return span{}, true
	case strings.Contains(strings.TrimRight(word, "="), "="): // Digest and others list parameters.
		return span{start, headerEnd(text, start)}, true
	}
	return span{start, bareValueEnd(text, start)}, true
}

// headerEnd finds the end of the line, or of the quoted string that the header is in.
func headerEnd(text string, at int) int {
	inValue := false // This is true within the quotes of name="value".
	for ; at < len(text) && !isLineEnd(text[at]); at++ {
		switch c := text[at]; {
		case c == '\\' && inValue && byteAt(text, at+1) == '"':
			at++
		case c == '"' && (inValue || text[at-1] == '=' && isAlnum(byteAt(text, at+1))):
			inValue = !inValue
		case isQuote(c), c == '\\':
			return at
		}
	}
	return at
}

// findSchemes marks what follows Bearer or Basic where no header's name says that it is a credential.
func (s *scan) findSchemes() {
	after := func(scheme string, isCredential func(string) bool) {
		s.each(scheme, func(at int) int {
			start := at + len(scheme)
			if !isCredential(s.text[start:skip(cutAfter(s.text, start), start, isTokenChar)]) {
				return start
			}
			end := skip(s.text, start, isTokenChar)
			s.mark(start, end)
			return end
		})
	}
	// "Bearer" is also a word of prose, so what follows it must not look like one.
	const (
		minChosenLen = 8
		minPlainLen  = 24
	)
	isToken := func(word string) bool {
		return looksRandom(word) || len(word) >= minChosenLen && looksChosen(word) || len(word) >= minPlainLen
	}
	after("Bearer ", isToken)
	after("bearer ", isToken)
	after("Basic ", func(word string) bool {
		return strings.Contains(decodedText(word), ":")
	})
}

// findURLPasswords marks the password of `scheme://user:password@host`, a token
// that stands in for the user, and the password of `user:password@host`.
func (s *scan) findURLPasswords() {
	s.each("://", func(at int) int {
		secret := urlPassword(s.text, at+len("://"))
		s.markValue(secret, stated)
		return secret.end
	})
	s.each("@", func(at int) int {
		s.markValue(loginPassword(s.text, at), stated)
		return at
	})
}

// loginPassword returns the password of a login without a scheme that ends at an at sign.
func loginPassword(text string, at int) span {
	const notUsers = " mailto sip xmpp npm jsr pkg acct file git github workspace docker "
	host := text[at+1 : skip(cutAfter(text, at), at+1, isDotted)]
	// Go's MySQL driver writes user:password@tcp(host).
	isDriver := inList(host, " tcp unix ") && byteAt(text, at+1+len(host)) == '('
	isRelease := host == "sha256" || host == "latest" || isVersion(strings.TrimPrefix(host, "v"))
	if host == "" || isRelease {
		return span{}
	}
	start := skipBack(text, at, func(c byte) bool { return inURL(c) && c != '=' })
	user, password, _ := strings.Cut(strings.TrimPrefix(text[start:at], "//"), ":")
	isUser := all(user, isURLSafe) && some(user, isLetter) && !inList(user, notUsers)
	isLogin := isUser && !strings.Contains(password, ":") && looksLikePassword(password)
	if isPlaceholder(password) || !isDriver && !isLogin {
		return span{}
	}
	return span{at - len(password), at}
}

func inURL(c byte) bool { return c > ' ' && !isQuote(c) }

// urlPassword returns the secret in the URL whose authority begins at start.
func urlPassword(text string, start int) span {
	const minTokenLen = 20 // A random user of this length is a token, as in https://TOKEN@github.com.
	authority := text[start:skip(text, start, func(c byte) bool { return inURL(c) && c != '/' })]
	end := strings.LastIndexByte(authority, '@')
	colon := strings.IndexByte(authority, ':')
	if end < 0 && colon >= 0 && authority[0] != '[' && colon+1 < len(authority) {
		// What follows the colon may be no port, but a password with a raw slash in it.
		port := authority[colon+1:]
		if digits := skip(port, 0, isDigit); digits < len(port) && isAlnum(port[digits]) {
			end = strings.IndexByte(text[start:skip(cutAfter(text, start), start, inURL)], '@')
		}
	}
	if end < 0 {
		return span{}
	}
	user, password, hasPassword := strings.Cut(text[start:start+end], ":")
	switch {
	case len(user) >= minTokenLen && looksRandom(user) && (password == "" || password == "x-oauth-basic"):
		return span{start, start + len(user)}
	case hasPassword && !isPlaceholder(password) && !strings.HasPrefix(text[start+end:], "@sha256:"):
		return span{start + len(user) + 1, start + end}
	}
	return span{}
}
