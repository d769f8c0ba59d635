// Package redact takes secrets out of text before it reaches a model, a context or a log.
//
// It is best effort in both directions: a mangled error is useless to explain,
// so where text could be prose or code, it is left alone. Give it text as
// displayed, without escapes, and before truncating it.
//
// A secret is masked for one of three reasons:
//
//   - It stands in a known form, such as PASSWORD=… or mysql -p…. General forms, such as assignments,
//     headers and key blocks, are read by the finders that findForms calls.
//   - A command line, such as `gh auth token`, says that its output holds one (outputs.go).
//   - Its value is known, from the caller or from a form elsewhere in the same texts (literals.go).
//
// All that is particular to one program or service is a line of forms.txt. To add a form, add a line there,
// as the head of that file explains, and a case to testdata/forms.txt.
//
// Start reading at [Redactor.Together].
package redact

import (
	"slices"
	"sync"
)

const (
	mask = "[REDACTED]"
	// maxPasses keeps the time linear. Text that is not contrived settles in two.
	maxPasses = 8
)

// Redactor masks secrets. It is safe for concurrent use. The zero value knows
// every form of secret, but no literal ones.
type Redactor struct {
	known  func() *literals       // nil if no values are known
	exists func(path string) bool // nil unless set by Sparing
}

// New returns a redactor that also masks known values. It leaves out what would spoil other text: ordinary
// words, stand-ins such as "changeme", and short words and numbers. The values are indexed on first use.
func New(values ...string) *Redactor { return &Redactor{known: indexLazily(slices.Clone(values))} }

func indexLazily(values []string) func() *literals {
	return sync.OnceValue(func() *literals { return newLiterals(values) })
}

// Sparing returns a copy that does not mask a known value in the name of a file or directory that exists.
// If the password is "shopapp", the path shopapp/main.go then stays readable. A value that looks generated is
// masked even there.
//
// The paths that exists is given may be relative, or start with "~/". One call of String or Together asks
// about at most 64 of them for each text.
func (r *Redactor) Sparing(exists func(path string) bool) *Redactor {
	return &Redactor{known: r.known, exists: exists}
}

// String returns text with each secret replaced by [REDACTED]. The name or
// prefix that gave a secret away stays. Redacting twice changes nothing more.
// Text so contrived that every pass finds more is masked whole.
func (r *Redactor) String(text string) string {
	r.Together(&text)
	return text
}

// Together masks several texts in place, as String does, but as if they were one: a value that is found in one
// is masked in all. Give a command's line first and its output second. If that line prints a bare secret, such
// as `gh auth token`, the output is masked whatever it looks like. In any other order, and in further texts,
// only words that look generated are masked for the line's sake.
func (r *Redactor) Together(texts ...*string) {
	checkers := make([]pathChecker, len(texts))
	for i := range checkers {
		checkers[i].exists = r.exists
	}
	// Masking one secret can change how its neighbours read, so go on until nothing does.
	var changed []*string
	for range maxPasses {
		changed = r.maskOnce(texts, checkers)
		if len(changed) == 0 {
			return
		}
	}
	for _, text := range changed {
		*text = mask
	}
}

// maskOnce makes one pass over the texts, and returns those that it changed.
func (r *Redactor) maskOnce(texts []*string, checkers []pathChecker) (changed []*string) {
	scans := make([]*scan, len(texts))
	for i, text := range texts {
		scans[i] = findForms(*text)
		scans[i].findTranscripts()
	}
	findOutputs(scans)

	var values []string
	for _, s := range scans {
		s.dropNeedlessGuesses()
		values = append(values, s.values()...)
	}
	found := newLiterals(values)
	for i, s := range scans {
		s.findLiterals(found, &checkers[i])
		if r.known != nil {
			s.findLiterals(r.known(), &checkers[i])
		}
		masked := s.masked()
		if masked != s.text {
			*texts[i] = masked
			changed = append(changed, texts[i])
		}
	}
	return changed
}
