// Package redact takes secrets out of text before it reaches a model, a context or a log.
//
// It is best effort in both directions: a mangled error is useless to explain,
// so where text could be prose or code, it is left alone. Give it text as
// displayed, without escapes, and before truncating it.
//
// Each kind of secret has a finder that marks spans in one pass over the text.
// They are written without regular expressions, which would be far slower.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

const (
	mask = "[REDACTED]"
	// maxPasses keeps the time linear. Text that is not contrived settles in two.
	maxPasses = 8
)

// Redactor masks secrets. It is safe for concurrent use. The zero value knows
// every shape of secret, but no literal ones.
type Redactor struct {
	literals []string
	exists   func(path string) bool
}

// New returns a redactor that also masks literals, and the values of the
// secret-named variables in environ, which is as [os.Environ] gives it. Values
// under six bytes and well-known stand-ins such as "changeme" are not learnt.
func New(environ []string, literals ...string) *Redactor {
	r := &Redactor{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		literals = append(slices.Clip(literals), Values(name, value)...)
	}
	for _, literal := range literals {
		r.learn(literal)
	}
	return r
}

// String returns text with each secret replaced by [REDACTED]. The name or
// prefix that gave a secret away stays. Redacting twice changes nothing more.
// Text so contrived that it does not settle is masked whole.
func (r *Redactor) String(text string) string {
	// Masking one secret can change how its neighbours read, so go on until nothing does.
	for range maxPasses {
		masked := r.maskOnce(text)
		if masked == text {
			return text
		}
		text = masked
	}
	return mask
}

// Sparing returns a copy that leaves a known value alone where a person could
// have chosen it, and exists says that the word or path that holds it is on the disk.
func (r *Redactor) Sparing(exists func(path string) bool) *Redactor {
	return &Redactor{literals: r.literals, exists: exists}
}

// Together masks several texts in place. A value that is found in one is masked in all.
func (r *Redactor) Together(texts ...*string) {
	wider := &Redactor{literals: slices.Clone(r.literals), exists: r.exists}
	for _, text := range texts {
		for _, value := range Found(*text) {
			wider.learn(value)
		}
	}
	for _, text := range texts {
		*text = wider.String(*text)
	}
}

func findForms(text string) *scan {
	s := &scan{text: text}
	s.findTokens()
	s.findAssignments()
	s.findElements()
	s.findNamedValues()
	s.findSchemes()
	s.findURLPasswords()
	s.findFlags()
	s.findProgramArguments()
	s.findKeyBlocks()
	return s
}

func (r *Redactor) maskOnce(text string) string {
	s := findForms(text)
	for _, literal := range r.literals {
		s.findKnown(literal, r.exists)
	}
	if len(s.secrets) == 0 {
		return text
	}
	s.findLiteral(mask) // a span that touches part of a mask takes all of it
	return s.masked()
}

// scan is one pass over a text, and the secrets found so far.
type scan struct {
	text    string
	secrets []span
}

type span struct{ start, end int }

func (s *scan) mark(start, end int) {
	if start < end {
		s.secrets = append(s.secrets, span{start, end})
	}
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
	slices.SortFunc(s.secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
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
