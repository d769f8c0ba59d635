package redact

import "strings"

const (
	// nonValues are what a secret's name is set to when there is no secret.
	nonValues = " true false yes no on off none null nil undefined unset 0 1 redacted "
	// commonWords follow a secret name in declarations, usage texts and messages.
	commonWords = " string str text bytes int number bool boolean any object value optional required missing" +
		" invalid expired empty set found error ok not is are was must may can cannot should will has field" +
		" and or to for with in if as the a an on flag flags option options argument parameter instead requires needs" +
		" new await self this read write include omit inherit same-origin "
)

// isPlaceholder reports whether a value stands for a secret without being one.
func isPlaceholder(value string) bool {
	switch {
	case value == "", inList(value, nonValues), isReference(value), isPath(value), isVersionRange(value):
		return true
	case value[0] == '<' && strings.HasSuffix(value, ">"):
		return true
	}
	isPunctuation := func(c byte) bool { return oneOf(c, "*.-=?:{}[]()<>|,; ") }
	return all(value, isPunctuation)
}

// isVersionRange is true for what package.json gives a dependency such as jsonwebtoken.
func isVersionRange(value string) bool {
	return oneOf(value[0], "^~") && strings.Count(value, ".") == 2 && strings.Trim(value[1:], "0123456789.") == ""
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
		isName := name != "" && !isDigit(name[0]) && !looksRandom(name)
		isVariable := isName && (rest == "" || oneOf(rest[0], ":/.-$ "))
		return isVariable || oneOf(value[1], "({") || len(value) == 2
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
	if len(value) > 2 && isLetter(value[0]) && value[1] == ':' && oneOf(value[2], `\/`) {
		return true
	}
	if !strings.HasPrefix(value, "/") {
		return false
	}
	// One base64 secret in 64 starts with a slash too, but not with a plain word.
	first := value[1:skip(value, 1, isAlnum)]
	mayBeBase64 := len(value) >= minKeyLineLen && all(value, isBase64) && some(value, isUpper)
	startsWithWord := len(first) >= len("usr") && all(first[1:], isLower)
	return !mayBeBase64 || startsWithWord && !strings.Contains(value, "+")
}

// isExpression is true for source code that fetches a secret: a call, an index or a field.
func isExpression(value string) bool {
	value = strings.TrimLeft(value, "&*!")
	if value == "" || !isWord(value[0]) || isDigit(value[0]) {
		return false
	}
	end := skip(value, 0, func(c byte) bool { return isWord(c) || oneOf(c, ".:?") })
	head := value[:end]
	isField := strings.Contains(head, ".")
	isWords := !some(head, isDigit) && !looksRandom(head) || isField && holdsTechnicalTerm(head)
	if end < len(value) {
		return oneOf(value[end], "([<") && isWords || value[end] == '(' && isField
	}
	return isField && isWords
}

// quotedValue finds the text in the quotes that open at from. Quotes may be
// escaped, as in JSON inside JSON. One left open runs to the end of its line.
func quotedValue(text string, from int) (value span, ok bool) {
	const maxDepth = 3 // Two levels of escaping put three backslashes before a quote.
	at := skip(text[:min(len(text), from+maxDepth)], from, isBackslash)
	quote := byteAt(text, at)
	depth := at - from
	if quote != '"' && quote != '\'' {
		return span{}, false
	}
	value.start = at + 1
	slashes := 0
	for at = value.start; at < len(text) && !isLineEnd(text[at]); at++ {
		// The closing quote is escaped like the opening one, after any escaped backslashes in the value.
		// A quote with fewer backslashes ends the string around this one.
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
		closesQuote := isQuote(c) && !isAlnum(next)
		startsEscape := c == '\\' && (isQuote(next) || oneOf(next, `\nr`))
		if closesQuote || startsEscape {
			break
		}
		if oneOf(c, ",;&") && (next == c || startsPair(text, at+1)) {
			break
		}
	}
	if strings.HasSuffix(text[from:at], "):") {
		at--
	}
	for at > from && oneOf(text[at-1], ",;)}") && (text[at-1] != '}' || text[from] != '{') {
		at--
	}
	return at
}

func startsPair(text string, at int) bool {
	end := skip(cutAfter(text, at), at, isDotted)
	return end > at && byteAt(text, end) == '='
}
