package record

import "time"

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

	// Subject is what a run that begins after SeenAt has to check, for the problem to go.
	Subject Subject
	SeenAt  time.Time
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
}

// Complaint is an error or a warning of a page, with its stack, innermost first.
type Complaint struct {
	Severity Severity
	Message  string
	Frames   []Frame
}
