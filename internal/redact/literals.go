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

func (r *Redactor) learnVariable(variable string) {
	name, value, _ := strings.Cut(variable, "=")
	if secrecyOf(name).allows(value) && !isPlaceholder(value) {
		r.learn(value)
	}
	// DATABASE_URL and HTTPS_PROXY are not secrets, but may hold one.
	if _, rest, isURL := strings.Cut(value, "://"); isURL {
		password := urlPassword(rest, 0)
		if text := rest[password.start:password.end]; !all(text, isLower) {
			r.learn(text)
		}
	}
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
