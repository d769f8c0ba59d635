package redact

import "strings"

const (
	nonValues = " true false yes no on off none null nil undefined unset 0 1 redacted "
	// commonWords follow a secret name in declarations, usage texts and messages.
	commonWords = " string str text bytes int number bool boolean any object value optional required missing" +
		" invalid expired empty set found error ok not is are was must may can cannot should will has field" +
		" and or to for with in if as the a an on flag flags option options argument parameter instead requires needs" +
		" new await self this read write include omit inherit same-origin "
)

// isPlaceholder reports whether a value stands for a secret without being one.
func isPlaceholder(value string) bool {
	return value == "" || listed(value, nonValues) || isReference(value) || isPath(value) || isVersionRange(value) ||
		all(value, func(c byte) bool { return among(c, "*.-=?:{}[]()<>|,; ") }) ||
		value[0] == '<' && strings.HasSuffix(value, ">")
}

// isVersionRange is true for what package.json gives a dependency such as jsonwebtoken.
func isVersionRange(value string) bool {
	return among(value[0], "^~") && strings.Count(value, ".") == 2 && strings.Trim(value[1:], "0123456789.") == ""
}

// isReference is true for $VAR and its relatives in other shells and in templates.
func isReference(value string) bool {
	value = strings.TrimPrefix(value, `\`)
	if len(value) < 2 {
		return false
	}
	inner := value[1 : len(value)-1]
	last := value[len(value)-1]
	switch value[0] {
	case '$':
		name := value[1:skip(value, 1, isWord)]
		rest := value[1+len(name):]
		// `$2b$12$…` is a password's hash and `$3cr3t!` a password.
		variable := name != "" && !isDigit(name[0]) && !looksRandom(name) && (rest == "" || among(rest[0], ":/.-$ "))
		return variable || among(value[1], "({") || len(value) == 2
	case '%':
		return len(value) == 2 || last == '%' && all(inner, isWord)
	case '{':
		return value[1] == '{' || last == '}' && all(inner, isDotted) && !looksRandom(inner)
	}
	return false
}

func isPath(value string) bool {
	for _, prefix := range []string{"~/", "./", "../", `.\`} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	if len(value) > 2 && isLetter(value[0]) && value[1] == ':' && among(value[2], `\/`) {
		return true
	}
	if !strings.HasPrefix(value, "/") {
		return false
	}
	// One base64 secret in 64 starts with a slash too, but not with a plain word.
	first := value[1:skip(value, 1, isAlnum)]
	looksEncoded := len(value) >= 16 && all(value, isBase64) && some(value, isUpper)
	return !looksEncoded || len(first) >= 3 && all(first[1:], isLower) && !strings.Contains(value, "+")
}

// isExpression is true for source code that fetches a secret: a call, an index or a field.
func isExpression(value string) bool {
	value = strings.TrimLeft(value, "&*!")
	if value == "" || !isWord(value[0]) || isDigit(value[0]) {
		return false
	}
	end := skip(value, 0, func(c byte) bool { return isWord(c) || among(c, ".:?") })
	head := value[:end]
	isField := strings.Contains(head, ".")
	isWords := !some(head, isDigit) && !looksRandom(head) || isField && holdsTechnicalTerm(head)
	if end < len(value) {
		return among(value[end], "([<") && isWords || value[end] == '(' && isField
	}
	return isField && isWords
}

// quotedValue finds the text in the quotes that open at from. Quotes may be
// escaped, as in JSON inside JSON. One left open runs to the end of its line.
func quotedValue(text string, from int) (value span, ok bool) {
	const deepest = 3 // backslashes: two levels of escaping
	at := skip(text[:min(len(text), from+deepest)], from, isBackslash)
	quote := byteAt(text, at)
	depth := at - from
	if quote != '"' && quote != '\'' {
		return span{}, false
	}
	value.start = at + 1
	slashes := 0
	for at = value.start; at < len(text) && !isLineEnd(text[at]); at++ {
		if text[at] == quote && (slashes%(2*depth+2) == depth || slashes < depth) {
			return span{value.start, at - min(slashes, depth)}, true
		}
		slashes++
		if text[at] != '\\' {
			slashes = 0
		}
	}
	return span{value.start, at}, true
}

// bareValueEnd finds the end of an unquoted value. Punctuation belongs to a
// password, unless it closes what surrounds it or starts the next pair.
func bareValueEnd(text string, from int) int {
	at := from
	for ; at < len(text) && text[at] > ' '; at++ {
		c := text[at]
		next := byteAt(text, at+1)
		if isQuote(c) && !isAlnum(next) || c == '\\' && (isQuote(next) || next == '\\' || next == 'n' || next == 'r') {
			break
		}
		if among(c, ",;&") && (next == c || startsPair(text, at+1)) {
			break
		}
	}
	if strings.HasSuffix(text[from:at], "):") {
		at--
	}
	for at > from && among(text[at-1], ",;)}") && (text[at-1] != '}' || text[from] != '{') {
		at--
	}
	return at
}

func startsPair(text string, at int) bool {
	end := skip(nearby(text, at), at, isDotted)
	return end > at && byteAt(text, end) == '='
}
