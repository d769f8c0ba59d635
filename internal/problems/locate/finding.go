package locate

import (
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// site is a position as the output spells it.
type site struct {
	path              string
	line              int
	column, endColumn int // from 1, in unit; zero when not given
	unit              unit
	quote             quote
	// mayFollowWords says that path may start after any of its spaces, as after the name of a function.
	mayFollowWords bool
	others         []string // further readings of path, for the disk to choose from
	label          string   // what to say when it is shown as related

	// inPackage says that path is only a file name, to be looked for in jvmPackage.
	inPackage  bool
	jvmPackage string // such as "com.acme"
}

// confidence is how far a finding can be believed.
type confidence uint8

const (
	certain    confidence = iota
	doubtful              // A log line would look the same.
	guessed               // No reader knew the form.
	lastResort            // It is true, but useless beside any other error, like make's "recipe failed".
)

// finding is one problem that the output reports, before its files have been looked for.
type finding struct {
	// The first of sites that is found on disk is marked, and the others are shown as related to it.
	// The notes are only ever shown as related.
	sites, notes []site
	// stack says that sites are the frames of a stack, so that those in libraries are passed over.
	stack bool

	severity            record.Severity
	confidence          confidence
	message, tool, code string
	details             []string // the lines under the message
	at                  int      // the index of its line
	lines               []string // the output from there on
	heading             string   // the line with which its report starts
	isFixable           bool     // Its tool has offered to fix it.

	// kind is empty if the form of the report does not tell.
	kind record.ProblemKind
	// said says that the tool has called it an error, so that it is one even if the command passes.
	said bool
	// isToolGuessed says that tool is only the usual one for the file's language.
	isToolGuessed bool
	// checker is its family in package verdict, if that is not known by tool.
	checker string

	// test is the test that has failed, and testFile its file, as the output spells them.
	test, testFile string
	// thread is the thread of Rust's that panicked, which is named after its test if it has one.
	thread string

	// echo is the text after the position. If the source line is the same, the output was a search result.
	echo string
	// directories are where the output said that the tool ran, the likeliest first.
	directories []string
	// compiled is the file that has included the one with the problem.
	compiled string
	// goPackage is the import path that the go command named, if any.
	goPackage string
	// hasMarkers says that it stands for each of the conflicts that are marked in its file.
	hasMarkers bool
	// isLogged says that the stack does not have the form with which its runtime ends a program.
	isLogged bool
	// isCause says that it is what led to the exception before it.
	isCause bool
	// follows is the first of several findings about one crash. Only the first of them that is found is reported.
	follows *finding
}

// leader returns the first finding about the same crash, which may be this one.
func (f *finding) leader() *finding {
	if f.follows != nil {
		return f.follows
	}
	return f
}

// isSameTest reports whether a finding is of another's test, or of one of its subtests.
func isSameTest(f, other *finding) bool {
	return f.goPackage == other.goPackage && (f.test == other.test || strings.HasPrefix(f.test, other.test+"/")) &&
		(f.testFile == "" || other.testFile == "" || f.testFile == other.testFile)
}
