package redact

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// shortestLiteral keeps a short value from masking every word that holds it.
	shortestLiteral = 6
	// standIns are the defaults of development set-ups, and words that output is full of.
	standIns = " password passwd secret changeme example postgres default enabled disabled ollama dummy" +
		" unused testing development production localhost placeholder required optional basic bearer "
)

// Values returns the literal secrets in a variable, or none.
func Values(name, value string) []string {
	var values []string
	if secrecyOf(name).allows(value) && !isPlaceholder(value) {
		values = append(values, value)
	}
	// DATABASE_URL and HTTPS_PROXY are not secrets, but may hold one.
	return append(values, Found(value)...)
}

// Found returns the secrets in text that are worth masking wherever else they stand bare.
func Found(text string) []string {
	var values []string
	for _, secret := range findForms(text).secrets {
		value := text[secret.start:secret.end]
		isChosen := looksChosen(value) && some(value, isLetter)
		if (isChosen || looksRandom(value)) && !strings.Contains(value, mask) && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// learn adds a secret, in each of the forms in which programs print it.
func (r *Redactor) learn(secret string) {
	secret = strings.TrimSpace(secret)
	if len(secret) < shortestLiteral || listed(secret, standIns) || listed(secret, nonValues) {
		return
	}
	quoted := strconv.Quote(secret)
	forms := []string{secret, quoted[1 : len(quoted)-1], url.QueryEscape(secret)}
	for line := range strings.Lines(secret) { // a terminal changes line ends, and a window cuts between lines
		if line = strings.TrimSpace(line); isOpaque(line) {
			forms = append(forms, line)
		}
	}
	for _, form := range forms {
		if !slices.Contains(r.literals, form) {
			r.literals = append(r.literals, form)
		}
	}
}

func (s *scan) findLiteral(literal string) {
	s.each(literal, func(at int) int {
		s.mark(at, at+len(literal))
		return at
	})
}

// findKnown marks a known value, except a chosen one in a word that names a file.
func (s *scan) findKnown(literal string, exists func(path string) bool) {
	s.each(literal, func(at int) int {
		start := skipBack(s.text, at, isTokenChar)
		end := skip(nearby(s.text, at), at+len(literal), isDotted)
		if exists == nil || looksRandom(literal) || !exists(s.text[start:end]) {
			s.mark(at, at+len(literal))
		}
		return at
	})
}
