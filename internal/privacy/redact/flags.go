package redact

import "strings"

// findFlags marks the value in `--password VALUE`. With an equals sign, it is an assignment.
func (s *scan) findFlags() {
	s.each(" -", func(at int) int {
		end := skip(s.text, at+1, isDotted)
		level := secrecyOf(s.text[at+1 : end])
		if level == plain || byteAt(s.text, end) != ' ' {
			return end
		}
		start := end + 1
		if byteAt(s.text, start) == '\\' {
			start = nextWord(s.text, end)
		}
		word := argumentAt(cutAfter(s.text, start), start).of(s.text)
		isOptions := level == likely && startsPair(word, 0) && !looksRandom(word) // An example is --secret id=a,src=b.
		if isPlaceholder(word) || !isArgument(word) || isOptions || isPassSource(word) || !level.allows(word) {
			return end
		}
		leadsLine := isLineEnd(byteAt(s.text, skipBack(s.text, at, isBlank)-1))
		if leadsLine && isUsageWord(word) {
			return end
		}
		value := argumentAt(s.text, start)
		s.markValue(value, statedIf(level == certain))
		return value.end
	})
}

// isUsageWord is true for what a list of options calls a flag's value.
func isUsageWord(word string) bool {
	const metavariables = " arg val key name file user id "
	for _, part := range splitWords(word) {
		if !inList(part, metavariables) && !isOrdinary(part) {
			return false
		}
	}
	return !some(word, isDigit)
}

// isPassSource is true for OpenSSL's ways to say where a password is. The table has the one that gives it.
func isPassSource(word string) bool {
	source, _, hasSource := strings.Cut(word, ":")
	return hasSource && inList(source, " pass env file fd ")
}

// argumentAt returns the shell word at from, without its quotes.
func argumentAt(text string, from int) span {
	value, quoted := quotedValue(text, from)
	if quoted {
		return value
	}
	return span{from, bareValueEnd(text, from)}
}

// markArguments marks the values of a form's flags in one command, and returns where that command ends.
func (s *scan) markArguments(f *form, keyword span) int {
	// After these, a program's name is that of a directory, a container or a service.
	const takeNames = " mkdir find cp ls --name status restart logs "
	at := skip(s.text, skipBack(s.text, keyword.end, isBlank), isDotted) // The name may go on, as curl.exe does.
	if inList(wordBefore(s.text, keyword.start), takeNames) {
		return at
	}
	previous := ""
	for {
		start := nextWord(s.text, at)
		if start == at || isLineEnd(byteAt(s.text, start)) || oneOf(s.text[start], "|;&") {
			return at
		}
		word := argumentAt(s.text, start)
		end := word.end
		for _, flag := range f.flags {
			value := flagValue(s.text, flag, previous, word)
			s.markJudged(f.judge, certain, value)
			end = max(end, value.end)
		}
		at = skip(s.text, end, func(c byte) bool { return c > ' ' && c != ';' })
		previous = word.of(s.text)
	}
}

// wordBefore returns the word before the one that holds a place.
func wordBefore(text string, at int) string {
	isPrinted := func(c byte) bool { return c > ' ' }
	end := skipBack(text, skipBack(text, at, isPrinted), isBlank)
	return text[skipBack(text, end, isPrinted):end]
}

// flagValue returns the secret that a flag of the table finds in a word, given the word before it.
func flagValue(text, flag, previous string, word span) span {
	// The head of forms.txt explains the suffixes of a flag.
	flag, isGlued := strings.CutSuffix(flag, "+")
	separator := ""
	if oneOf(flag[len(flag)-1], ":%/") {
		separator = flag[len(flag)-1:]
		flag = flag[:len(flag)-1]
	}
	prefix := flag
	if !isGlued {
		prefix += "="
	}
	switch {
	case strings.HasPrefix(word.of(text), prefix) && text[word.start-1] <= ' ':
		word = argumentAt(text, word.start+len(prefix))
	case isGlued || previous != flag:
		return span{}
	}
	user := strings.Index(word.of(text), separator)
	if user < 0 {
		return span{}
	}
	return span{word.start + user + len(separator), word.end}
}

// nextWord skips blanks and line continuations.
func nextWord(text string, at int) int {
	for {
		at = skip(text, at, isBlank)
		if byteAt(text, at) != '\\' || at+1 == len(text) || !isLineEnd(text[at+1]) {
			return at
		}
		at = skip(text, at+1, isLineEnd)
	}
}
