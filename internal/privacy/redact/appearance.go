package redact

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

const (
	// minRandomLen is the least length at which changes of case and digits mean anything.
	minRandomLen = 12
	// maxIdentifierLen is the length beyond which a word that is found inside a text is there by chance.
	maxIdentifierLen = 60
	// technicalStems take a number in the names of algorithms, formats and machines.
	technicalStems = " sha md aes des rsa ecdsa ed curve secp nistp pkcs pbkdf argon bcrypt scrypt hmac chacha blake" +
		" crc base utf ucs iso latin cp rfc ipv tls tlsv ssl sslv http oauth krb ntlmv hs rs es wpa fido" +
		" int uint float arm amd aarch win python ext socks "
	fileExtensions = " txt json yaml yml toml ini conf cfg env pem key crt cer der pub gpg asc age p12 pfx jks" +
		" keystore kdbx xml html md log csv sql db zip gz tar go py js ts rs rb java c h sh "
	// symbols are what people add to a password, and what words and identifiers do not hold.
	symbols = "!@#$%^&*"
)

//go:embed ordinary.txt
var ordinaryText string

var ordinaryWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for line := range dataLines(ordinaryText) {
		for word := range strings.FieldsSeq(line) {
			words[word] = true
		}
	}
	return words
})

// isOrdinary is true for the words that output is full of, and the stand-ins of development set-ups.
func isOrdinary(word string) bool {
	return len(word) <= maxWordLen && ordinaryWords()[strings.ToLower(word)]
}

// isPlainWord is true for a name such as shopapp, ShopApp or shop-app.
func isPlainWord(value string) bool {
	joint := strings.IndexAny(value, "-_")
	isLetters := all(value[:max(0, joint)], isLetter) && all(value[joint+1:], isLetter)
	return isLetters && countBreaks(value) == 0 && strings.ContainsAny(value, "aeiouyAEIOUY")
}

// isShortPassword is true for a few characters that are no word, number, size, version or numbered name.
func isShortPassword(value string) bool {
	stem := strings.TrimRight(value, "0123456789")
	unit := strings.TrimLeft(value, "0123456789")
	switch {
	case !some(value, isLetter), some(value, func(c byte) bool { return !isAlnum(c) && !oneOf(c, symbols) }):
		return false
	case strings.ContainsAny(value, symbols):
		return true
	case all(stem, isLetter):
		return stem != value && len(stem) > 1 && !isOrdinary(stem) && !inList(stem, technicalStems)
	}
	return !all(unit, isLetter) && !strings.HasPrefix(value, "0x")
}

// looksRandom tells generated text from words and identifiers, by how often it
// switches between digits, capitals and small letters.
func looksRandom(value string) bool {
	if len(value) < minRandomLen {
		return false
	}
	value = cutAfter(value, 0)
	changes := 0
	for i := 1; i < len(value); i++ {
		previous := value[i-1]
		current := value[i]
		switch {
		case !isAlnum(previous) || !isAlnum(current):
		case isDigit(previous) != isDigit(current):
			changes += 2
		case isLower(previous) && isUpper(current): // It counts half if small letters follow, as in camelCase.
			changes++
			if !isLower(byteAt(value, i+1)) || !isLower(byteAt(value, i+2)) {
				changes++
			}
		}
	}
	// A full change counts 2, so random text has one in every eight characters at least.
	return changes*4 >= len(value)
}

// looksChosen is true for what a person would pick as a password, but not write as a word.
func looksChosen(value string) bool {
	return len(value) >= minWordLen && some(value, func(c byte) bool { return isDigit(c) || oneOf(c, "!@#%^") })
}

// looksLikePassword is the test for a word in a place that may as well hold a term, a size or a name.
func looksLikePassword(value string) bool {
	const minLetters = 3 // This is more than the T and Z of a time, or the x of a hexadecimal number.
	words := splitWords(cutAfter(value, 0))
	switch {
	case len(value) < minWordLen, isPlaceholder(value), isExpression(value), isFileName(value):
		return false
	case some(value, isSpace), strings.Contains(value, "://"), strings.Contains(value, mask), isEmailAddress(value):
		return false
	case looksGenerated(value):
		return true
	case len(strings.Join(words, "")) < minLetters, strings.HasPrefix(value, "0x"), strings.Contains(value, "/"):
		return false
	case strings.ContainsAny(strings.TrimRight(value[1:], "!*"), symbols):
		return true
	case isDigit(value[0]) && len(words) == 1, strings.Count(value, ".") > 1: // 2048-bit, go1.2.3
		return false
	}
	return some(value, isDigit) && !holdsTechnicalTerm(value)
}

func holdsTechnicalTerm(value string) bool {
	isTerm := func(word string) bool { return inList(word, technicalStems) }
	return !looksGenerated(value) && slices.ContainsFunc(splitWords(cutAfter(value, 0)), isTerm)
}

// looksGenerated is the test for a word that nothing names: it is random, and no commit id, path or identifier.
func looksGenerated(word string) bool {
	isRelativePath := strings.Contains(word, "/") && strings.ContainsAny(word, "._-")
	isMangled := strings.HasPrefix(word, "_Z") || strings.HasPrefix(word, "__Z") // C++ and Rust name symbols so.
	if !looksRandom(word) || isPath(word) || isRelativePath || isFileName(word) || isMangled {
		return false
	}
	if isHash(word) {
		const (
			commitID = 40 // the length of SHA-1 in hexadecimal
			digest   = 64 // the length of SHA-256
		)
		return all(word, isHex) && len(word) > maxWordLen && len(word) != commitID && len(word) != digest
	}
	isMixed := some(word, isUpper) && some(word, isLower)
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r > '~' || !isAlnum(byte(r)) }) {
		isSubstantial := len(part) >= minRandomLen || isMixed && len(part) >= minWordLen
		if isSubstantial && !isHash(part) && countBreaks(part) > 1 && !isCamelCase(part) {
			return true
		}
	}
	return false
}

// looksStrong is true for what is generated, or meets the usual rules for a password as no name or term does.
func looksStrong(word string) bool {
	if len(word) < minWordLen || strings.Contains(word, `":`) {
		return false
	}
	if !some(word, isDigit) && !looksRandom(word) {
		return false
	}
	hasEveryKind := some(word, isUpper) && some(word, isLower) && strings.ContainsAny(word[1:], symbols)
	return looksGenerated(word) || hasEveryKind && !strings.ContainsAny(word, "%./") && looksLikePassword(word)
}

// isCamelCase is true for a word with an ordinary, capitalised word in it, such as k8sClientV1Beta1.
func isCamelCase(word string) bool {
	const minLen = 4 // Random text has shorter ones by chance.
	for at := range len(word) {
		if !isUpper(word[at]) {
			continue
		}
		syllables := word[at:skip(word, at+1, isLower)]
		if len(syllables) >= minLen && isOrdinary(syllables) && !hasSecretStem(syllables) {
			return len(word) <= maxIdentifierLen
		}
	}
	return false
}

// countBreaks counts what the words of an identifier would not explain: a number that is no usual size, and a
// capital within the word that starts no syllable.
func countBreaks(word string) (breaks int) {
	for at := 0; at < len(word); {
		end := at + 1
		switch {
		case isDigit(word[at]):
			end = skip(word, at, isDigit)
			if !inList(word[at:end], " 16 32 64 128 256 512 ") {
				breaks++
			}
		case isUpper(word[at]) && isLower(byteAt(word, at-1)):
			if skip(word, end, isLower)-end < 2 {
				breaks++
			}
		}
		at = end
	}
	// A time such as 20260102T030405Z is not random.
	if strings.HasSuffix(word, "Z") && strings.Trim(word, "0123456789TZ") == "" {
		return 0
	}
	return breaks
}

// isHash is true for commit ids, digests and UUIDs.
func isHash(value string) bool {
	algorithm, digest, hasAlgorithm := strings.Cut(value, ":")
	if hasAlgorithm && inList(algorithm, " md5 sha1 sha256 sha512 ") {
		return digest != ""
	}
	return all(value, func(c byte) bool { return isHex(c) || c == '-' })
}

// isOpaque is the test for a value whose name says little: it must look like nothing but a key.
func isOpaque(value string) bool {
	if len(value) < minKeyLineLen || !all(value, isTokenChar) || !some(value, isUpper) {
		return false
	}
	hasParts := strings.ContainsAny(strings.Trim(value, ".="), ".=")
	return !hasParts && looksRandom(value) && !isHash(value)
}

// isFileName is true for a name or a relative path that ends in a well-known extension.
func isFileName(value string) bool {
	dot := strings.LastIndexByte(value, '.')
	return dot >= 0 && inList(value[dot+1:], fileExtensions) &&
		all(value, func(c byte) bool { return isDotted(c) || c == '/' })
}

func isEmailAddress(value string) bool {
	user, host, _ := strings.Cut(value, "@")
	dot := strings.LastIndexByte(host, '.')
	return dot > 0 && all(user, isTokenChar) && all(host, isDotted) && all(host[dot+1:], isLower)
}
