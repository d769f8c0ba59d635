package record

import "time"

// Subject is what a run has to check for a problem to go. Package verdict makes subjects and checks, and compares
// them. Their paths are absolute, with symlinks resolved.
type Subject struct {
	// Checker is the family of tools that can check it, such as "go test". If it is empty, only a command with
	// the same Steps can.
	Checker string
	Path    string  // the test's file, or the file that was compiled
	Via     []Scope `json:",omitempty"` // all that the run was asked to check, which may have led it to Path
	Unit    string  `json:",omitempty"` // the test's class or binary
	Test    string  `json:",omitempty"` // the test's name, in the one spelling that its family shares
	Skips   int     `json:",omitempty"` // how many skips the test's source had
	// Guards are words, such as a macro's name. An option with one of them decides whether the problem can show.
	Guards []string `json:",omitempty"`

	Conditions
}

// Check is something that a run has looked at. A problem there which it did not report is gone.
type Check struct {
	At time.Time // when the run began, or for a watcher this build

	Checker string   `json:",omitempty"` // as in Subject
	Scopes  []Scope  `json:",omitempty"`
	Unit    string   `json:",omitempty"`
	Filters []Filter `json:",omitempty"` // A problem has to pass them all.
	// Named says that the output gave the outcome of each test that passes the filters, so of the Conditions only
	// those that a Subject's Guards name matter.
	Named bool `json:",omitempty"`

	// Dismissed says that no run has checked anything, but the user has cleared the problems of CommandID, or with
	// none all those in Scopes. Only, if it is set, names some of that command's.
	Dismissed bool     `json:",omitempty"`
	CommandID string   `json:",omitempty"`
	Only      []string `json:",omitempty"`

	Conditions
}

// IsOfTool reports whether a compiler, a test runner or a linter that termlsp knows has made the check.
func (c Check) IsOfTool() bool { return c.Checker != "" && c.Checker != "git" }

// Conditions are how a run was made, as far as that decides what it could find.
type Conditions struct {
	Steps []string `json:",omitempty"` // a hash of each program on the line, without what does not matter
	Line  string   `json:",omitempty"` // a hash of those together

	Wider    []string `json:",omitempty"` // the options that made it find more, such as -race
	Narrower []string `json:",omitempty"` // those that made it find less, in a way that no Filter can say
	Setting  []string `json:",omitempty"` // a hash of each variable and unknown option, which a test may need to run
	// Variables has a short hash of each that the line sets, or that an earlier line has exported.
	Variables []string `json:",omitempty"`

	// Unsure says that the tool's own arguments are not known, so only the counts tell what it selected.
	Unsure  bool `json:",omitempty"`
	Ran     int  `json:",omitempty"`
	Skipped int  `json:",omitempty"`
}

// Scope is a file, or the files of a directory.
type Scope struct {
	Path string
	Deep bool `json:",omitempty"` // The subdirectories count too.
	// Fence is the name of a file, such as go.mod, that makes a subdirectory another project.
	Fence string `json:",omitempty"`
}

// Filter selects the problems that match any of its values, or with Not those that match none.
type Filter struct {
	Syntax string // a key of the table in package verdict
	Values []string
	Not    bool `json:",omitempty"`
}
