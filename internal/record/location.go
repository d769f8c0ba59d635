package record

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

// Location is something that a command's output says about a Place.
type Location struct {
	Place
	Severity Severity
	Message  string
	Tool     string // such as "gcc" or "pytest"; empty when unknown
	Code     string // the tool's name for the rule, such as "TS2322"
	Related  []Related
}

// Related is another Place that explains a Location: a compiler's note, or a frame of a stack.
type Related struct {
	Place
	Message string
}
