package redact

import "strings"

// pair is a name and the sign that gives it a value.
type pair struct {
	name       string
	level      secrecy
	start      int  // of the name, with its quote
	value      int  // where the value starts
	quotedName bool // a field of JSON or of a dictionary
	tight      bool // NAME=value, as shells, URLs and flags write it
	equals     bool // the sign is no colon
	spaced     bool // a blank follows the sign
}

// findAssignments marks the values in `NAME=value`, `name: value` and `"name": "value"`.
func (s *scan) findAssignments() {
	for _, sign := range []string{"=", ":"} {
		s.each(sign, func(at int) int {
			p, ok := s.pairAt(at)
			if !ok {
				return at
			}
			secret := s.secretOf(p)
			isVariable := p.tight && !some(p.name, isLower)
			s.markValue(secret, statedIf(p.level == certain || p.level == likely && isVariable))
			return secret.end
		})
	}
}

// pairAt reads around the sign at at, and reports whether a secret's name stands before it.
func (s *scan) pairAt(at int) (p pair, ok bool) {
	text := s.text
	after := at + 1
	switch text[at:min(len(text), at+2)] {
	case "==", "::", ":/", ":-", ":?":
		return p, false
	case ":=", "=>":
		after++
	}
	end := skipBack(text, at, isBlank)
	if byteAt(text, end-1) == ']' && (isQuote(byteAt(text, end-2)) || byteAt(text, at+1) == '>') { // env["NAME"] = …
		end--
	}
	p.quotedName = isQuote(byteAt(text, end-1))
	if p.quotedName {
		end = skipBack(text, end-1, isBackslash)
	}
	p.start = skipBack(text, end, isDotted)
	if byteAt(text, p.start-1) == '\\' && p.start < end && among(text[p.start], "nrt") {
		p.start++
	}
	p.name = text[p.start:end]
	p.level = secrecyOf(p.name)
	before := byteAt(text, p.start-1)
	p.value = skip(text, after, isBlank)
	p.spaced = p.value > after
	p.equals = text[at] == '='
	p.tight = p.equals && end == at && after == at+1
	switch {
	case !p.tight && before == '/', // /etc/passwd: denied
		!p.tight && p.name == "PASS",                        // --- PASS: TestName
		among(before, "$:") && text[at] == ':' && !p.spaced, // $TOKEN:$OTHER, arn:…:secret:name
		p.tight && p.spaced:                                 // TOKEN= make
		return p, false
	case p.tight && among(before, "?&") && s.isSecretParameter(p):
		p.level = certain
	case p.level == likely && text[at] == '=' && p.spaced && isConstantName(p.name):
		p.level = probable
	}
	p.quotedName = p.quotedName && isQuote(before)
	if p.quotedName {
		p.start--
	}
	return p, p.level != plain
}

// isConstantName is true for LENGTH_KEY and the like, which in source code are seldom secrets.
func isConstantName(name string) bool {
	return !some(name, isLower) && listed(name[strings.LastIndexByte(name, '_')+1:], " key auth cookie ")
}

// isSecretParameter knows the names that are secret in a URL's query, though not elsewhere.
func (s *scan) isSecretParameter(p pair) bool {
	const whenLong = " key sig signature x-amz-signature x-goog-signature code jwt session sessionid sid "
	return listed(p.name, " pass pwd ") ||
		listed(p.name, whenLong) && bareValueEnd(nearby(s.text, p.value), p.value)-p.value >= 16
}

// secretOf returns the part of a pair's value to mask, which may be empty.
func (s *scan) secretOf(p pair) span {
	if secret, isHeader := s.headerSecret(p); isHeader {
		return secret
	}
	value, quoted := quotedValue(s.text, skipStringPrefix(s.text, p.value))
	if quoted {
		if s.isQuotedSecret(p, value) {
			return value
		}
		return span{}
	}
	view := nearby(s.text, p.value)
	end := bareValueEnd(view, p.value)
	word := view[p.value:end]
	if listed(word, " | |- |+ > >- >+ ") && s.leadsLine(p) {
		return s.indentedBlock(p)
	}
	switch {
	case isPlaceholder(word), word[0] == '`', !p.tight && among(word[0], "[{(") && !strings.HasPrefix(word, mask):
	case !p.level.allows(word), among(word[0], "[(") && isQuote(byteAt(word, 1)): // auth=("me", "…")
	case p.tight && strings.HasPrefix(p.name, "-") && !isArgument(word) && s.leadsLine(p): // a usage text
	case p.tight && !s.isCode(p, word, end), !p.tight && s.isLooseSecret(p, word, end):
		return span{p.value, bareValueEnd(s.text, p.value)}
	case s.isPassphrase(p, word, end):
		return span{p.value, lineEnd(s.text, end)}
	}
	return span{}
}

// skipStringPrefix skips the letter before a quote in Python's b'…' and SQL's N'…', and the dollar of bash's $'…'.
func skipStringPrefix(text string, at int) int {
	if among(byteAt(text, at), "buN$") && among(byteAt(text, at+1), `'"`) {
		return at + 1
	}
	return at
}

func (s *scan) isQuotedSecret(p pair, value span) bool {
	text := s.text[value.start:value.end]
	switch {
	case isPlaceholder(text), !p.level.allows(text), s.closesString(p, value.start-1):
		return false
	case strings.EqualFold(text, p.name) && !p.tight && !all(text, isLetter): // ID_TOKEN: "id_token"
		return false
	case p.level == likely && !p.tight && !p.quotedName && !s.leadsLine(p): // unexpected token: 'foo'
		return looksRandom(text) || p.equals && looksLikePassword(text)
	}
	return p.level == certain || !listed(text, commonWords)
}

// closesString reports whether the quote after the sign ends a string that
// holds the name, as in `input("Password: ")`, rather than starting a value.
func (s *scan) closesString(p pair, quoteAt int) bool {
	if p.quotedName || isAlnum(byteAt(s.text, quoteAt+1)) {
		return false
	}
	quote := s.text[quoteAt]
	opener := skipBack(s.text, p.start, func(c byte) bool { return c != quote && !isLineEnd(c) }) - 1
	return byteAt(s.text, opener) == quote && byteAt(s.text, opener+1) > ' ' &&
		among(byteAt(s.text, opener-1), " \t\n(=,[f\\")
}

// isCode reports whether an unquoted value is source code or a usage text.
func (s *scan) isCode(p pair, word string, end int) bool {
	if p.tight && !some(p.name, isLower) {
		return false // an environment variable
	}
	if isExpression(word) || listed(word, commonWords) || strings.HasSuffix(p.name, word) { // self.token = token
		return true
	}
	if !all(strings.TrimLeft(word, "&*"), isWord) || some(word, isDigit) || looksRandom(word) {
		return false
	}
	if p.tight { // login(password=password), --token=TOKEN
		inCall := among(byteAt(s.text, end), ",)") && byteAt(s.text, end+1) <= ' '
		return inCall && p.name[0] != '-' || all(word, isShouting) && SecretName(word)
	}
	isIdentifier := !all(word, isLower) && soundsSecret(word) || p.level == likely && strings.Contains(word, "_")
	return isIdentifier || among(byteAt(s.text, end), ",;)")
}

// isLooseSecret judges `name: value` and `name = value`, which is also how messages and code are written.
func (s *scan) isLooseSecret(p pair, word string, end int) bool {
	switch {
	case s.isCode(p, word, end), strings.HasSuffix(word, ":"), strings.Contains(word, "://"):
		return false
	case looksRandom(word):
		return p.spaced || !strings.Contains(word, ":")
	case !p.spaced && !p.quotedName: // {Password:hunter2}, but not secret:12:text
		return p.level == certain && looksChosen(word) && !isDigit(word[0]) && !strings.Contains(word, ":")
	case p.level == certain && looksChosen(word):
		return true
	}
	before := byteAt(s.text, p.start-1)
	isQuotedHeader := isQuote(before) && byteAt(s.text, end) == before && strings.Contains(p.name, "-")
	return isQuotedHeader || s.leadsLine(p) && s.endsLine(end)
}

// isPassphrase is true for several unquoted words under a YAML key.
func (s *scan) isPassphrase(p pair, word string, end int) bool {
	return !p.tight && p.spaced && all(word, isLower) && isBlank(byteAt(s.text, end)) && !s.isCode(p, word, end) &&
		listed(p.name, " password passphrase ") && isLower(p.name[0]) && s.leadsLine(p) &&
		isLetter(byteAt(s.text, end+1))
}

// leadsLine reports whether only indentation, or the mark of a list, diff or trace, is before the name.
func (s *scan) leadsLine(p pair) bool {
	start := skipBack(s.text, p.start, func(c byte) bool { return isBlank(c) || among(c, "-+<>") })
	return isLineEnd(byteAt(s.text, start-1))
}

func (s *scan) endsLine(at int) bool {
	next := byteAt(s.text, skip(nearby(s.text, at), at, isBlank))
	return isLineEnd(next) || next == '#'
}

// indentedBlock returns the lines of a YAML block scalar.
func (s *scan) indentedBlock(p pair) (block span) {
	if p.level < likely {
		return span{}
	}
	indent := p.start - skipBack(s.text, p.start, func(c byte) bool { return !isLineEnd(c) })
	for at := lineEnd(s.text, p.value); at < len(s.text); {
		line := skip(s.text, at, isLineEnd)
		first := skip(s.text, line, isBlank)
		if first-line <= indent {
			break
		}
		at = lineEnd(s.text, first)
		if block.start == 0 {
			block.start = first
		}
		block.end = at
	}
	return block
}
