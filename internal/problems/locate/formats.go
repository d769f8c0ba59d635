package locate

// This file lists every format of error that termlsp knows. Most tools print a position, and a block of text near
// it, and a few general readers cover them whichever tool it is:
//
//   - read_position.go: "path:3:5: message".
//   - read_pointer.go: a position on a line of its own, perhaps behind an arrow, with the message above or below.
//   - read_stack.go: a stack, whose forms of frame are a table there.
//   - sections.go: a test runner's report on one failure, whose headers are a table there.
//   - read_mention.go: a position anywhere in a line that reads as an error.
//
// Any other error that starts on one line is a row of lineFormats. Only a format that is none of these needs a
// reader of its own, and a row of formats. With either, add a case to testdata, as cases_test.go describes.

import "github.com/termlsp/termlsp/internal/record"

// A lineFormat is an error whose position and severity are on one line.
type lineFormat struct {
	tool string // the source that the editor shows
	kind record.ProblemKind

	// starts are the texts that the line may start with, after any indentation and any label such as "[ERROR] ".
	// They are how the scanner knows to keep the line, since it has no time to run a pattern on all output.
	// A line that ends in its position, as in "… on line 3." or "… (3:5)", is kept without them.
	starts []string

	// pattern has the named groups file and line, and may have column, severity, message and code,
	// like a user's [Pattern].
	pattern *expression
	// message stands in for that group.
	message string
	// below, if set, says that the message goes on in the lines below, up to a blank one. If it matches one of the
	// next few lines, they start after that.
	below *expression

	// stack says that the error was thrown at run time, so that it is not shown if the file is a library's.
	stack bool
	// isFixable says that the tool is a formatter.
	isFixable bool
}

// nextLine lets a message go on at once.
var nextLine = &expression{source: `^\b\B`}

// lineFormats are tried in order, and the first that matches is used.
var lineFormats = []lineFormat{
	{
		// PHP Warning:  Undefined variable $x in a.php on line 3
		tool:   "php",
		starts: []string{"PHP Fatal error: ", "Fatal error: "},
		pattern: &expression{source: `^(?:PHP )?(?P<severity>Fatal error|Parse error|Warning|Notice|Deprecated): +` +
			`(?P<message>.*) in (?P<file>.+?)(?: on line |:)(?P<line>\d+)$`},
		stack: true,
	},
	{
		// Sorry: IndentationError: unexpected indent (a.py, line 3)
		tool: "python", kind: record.CompileProblem,
		pattern: &expression{source: `^(?:Sorry: |\*\*\* )?(?P<message>\w+Error: .*) ` +
			`\((?P<file>.+\.py), line (?P<line>\d+)\)$`},
	},
	{
		// SyntaxError: /src/a.js: Unexpected token (3:5)
		tool: "babel", kind: record.CompileProblem,
		pattern: &expression{source: `^(?P<class>SyntaxError: )(?P<file>.+?): (?P<message>.*)` +
			` \((?P<line>\d+):(?P<column0>\d+)\)$`},
	},
	{
		// [error] a.ts: SyntaxError: Expression expected. (2:18)
		tool:    "prettier",
		pattern: &expression{source: `^(?P<file>.+?): (?P<message>\w*Error: .*) \((?P<line>\d+):(?P<column>\d+)\)$`},
	},
	{
		// CMake Error at CMakeLists.txt:3 (project):
		tool: "cmake", kind: record.CompileProblem, starts: []string{"CMake Error at ", "CMake Warning "},
		below: nextLine,
		pattern: &expression{source: `^CMake (?P<severity>Error|Warning)(?: \(dev\))? at (?P<file>.+):(?P<line>\d+)` +
			`(?: \(\w+\))?:$`},
	},
	{
		// Diff in /src/a.rs:3:
		tool: "rustfmt", starts: []string{"Diff in "}, message: "rustfmt would change this", below: nextLine,
		isFixable: true,
		pattern:   &expression{source: `^Diff in (?P<file>.+?)(?::| at line )(?P<line>\d+):$`},
	},
	{
		// Build file '/src/build.gradle' line: 3
		tool: "gradle", kind: record.CompileProblem, starts: []string{"Build file '", "Settings file '", "Script '"},
		pattern: &expression{source: `^[\w ]+ '(?P<file>.+)' line: (?P<line>\d+)$`},
		below:   &expression{source: `^\* What went wrong:$`},
	},
	{
		// e: /src/A.kt: (3, 5): Unresolved reference
		tool: "kotlinc", starts: []string{"e: /", "w: /"},
		pattern: &expression{source: `^(?P<severity>[ew]): (?P<file>.+?):(?: \(|)(?P<line>\d+)(?:, |:)(?P<column>\d+)` +
			`\)?:? (?P<message>.*)$`},
	},
	{
		// ::error title=ruff (F401),file=a.py,line=1,col=8::a.py:1:8: F401 text
		starts: []string{"::error ", "::warning "},
		pattern: &expression{source: `^::(?P<severity>\w+) (?:.*?,)?file=(?P<file>[^,]+),(?:.*?,)?line=(?P<line>\d+)` +
			`(?:.*?,col=(?P<column>\d+))?.*?::(?:\S+:\d+:\d+: )?(?:(?P<code>[A-Z]+\d+) )?(?P<message>.*?)(?:%0A.*)?$`},
	},
}

// A format is a kind of line that the scanner keeps, with the reader that makes findings of it.
type format struct {
	// starts are the texts that the line may start with, as in a lineFormat.
	starts []string
	// contains, if set, must be in the line too.
	contains string
	// weak says that a line of any other shape that the scanner knows is not of this format, whatever its start.
	weak bool

	// read, if set, is called with the parser at the line. It may look at so many lines before and after it.
	read          func(*parser)
	before, after int64

	// rank chooses the store that keeps the lines. The default is errorRank.
	rank rank
	// oneSource makes all the lines share one file's part of that store, however their text differs.
	oneSource bool
}

// The readers that search for a line stop where the lines that were kept for them end.
const (
	linesAfterPosition = 16 // enough for a quote of the source, with its underline, or a short diff
	linesBeforeGoFrame = 14 // enough to reach the panic's message
	linesBeforePointer = 14 // enough for a message, and a quote of the source
	linesAfterPointer  = 24 // enough for the numbered source lines, and the help under them
	linesBeforeStack   = 60 // enough for an assertion's diff, between the message and the first frame
	linesOfFailure     = 40 // enough for a block of maxDetailLines
)

// formats are the lines that are known by how they start. The first row that matches is used.
var formats = []format{
	// Python and pytest.
	{
		starts: []string{`File "`}, contains: ", character", read: (*parser).readPointer, before: 1,
		after: linesAfterPointer,
	},
	{
		starts: []string{`File "`, `|   File "`, `E     File "`},
		read:   (*parser).readTraceback, before: 5, after: linesOfFailure,
	},
	{starts: []string{"FAIL: ", "ERROR: test"}, contains: " (", after: 4},
	{starts: []string{"[ RUN "}, rank: routineRank},
	{starts: []string{"rootdir: "}, read: (*parser).readPytestRoot, rank: directoryRank},
	{starts: []string{"FAILED "}, contains: "::", read: (*parser).readPytestSummary},
	{starts: []string{"╰───"}, read: (*parser).readBoxEnd, after: 8},
	{starts: []string{"E   "}, read: (*parser).readPytestLine, before: 2, after: 4},
	{
		starts: []string{
			pytestTitleStart, "During handling of the above", "The above exception was", conftestFailed, ">>>>>",
		},
		read: (*parser).readPytestLine, after: linesAfterPosition,
	},
	{starts: []string{"=====", "-----"}, read: (*parser).readPytestLine, after: 1, rank: verdictRank},

	// Stacks. Those whose frames start with a position are known by that.
	{starts: []string{"at ", "❯ ", "#0 "}, read: (*parser).readStack, before: linesBeforeStack, after: 10},
	{starts: []string{"# ./", "# /"}, contains: ":in ", read: (*parser).readStack, before: linesBeforeStack, after: 10},

	// Node's test runner.
	{starts: []string{"stack: |-"}, read: (*parser).readTAPStack, before: linesBeforeStack, after: 12},
	{starts: []string{"test at ", "location: '"}, read: (*parser).readNodeTest, before: 4, after: 8, rank: warningRank},

	// Arrows, boxes and words that point at a position.
	{
		starts: []string{"--> ", "——▶ ", "╭─[", "╭▸ ", "┌─ ", "└─ ", ",-[", "File: ", "file: "},
		read:   (*parser).readPointer, before: linesBeforePointer, after: linesAfterPointer,
	},
	{starts: []string{"on "}, contains: " line ", read: (*parser).readPointer, before: 4, after: linesAfterPointer},
	{starts: []string{"help: "}, after: linesOfFailure, rank: warningRank},
	{starts: []string{"::: "}, read: (*parser).readPointer, after: linesAfterPointer, rank: warningRank},

	{starts: []string{"thread '"}, read: (*parser).readRustPanic, after: linesOfFailure},

	// Go's tests. What a test logged stands above its failure with -v, and below it without.
	{
		starts: []string{"--- FAIL: ", "=== FAIL: "},
		read:   (*parser).readGoTestStatus, before: linesOfFailure, after: linesOfFailure,
	},
	{starts: []string{"FAIL\t", "FAIL    ", "ok  "}, read: (*parser).readGoTestStatus, rank: verdictRank},
	{starts: []string{"--- SKIP: ", "=== SKIP: "}, read: (*parser).readGoTestStatus, rank: verdictRank},
	{starts: []string{"--- PASS: ", "=== "}, read: (*parser).readGoTestStatus, rank: routineRank},

	// The C compilers.
	{starts: []string{"In file included from "}, read: (*parser).readIncluded, after: 6, rank: warningRank},

	// Formatters.
	{starts: []string{"would reformat ", "Would reformat: "}, read: (*parser).readFormatter},
	{starts: []string{"ERROR: "}, contains: " Imports are incorrectly ", read: (*parser).readFormatter},
	{starts: []string{"× Formatter would", "✖ Formatter would"}, read: (*parser).readFormatter, before: 2},
	{starts: []string{"Code style issues found "}, read: (*parser).readPrettierSummary, before: maxLocations},
	// A linter's offer to fix what it has found, which may come long after that.
	{starts: []string{"i Safe fix: ", "ℹ Safe fix: "}, rank: verdictRank},
	{starts: []string{"warning: `"}, contains: " (run `cargo ", rank: verdictRank},

	// Perl's syntax errors, which go on after the line number.
	{starts: []string{"syntax error at "}, read: (*parser).readProse, before: 3, after: 12},

	// Where a build tool, a script or a package manager says that it is.
	{
		starts: []string{"cd ", "+ cd ", "$ cd ", "npm error path ", "npm ERR! path "},
		read:   (*parser).readDirectory, rank: directoryRank,
	},
	{
		starts: []string{"make", "gmake", "ninja: "}, contains: "ing directory ",
		read: (*parser).readDirectory, rank: directoryRank, oneSource: true,
	},
	{starts: []string{"> "}, contains: " /", read: (*parser).readDirectory, rank: directoryRank, oneSource: true},
	// The line after each of these may start one of pnpm's boxes.
	{starts: []string{"Scope: ", pnpmBoxEnd}, after: 1, rank: directoryRank, oneSource: true},

	{
		starts: []string{"make", "gmake", "ninja: "}, contains: ": *** [",
		read: (*parser).readRecipeFailure, before: 1, after: 8, rank: warningRank, oneSource: true,
	},
	{starts: []string{"CONFLICT ("}, read: (*parser).readConflict},

	// An error's label, in a line that may have a position further on.
	{
		starts: []string{"error: ", "Error: ", "ERROR: ", "fatal: "}, weak: true,
		read: (*parser).readMention, after: 4, rank: lookalikeRank,
	},
}

// These formats have no fixed start, and many tools share them. [startIndex.classify] knows them by their shape.
var (
	// positioned is "path:3:5: message", and the other notations in position.go.
	positioned = format{read: (*parser).readPositioned, before: 2, after: linesAfterPosition}
	// positionedFrame is such a line that is the frame of a stack.
	positionedFrame = format{read: (*parser).readPositioned, before: linesBeforeStack, after: linesAfterPosition}
	// barePosition is "path:3" with no message.
	barePosition = format{read: (*parser).readBarePosition, before: linesBeforeGoFrame, after: linesAfterPosition}
	// listRow is "3:5 message", under a line that names the file.
	listRow = format{read: (*parser).readListRow, before: 1, after: 2}
	// prose is a line that ends in "line 3", or has the start of a lineFormat.
	prose = format{read: (*parser).readProse, before: 3, after: linesAfterPosition}
)

// These formats have their starts in other tables.
var (
	sectionHeader = format{after: linesOfFailure}
	// sign and routineSign are lines for package verdict.
	sign        = format{rank: verdictRank, weak: true}
	routineSign = format{rank: routineRank, weak: true}
	// restart is a line with which a watcher starts a new build. They are listed in restart.go.
	restart format
)
