// Package redact takes secrets out of text before it reaches a model, a context or a log.
//
// It is best effort in both directions: a mangled error is useless to explain,
// so where text could be prose or code, it is left alone. Give it text as
// displayed, without escapes, and before truncating it.
//
// A secret is masked for one of three reasons. A form gives it away: the grammars
// of assignments, headers and key blocks are finders in Go, and all that is
// particular to a program is a line of forms.txt. Or a command line says that its
// output holds one. Or its value is known, from the caller or from a form elsewhere
// in the same texts.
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
	known  func() *literals
	exists func(path string) bool
}

// New returns a redactor that also masks known values. It leaves out what would spoil other text: ordinary
// words, stand-ins such as "changeme", and short words and numbers. The values are indexed on first use.
func New(values ...string) *Redactor { return &Redactor{known: indexLazily(slices.Clone(values))} }

func indexLazily(values []string) func() *literals {
	return sync.OnceValue(func() *literals { return newLiterals(values) })
}

// Sparing returns a copy that leaves a known value alone if a person could have chosen it, and exists says
// that the word that holds it, or the path up to that word, is on the disk. A path may be relative, or start
// with "~/". One call of String or Together asks at most 64 questions for each text.
func (r *Redactor) Sparing(exists func(path string) bool) *Redactor {
	return &Redactor{known: r.known, exists: exists}
}

// String returns text with each secret replaced by [REDACTED]. The name or
// prefix that gave a secret away stays. Redacting twice changes nothing more.
// Text so contrived that it does not settle is masked whole.
func (r *Redactor) String(text string) string {
	r.Together(&text)
	return text
}

// Together masks several texts in place, as String does, but as if they were one: a value that is found in one
// is masked in all. Give a command's line first and its output second. If that line prints a bare secret, such
// as `gh auth token`, the output is masked whatever it looks like. In any other order, and in further texts,
// only words that look generated are masked for the line's sake.
func (r *Redactor) Together(texts ...*string) {
	disks := make([]disk, len(texts))
	for i := range disks {
		disks[i].exists = r.exists
	}
	// Masking one secret can change how its neighbours read, so go on until nothing does.
	var changed []*string
	for range maxPasses {
		changed = r.maskOnce(texts, disks)
		if len(changed) == 0 {
			return
		}
	}
	for _, text := range changed {
		*text = mask
	}
}

// maskOnce makes one pass over the texts, and returns those that it changed.
func (r *Redactor) maskOnce(texts []*string, disks []disk) (changed []*string) {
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
		s.findLiterals(found, &disks[i])
		if r.known != nil {
			s.findLiterals(r.known(), &disks[i])
		}
		masked := s.masked()
		if masked != s.text {
			*texts[i] = masked
			changed = append(changed, texts[i])
		}
	}
	return changed
}
