package locate

// This file lists every format of error that termlsp knows. To add one:
//
//   - A line such as "path:3:5: message" is found already, whichever tool prints it.
//   - Any other error that fits on one line is a row of lineFormats.
//   - An error of several lines is a row of formats, and a reader in one of the read_*.go files.
//
// Then add a case to testdata, as cases_test.go describes.

// A lineFormat is an error that fits on one line.
type lineFormat struct {
	tool string // the source that the editor shows

	// starts are the texts that the line may start with, after any indentation and any label such as "[ERROR] ".
	// They are how the scanner knows to keep the line, since it has no time to run a pattern on all output.
	// A line that ends in its line number, as in "… on line 3.", is kept without them.
	starts []string

	// pattern has the named groups file and line, and may have column, severity, message and code,
	// like a user's [Pattern].
	pattern *expression

	// stack says that the error was thrown at run time, so that it is not shown if the file is a library's.
	stack bool
}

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
		tool: "python",
		pattern: &expression{source: `^(?:Sorry: |\*\*\* )?(?P<message>\w+Error: .*) ` +
			`\((?P<file>.+\.py), line (?P<line>\d+)\)$`},
	},
}

// A format is a kind of line that the scanner keeps, with the reader that makes findings of it.
type format struct {
	// starts are the texts that the line may start with, as in a lineFormat.
	starts []string
	// contains, if set, must be in the line too.
	contains string

	// read is called with the parser at the line. It may look at so many lines before and after it.
	read          func(*parser)
	before, after int64

	// rank chooses the store that keeps the lines. The default is errorRank.
	rank rank
	// oneSource makes all the lines share one file's part of that store, however their text differs.
	oneSource bool
}

// The readers that search for a line stop where the lines that were kept for them end.
const (
	linesAfterPosition = 8  // enough for a quote of the source, with its underline
	linesBeforeGoFrame = 14 // enough to reach the panic's message
	linesBeforeArrow   = 4  // enough for a message of several lines
	linesAfterArrow    = 12 // enough for the numbered source lines
	linesBeforeStack   = 60 // enough for an assertion's diff, between the message and the first frame
)

// formats are the lines that are known by how they start. The first row that matches is used.
var formats = []format{
	// Python and pytest.
	{
		starts: []string{`File "`, `|   File "`, `E     File "`},
		read:   (*parser).readTraceback, before: 1, after: 12,
	},
	{starts: []string{"E   "}, read: (*parser).readPytestLine, after: 4},
	{
		starts: []string{pytestTitleStart, "=====", "-----", "During handling of the above", "The above exception was"},
		read:   (*parser).readPytestLine, after: 4, rank: lookalikeRank,
	},

	// The stacks of Node, the JVM, .NET, vitest and the sanitizers.
	{starts: []string{"at ", "❯ ", "#0 "}, read: (*parser).readStack, before: linesBeforeStack, after: 10},

	// Node's test runner.
	{starts: []string{"stack: |-"}, read: (*parser).readTAPStack, before: linesBeforeStack, after: 12},
	{starts: []string{"test at "}, read: (*parser).readNodeTest, before: 1, after: 8, rank: warningRank},

	// Rust and ruff.
	{starts: []string{"--> "}, read: (*parser).readArrow, before: linesBeforeArrow, after: linesAfterArrow},
	{
		starts: []string{"::: "},
		read:   (*parser).readArrow, before: linesBeforeArrow, after: linesAfterArrow, rank: warningRank,
	},
	{starts: []string{"thread '"}, read: (*parser).readRustPanic, after: 12},

	// Go's tests. What a test logged stands above its failure with -v, and below it without.
	{starts: []string{"--- FAIL: "}, read: (*parser).readGoTestStatus, before: 24, after: 24},
	{starts: []string{"FAIL\t", "FAIL  "}, read: (*parser).readGoTestStatus},
	{
		starts: []string{"ok  ", "--- PASS: ", "--- SKIP: ", "=== "},
		read:   (*parser).readGoTestStatus, rank: lookalikeRank,
	},

	// The C compilers.
	{starts: []string{"In file included from "}, read: (*parser).readIncluded, after: 6, rank: warningRank},

	// Perl's syntax errors, which go on after the line number.
	{starts: []string{"syntax error at "}, read: (*parser).readProse, before: 3, after: 12},

	// Where a build tool, a script or a package manager says that it is.
	{
		starts: []string{"cd ", "+ cd ", "npm error path ", "npm ERR! path "},
		read:   (*parser).readDirectory, rank: directoryRank,
	},
	{
		starts: []string{"make", "gmake", "ninja: "}, contains: "ing directory ",
		read: (*parser).readDirectory, rank: directoryRank, oneSource: true,
	},
	{starts: []string{"> "}, contains: " /", read: (*parser).readDirectory, rank: directoryRank, oneSource: true},

	// Build tools and bundlers.
	{
		starts: []string{"make", "gmake", "ninja: "}, contains: ": *** [",
		read: (*parser).readRecipeFailure, before: 1, after: 8, rank: warningRank, oneSource: true,
	},
	{starts: []string{"CMake Error at "}, read: (*parser).readCMake, before: 1, after: 8},
	{starts: []string{"CMake Warning "}, read: (*parser).readCMake, before: 1, after: 8, rank: warningRank},
	{starts: []string{"✘ [ERROR] "}, read: (*parser).readEsbuild, before: 1, after: 8},
	{starts: []string{"▲ [WARNING] "}, read: (*parser).readEsbuild, before: 1, after: 8, rank: warningRank},
	{starts: []string{"SyntaxError: /"}, read: (*parser).readBabel, before: 1, after: 8, oneSource: true},
}

// These formats have no fixed start, and many tools share them. [startIndex.classify] knows them by their shape.
var (
	// positioned is "path:3:5: message", and the other notations in position.go.
	positioned = format{read: (*parser).readPositioned, before: 2, after: linesAfterPosition}
	// barePosition is "path:3" with no message.
	barePosition = format{read: (*parser).readBarePosition, before: linesBeforeGoFrame, after: 8}
	// listRow is "3:5 message", under a line that names the file.
	listRow = format{read: (*parser).readListRow, before: 1}
	// prose is a line that ends in "line 3", or has the start of a lineFormat.
	prose = format{read: (*parser).readProse, before: 3, after: 12}

	// custom is a line that a user's pattern matches.
	custom format
	// restart is a line with which a watcher starts a new build. They are listed in restart.go.
	restart format
)
