package redact

import "strings"

// pair is a name and the sign that gives it a value.
type pair struct {
	name       string
	level      secrecy
	start      int  // of the name, with its quote
	value      int  // where the value starts
	quotedName bool // whether the name is in quotes, as in JSON
	tight      bool // whether it is NAME=value with no blank before the sign, as in shells, URLs and flags
	equals     bool // whether the sign starts with =
	spaced     bool // whether a blank follows the sign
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
	// The name may be an index, as in env["NAME"] = … or PHP's [name] => ….
	if byteAt(text, end-1) == ']' && (isQuote(byteAt(text, end-2)) || byteAt(text, at+1) == '>') {
		end--
	}
	p.quotedName = isQuote(byteAt(text, end-1))
	if p.quotedName {
		end = skipBack(text, end-1, isBackslash)
	}
	p.start = skipBack(text, end, isDotted)
	if byteAt(text, p.start-1) == '\\' && p.start < end && oneOf(text[p.start], "nrt") {
		p.start++ // That letter belongs to an escape such as \n.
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
		oneOf(before, "$:") && text[at] == ':' && !p.spaced, // $TOKEN:$OTHER, arn:…:secret:name
		p.tight && p.spaced:                                 // TOKEN= make
		return p, false
	case p.tight && oneOf(before, "?&") && s.isSecretParameter(p):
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
	return !some(name, isLower) && inList(name[strings.LastIndexByte(name, '_')+1:], " key auth cookie ")
}

// isSecretParameter knows the names that are secret in a URL's query, though not elsewhere.
func (s *scan) isSecretParameter(p pair) bool {
	const whenLong = " key sig signature x-amz-signature x-goog-signature code jwt session sessionid sid "
	const minLen = 16 // A shorter value is more often an id or a status, as in code=404.
	if inList(p.name, " pass pwd ") {
		return true
	}
	return inList(p.name, whenLong) && bareValueEnd(cutAfter(s.text, p.value), p.value)-p.value >= minLen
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
	view := cutAfter(s.text, p.value)
	end := bareValueEnd(view, p.value)
	word := view[p.value:end]
	if inList(word, " | |- |+ > >- >+ ") && s.leadsLine(p) {
		return s.indentedBlock(p)
	}
	switch {
	case isPlaceholder(word), !p.level.allows(word), opensStructure(p, word), s.isUsageText(p, word):
		return span{}
	case p.tight && !s.isCode(p, word, end), !p.tight && s.isLooseSecret(p, word, end):
		return span{p.value, bareValueEnd(s.text, p.value)}
	case s.isPassphrase(p, word, end):
		return span{p.value, lineEnd(s.text, end)}
	}
	return span{}
}

// opensStructure reports whether an unquoted value starts a substitution, a list or a table, as in auth=("me", "…").
func opensStructure(p pair, word string) bool {
	if word[0] == '`' || oneOf(word[0], "[(") && isQuote(byteAt(word, 1)) {
		return true
	}
	return !p.tight && oneOf(word[0], "[{(") && !strings.HasPrefix(word, mask)
}

// isUsageText is true for a line of a program's help, such as "  --token=TOKEN".
func (s *scan) isUsageText(p pair, word string) bool {
	return p.tight && strings.HasPrefix(p.name, "-") && !isArgument(word) && s.leadsLine(p)
}

// skipStringPrefix skips the letter before a quote in Python's b'…' and SQL's N'…', and the dollar of bash's $'…'.
func skipStringPrefix(text string, at int) int {
	if oneOf(byteAt(text, at), "buN$") && oneOf(byteAt(text, at+1), `'"`) {
		return at + 1
	}
	return at
}

// isQuotedSecret judges the text between a value's quotes.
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
	return p.level == certain || !inList(text, commonWords)
}

// closesString reports whether the quote after the sign ends a string that
// holds the name, as in `input("Password: ")`, rather than starting a value.
func (s *scan) closesString(p pair, quoteAt int) bool {
	if p.quotedName || isAlnum(byteAt(s.text, quoteAt+1)) {
		return false
	}
	quote := s.text[quoteAt]
	opener := skipBack(s.text, p.start, func(c byte) bool { return c != quote && !isLineEnd(c) }) - 1
	if byteAt(s.text, opener) != quote {
		return false
	}
	// A quote that opens a string has text after it, and no word before it but the f of Python's f"…".
	return byteAt(s.text, opener+1) > ' ' && oneOf(byteAt(s.text, opener-1), " \t\n(=,[f\\")
}

// isCode reports whether an unquoted value is source code or a usage text.
func (s *scan) isCode(p pair, word string, end int) bool {
	if p.tight && !some(p.name, isLower) {
		return false // It sets an environment variable.
	}
	repeatsName := strings.HasSuffix(p.name, word) // An example is self.token = token.
	if repeatsName || isExpression(word) || inList(word, commonWords) {
		return true
	}
	if !all(strings.TrimLeft(word, "&*"), isWord) || some(word, isDigit) || looksRandom(word) {
		return false
	}
	if p.tight { // Examples are login(password=password) and --token=TOKEN.
		inCall := oneOf(byteAt(s.text, end), ",)") && byteAt(s.text, end+1) <= ' '
		return inCall && p.name[0] != '-' || all(word, isUpperSnake) && SecretName(word)
	}
	isIdentifier := !all(word, isLower) && hasSecretStem(word) || p.level == likely && strings.Contains(word, "_")
	return isIdentifier || oneOf(byteAt(s.text, end), ",;)")
}

// isLooseSecret judges `name: value` and `name = value`, which is also how messages and code are written.
func (s *scan) isLooseSecret(p pair, word string, end int) bool {
	switch {
	case s.isCode(p, word, end), strings.HasSuffix(word, ":"), strings.Contains(word, "://"):
		return false
	case looksRandom(word):
		return p.spaced || !strings.Contains(word, ":")
	case !p.spaced && !p.quotedName: // Take {Password:hunter2}, but not secret:12:text.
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
	isKey := !p.tight && p.spaced && inList(p.name, " password passphrase ") && isLower(p.name[0])
	isPhrase := all(word, isLower) && isBlank(byteAt(s.text, end)) && isLetter(byteAt(s.text, end+1))
	return isKey && isPhrase && !s.isCode(p, word, end) && s.leadsLine(p)
}

// leadsLine reports whether only indentation, or the mark of a list, diff or trace, is before the name.
func (s *scan) leadsLine(p pair) bool {
	start := skipBack(s.text, p.start, func(c byte) bool { return isBlank(c) || oneOf(c, "-+<>") })
	return isLineEnd(byteAt(s.text, start-1))
}

// endsLine reports whether only blanks, or a comment, follow in the line.
func (s *scan) endsLine(at int) bool {
	next := byteAt(s.text, skip(cutAfter(s.text, at), at, isBlank))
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
