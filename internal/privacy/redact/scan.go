package redact

import (
	"cmp"
	"slices"
	"strings"
)

// scan is one pass over a text, and the secrets found so far.
type scan struct {
	text    string
	secrets []secret
}

// span is a range of bytes in a text.
type span struct{ start, end int }

func (p span) of(text string) string { return text[p.start:p.end] }

type secret struct {
	span
	evidence evidence
}

// evidence is how much a form proves about its value.
type evidence int

const (
	// shown means that the value is a secret in this place.
	shown evidence = iota
	// stated means that there is no doubt, so that even a plain word is masked elsewhere too.
	stated
	// guessed means that only its looks tell, so another form knows better where it starts and ends.
	guessed
)

func statedIf(isCertain bool) evidence {
	if isCertain {
		return stated
	}
	return shown
}

// findForms marks the secrets that the text itself gives away.
func findForms(text string) *scan {
	s := &scan{text: text}
	s.findTokens()
	s.findAssignments()
	s.findElements()
	s.findNamedValues()
	s.findSchemes()
	s.findURLPasswords()
	s.findFlags()
	s.findListedForms()
	s.findKeyBlocks()
	s.findKeyMiddles()
	s.dropNeedlessGuesses()
	return s
}

func (s *scan) mark(start, end int) { s.markValue(span{start, end}, shown) }

func (s *scan) markValue(value span, proof evidence) {
	if value.start < value.end {
		s.secrets = append(s.secrets, secret{span: value, evidence: proof})
	}
}

// dropNeedlessGuesses drops a guess that starts or ends where a surer secret does. In `me:secret`, that leaves
// the user readable.
func (s *scan) dropNeedlessGuesses() {
	knownEdges := map[int]bool{}
	for _, secret := range s.secrets {
		if secret.evidence != guessed {
			knownEdges[secret.start] = true
			knownEdges[secret.end] = true
		}
	}
	s.secrets = slices.DeleteFunc(s.secrets, func(secret secret) bool {
		return secret.evidence == guessed && (knownEdges[secret.start] || knownEdges[secret.end])
	})
}

// each calls visit at every needle. visit returns how far it has read; the search goes on from there.
func (s *scan) each(needle string, visit func(at int) (resume int)) {
	for from := 0; from < len(s.text); {
		found := strings.Index(s.text[from:], needle)
		if found < 0 {
			return
		}
		at := from + found
		from = max(at+len(needle), visit(at))
	}
}

// masked replaces each run of overlapping secrets with one mask.
func (s *scan) masked() string {
	if len(s.secrets) == 0 {
		return s.text
	}
	// A span that touches part of a mask takes all of it.
	s.each(mask, func(at int) int {
		s.mark(at, at+len(mask))
		return at
	})
	slices.SortFunc(s.secrets, func(a, b secret) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	out.Grow(len(s.text))
	done := 0
	for _, secret := range s.secrets {
		if secret.start >= done {
			out.WriteString(s.text[done:secret.start])
			out.WriteString(mask)
		}
		done = max(done, secret.end)
	}
	out.WriteString(s.text[done:])
	return out.String()
}
