// Package suggest turns what a tool has suggested for an error into edits of the source.
//
// Tools print suggestions for people, so what they would replace is often a matter of reading. Each reader here
// checks the tool's quote against the file, and gives up where two readings are possible: a missing edit costs a
// moment, and a wrong one spoils a file.
//
// Start at [Edits]. The readers are in fixits.go (gcc and clang), rust.go, shellcheck.go and words.go ("did you
// mean", whoever says it).
package suggest

import (
	"slices"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/record"
)

// Report is what a tool has said about one problem.
type Report struct {
	Tool    string
	Message string
	Place   record.Place // where the error was raised
	// IsThrown says that the message is a program's or a test's, and so may quote any text.
	IsThrown bool
	// Lines are the output from the report's position on, without labels or tabs. Other reports may follow it.
	Lines []string
	// Open returns a file of the workspace as the output spells it, or with "" that of Place. It is nil for any other.
	Open func(path string) *Source
}

// maxEdits is how many alternatives are worth a place in a menu.
const maxEdits = 4

// Edits returns the tool's suggestions, of which at most one is meant to be applied.
func Edits(report Report) []record.Edit {
	var edits []record.Edit
	switch report.Tool {
	case "gcc", "clang":
		edits = fixIts(report)
	case "rustc", "clippy":
		edits = rustHelp(report)
	case "shellcheck":
		edits = shellcheckFix(report)
	}
	if len(edits) == 0 {
		edits = slices.Concat(correctedWord(report), missingImport(report))
	}
	var usable []record.Edit
	for _, edit := range edits {
		isRepeated := slices.ContainsFunc(usable, func(other record.Edit) bool { return other.Title == edit.Title })
		if !isRepeated && len(usable) < maxEdits && !slices.ContainsFunc(edit.Changes, isInOtherEncoding) {
			usable = append(usable, edit)
		}
	}
	return usable
}

// isInOtherEncoding reports whether an editor might count the columns of a change otherwise.
func isInOtherEncoding(change record.Change) bool {
	return !utf8.ValidString(change.Text) || !utf8.ValidString(change.NewText)
}
