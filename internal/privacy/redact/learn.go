package redact

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// minSecretNumberLen is longer than a port, a count, a date or a time in milliseconds.
	minSecretNumberLen = 14
	// addressKinds end the names of variables that may hold `user:password@host` without a scheme.
	addressKinds = " proxy url uri dsn "
)

// Values returns the literal secrets in a variable, or none: its value if it has a secret's name, and what
// the value holds, such as the password of a URL or a connection string, or the secret fields of JSON.
func Values(name, value string) []string {
	var values []string
	value = strings.TrimSpace(value)
	level := secrecyOf(name)
	// STORAGE_KEY and SESSION_COOKIE name a thing more often than they hold a secret.
	isName := level == likely && isConstantName(strings.ToUpper(name)) && !looksLikePassword(value)
	if level.allows(value) && !isName && !isPlaceholder(value) && !isFileName(value) && scopeOf(value) != nowhere {
		values = append(values, value)
	}
	if inList(name[strings.LastIndexByte(name, '_')+1:], addressKinds) && !strings.Contains(value, "://") {
		value = "scheme://" + value
	}
	return unique(append(values, Found(value)...))
}

// Found returns the secrets in text that are worth masking wherever else they stand bare. It leaves out
// ordinary words, numbers and paths, and takes another plain word only from a form that leaves no doubt.
func Found(text string) []string { return unique(findForms(text).values()) }

func unique(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}

// values returns what has been marked and is worth masking elsewhere, as it is written and as it is meant.
func (s *scan) values() (values []string) {
	for _, secret := range s.secrets {
		written := secret.of(s.text)
		if strings.Contains(written, mask) || !isWorthLearning(written, secret.evidence) {
			continue
		}
		values = append(values, written)
		for _, meant := range decodings(written) {
			if meant != written && isWorthLearning(meant, shown) {
				values = append(values, meant)
			}
		}
	}
	return values
}

// isWorthLearning reports whether a secret can be masked everywhere without spoiling ordinary text.
func isWorthLearning(value string, proof evidence) bool {
	switch {
	case scopeOf(value) == nowhere, isPlaceholder(value), isFileName(value):
		return false
	case !some(value, isLetter):
		return len(value) >= minSecretNumberLen && all(value, isDigit)
	case strings.Contains(value, "\n"):
		return holdsKeyLine(value)
	}
	isRandom := looksRandom(value) && (isHash(value) || !holdsTechnicalTerm(value))
	return proof == stated || isRandom || looksLikePassword(value)
}

// decodings returns what a value stands for if it is URL-encoded, escaped, or base64 of a text or of a login.
func decodings(value string) (meant []string) {
	unescaped, err := url.PathUnescape(value)
	if err == nil {
		meant = append(meant, unescaped)
	}
	unquoted, err := strconv.Unquote(`"` + value + `"`)
	if err == nil {
		meant = append(meant, unquoted)
	}
	decoded := strings.TrimSpace(decodedText(value))
	if !strings.ContainsAny(decoded, "\n{/") {
		meant = append(meant, decoded[strings.IndexByte(decoded, ':')+1:])
	}
	return meant
}
