package record

import (
	"slices"
	"time"
)

// Severity says how bad a finding is. The values are those of LSP.
type Severity int

// The severities, worst first.
const (
	Error Severity = iota + 1
	Warning
	Information
	Hint
)

// Place is a span of one line in a file of the workspace.
type Place struct {
	Path       string // absolute, and spelled under its workspace folder even if reached through a symlink
	Line       int    // from 1
	Start, End int    // byte offsets in Text
	Text       string // the line on disk when it was found, without line end or BOM
}

// HasSpan reports whether the span lies within the text, as that of a place from another process may not.
func (p Place) HasSpan() bool { return 0 <= p.Start && p.Start <= p.End && p.End <= len(p.Text) }

// Location is something that a command's output says about a Place.
type Location struct {
	Place
	Severity Severity
	Message  string
	Tool     string    `json:",omitempty"` // such as "gcc" or "pytest"; empty when unknown
	Code     string    `json:",omitempty"` // the tool's name for the rule, such as "TS2322"
	Related  []Related `json:",omitempty"`
	Kind     ProblemKind
	Test     string `json:",omitempty"` // the test that failed, as its runner prints it
	// Unplaced says that the output gave no line for the failure, so the test's first is marked.
	Unplaced bool `json:",omitempty"`
	// The file had Twins lines with this text, and Twin of them came before this one. By that the line is found again
	// after edits that nobody has followed.
	Twin, Twins int `json:",omitempty"`

	// Heading is the line of output with which its report starts.
	Heading string `json:",omitempty"`
	// Edits are the tool's own suggestions, of which one may be applied.
	Edits []Edit `json:",omitempty"`
	// Fixable says that the tool has offered to fix it itself.
	Fixable bool `json:",omitempty"`

	// Subject is what a run that begins after SeenAt has to check, for the problem to go.
	Subject Subject
	SeenAt  time.Time
}

// Places lists the location's own place, those of Related, and those of its edits' changes.
func (l Location) Places() []Place {
	places := []Place{l.Place}
	for _, related := range l.Related {
		places = append(places, related.Place)
	}
	for _, edit := range l.Edits {
		for _, change := range edit.Changes {
			places = append(places, change.Place)
		}
	}
	return places
}

// WithPlaces returns a copy in which adjust has seen each place, in the order of Places. A related place that it
// refuses is left out, and so is an edit with any such. kept is its answer for the location's own.
func (l Location) WithPlaces(adjust func(*Place) bool) (adjusted Location, kept bool) {
	adjusted = l
	adjusted.Related = nil
	adjusted.Edits = nil
	kept = adjust(&adjusted.Place)
	for _, related := range l.Related {
		if adjust(&related.Place) {
			adjusted.Related = append(adjusted.Related, related)
		}
	}
	for _, edit := range l.Edits {
		edit.Changes = slices.Clone(edit.Changes)
		isWhole := true
		for i := range edit.Changes {
			isWhole = adjust(&edit.Changes[i].Place) && isWhole
		}
		if isWhole {
			adjusted.Edits = append(adjusted.Edits, edit)
		}
	}
	return adjusted, kept
}

// ProblemKind says which sort of check has found a problem.
type ProblemKind string

// The kinds of problem.
const (
	CompileProblem  ProblemKind = "compile"
	TestProblem     ProblemKind = "test"
	LintProblem     ProblemKind = "lint"
	RuntimeProblem  ProblemKind = "runtime"
	ConflictProblem ProblemKind = "conflict"
	OtherProblem    ProblemKind = "other"
)

// IsOfCheck reports whether a problem of this kind comes from a command that is run to find problems.
func (k ProblemKind) IsOfCheck() bool {
	return k == CompileProblem || k == TestProblem || k == LintProblem
}

// Related is another Place that explains a Location: a compiler's note, or a frame of a stack.
type Related struct {
	Place
	Message string
}

// Frame is a position in a page's script, or in the source that its map names.
type Frame struct {
	Path         string // as a server or a bundler spells it, so perhaps only its end is a file's
	Line, Column int    // from 1, in UTF-16 units; Column is 0 if unknown
	Text         string // the line as the browser has it; empty if unknown
	Function     string
	Mapped       bool // A source map has given the position.
}

// Complaint is an error or a warning of a page, with its stack, innermost first.
type Complaint struct {
	Severity Severity
	Message  string
	Frames   []Frame
}
