package locate

import (
	"bytes"
	"sync"
)

// shape is what a line looks like at a glance. It decides whether the line is kept, with how much
// context, and which reader gets it.
type shape uint8

const (
	plain        shape = iota
	restart            // a watcher starts a new build
	custom             // a user's pattern matches
	positioned         // path:3:5: message
	barePosition       // path:3
	prose              // … at path line 3.
	listRow            // 3:5 message, under a line that names the file
	arrow              // --> path:3:5
	frame              // at f (path:3:5)
	tapStack
	pythonFrame
	pytestLine
	rustPanic
	goTestStatus
	goTestFailure
	included
	directory
	buildFailure
	shapes
)

// contexts say how many lines round a shape its reader may look at.
var contexts = [shapes]struct{ before, after int64 }{
	positioned:    {2, 8},
	barePosition:  {14, 8},
	prose:         {3, 12},
	listRow:       {1, 0},
	arrow:         {4, 12},
	frame:         {60, 10},
	tapStack:      {60, 12},
	pythonFrame:   {1, 12},
	pytestLine:    {0, 4},
	rustPanic:     {0, 12},
	goTestFailure: {24, 24},
	included:      {0, 6},
	buildFailure:  {1, 8},
}

// class is the verdict on one line.
type class struct {
	shape  shape
	rank   rank
	source uint8 // a hash of the file that it names
}

// opener gives a shape to the lines that start with a text, after any indentation.
type opener struct {
	text  string
	shape shape
	rank  rank
}

var openers = []opener{
	{`File "`, pythonFrame, errorRank},
	{`|   File "`, pythonFrame, errorRank},
	{`E     File "`, pythonFrame, errorRank},
	{"E   ", pytestLine, errorRank},
	{"_", pytestLine, lookalikeRank},
	{"=====", pytestLine, lookalikeRank},
	{"-----", pytestLine, lookalikeRank},
	{"During handling of the above", pytestLine, lookalikeRank},
	{"The above exception was", pytestLine, lookalikeRank},

	{"at ", frame, errorRank},
	{"❯ ", frame, errorRank},
	{"#0 ", frame, errorRank},
	{"stack: |-", tapStack, errorRank},

	{"--> ", arrow, errorRank},
	{"::: ", arrow, warningRank},
	{"thread '", rustPanic, errorRank},

	{"--- FAIL: ", goTestFailure, errorRank},
	{"FAIL\t", goTestStatus, errorRank},
	{"FAIL  ", goTestStatus, errorRank},
	{"ok  ", goTestStatus, lookalikeRank},
	{"--- PASS: ", goTestStatus, lookalikeRank},
	{"--- SKIP: ", goTestStatus, lookalikeRank},
	{"=== ", goTestStatus, lookalikeRank},

	{"In file included from ", included, warningRank},
	{"syntax error at ", prose, errorRank},
	{"PHP Fatal error: ", prose, errorRank},
	{"Fatal error: ", prose, errorRank},
	{"✘ [ERROR] ", buildFailure, errorRank},
	{"▲ [WARNING] ", buildFailure, warningRank},
	{"CMake Error at ", buildFailure, errorRank},
	{"CMake Warning ", buildFailure, warningRank},
	{"test at ", buildFailure, warningRank},

	{"cd ", directory, directoryRank},
	{"+ cd ", directory, directoryRank},
	{"npm error path ", directory, directoryRank},
	{"npm ERR! path ", directory, directoryRank},
}

// openerIndex holds the openers and restarts by their first byte.
type openerIndex [256][]opener

var indexedOpeners = sync.OnceValue(func() *openerIndex {
	index := new(openerIndex)
	for _, text := range restarts {
		index[text[0]] = append(index[text[0]], opener{text: text, shape: restart})
	}
	for _, o := range openers {
		index[o.text[0]] = append(index[o.text[0]], o)
	}
	return index
})

func (index *openerIndex) find(text []byte) *opener {
	if len(text) < 2 {
		return nil
	}
	candidates := index[text[0]]
	for i := range candidates {
		if o := &candidates[i]; (len(o.text) == 1 || o.text[1] == text[1]) && hasPrefix(text, o.text) {
			return o
		}
	}
	return nil
}

// classify runs for every line of a flood, so it looks only at a line's two ends and its first
// colons, and never allocates.
func (index *openerIndex) classify(line []byte) class {
	const shortest = len("a.c:1")
	if len(line) < shortest || len(line) < 12 && isDigit(line[0]) {
		return class{}
	}
	if (line[0] == '[' || isDigit(line[0])) && index.restartsAfterClock(line) {
		return class{shape: restart}
	}
	line = line[decorationWidth(line):]
	text := line[skipBlanks(line, 0):]
	if o := index.find(text); o != nil && (o.text != "_" || isPytestTitle(text)) {
		return class{o.shape, o.rank, hashName(text)}
	}
	if c := classifyBuildTool(text); c.shape != plain {
		return c
	}
	if p := new(position); p.find(text) {
		return p.classify(text)
	}
	switch {
	case len(text) < len(line) && isListRow(text):
		return class{shape: listRow, rank: rankOfRow(text)}
	case endsInLineNumber(text):
		return class{prose, errorRank, hashName(text)}
	}
	return class{}
}

// classifyBuildTool knows the lines that make, ninja, pnpm and Babel print.
func classifyBuildTool(text []byte) class {
	switch {
	case hasPrefix(text, "make"), hasPrefix(text, "gmake"), hasPrefix(text, "ninja: "):
		if bytes.Contains(text, []byte("ing directory ")) {
			return class{shape: directory, rank: directoryRank}
		}
		if bytes.Contains(text, []byte(": *** [")) {
			return class{shape: buildFailure, rank: warningRank}
		}
	case hasPrefix(text, "> ") && bytes.Contains(text, []byte(" /")):
		return class{shape: directory, rank: directoryRank}
	case hasPrefix(text, "SyntaxError: /"):
		return class{shape: buildFailure, rank: errorRank}
	}
	return class{}
}

func isPytestTitle(text []byte) bool {
	return text[len(text)-1] == '_' && !hasPrefix(text, "_ _ ") && bytes.Contains(text, []byte("_ "))
}

func isListRow(text []byte) bool {
	colon := skipDigits(text, 0)
	if colon == 0 || byteAt(text, colon) != ':' {
		return false
	}
	end := skipDigits(text, colon+1)
	return end > colon+1 && byteAt(text, end) == ' '
}

func rankOfRow(text []byte) rank {
	if bytes.Contains(text, []byte(" error ")) {
		return errorRank
	}
	return warningRank
}

func endsInLineNumber(text []byte) bool {
	end := len(text)
	for end > 0 && (text[end-1] == '.' || text[end-1] == ':' || text[end-1] == ')') {
		end--
	}
	start := end
	for start > 0 && isDigit(text[start-1]) {
		start--
	}
	return start < end && hasSuffix(text[:start], "line ")
}

// hashName hashes the start of a name without its digits, so that numbered lookalikes fall together.
func hashName(name []byte) uint8 {
	var sum uint8
	for _, b := range name[:min(len(name), 48)] {
		sum += b * (b >> 6) // digits and punctuation add nothing
	}
	return sum
}
