// Package cmdline is termlsp's reading of a command line: its calls, the programs that they run
// through wrappers such as sudo and timeout, and the directories that they run in.
//
// There are three ways in:
//
//   - [Parse] gives each call and word with its place in the text, so that a fix can replace one
//     word while all else stays as typed.
//   - [Steps] and [Programs] tell what a finished command ran.
//   - [Unwrap] and [FindWrapper] look through the wrappers of words that are already split.
//
// The one table of wrappers is wrappers.txt, which is parsed on first use. A package that reads a
// call word by word calls [FindWrapper] at each program: the last len(Command) words are the next
// command, and [Wrapper.Reach] says whether its program is on PATH, in a package or on another
// machine. A package with a grammar of its own can instead build its entries from [Wrappers].
package cmdline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/shellint"
)

// Span is a range of a line's bytes.
type Span struct{ Start, End int }

// Redirect is a redirection from or to a file.
type Redirect struct {
	Span
	Op     string // such as > or >>
	Target Word
}

// Call is one simple command. Its span includes its assignments and redirections.
type Call struct {
	Span
	Words     []Word // at least one
	Redirects []Redirect
	Statement Span   // the outermost pipeline, loop or group that holds it
	Dir       string // where it runs, after any cd before it

	// SkipsBuiltin says that an operator before the first word, as in Nushell's ^ls, asks for the program of that
	// name. The operator is in the call's span, and no part of the word.
	SkipsBuiltin bool

	assignments []string // those before its words, as typed
	// substituted says that another call takes its output, as cat does in `cat $(ls)`.
	substituted bool
	inSubshell  bool
}

// Line is a parsed command line.
type Line struct {
	Text  string
	Calls []*Call // in the order written
	// StrayParens says that the line parses only with its parentheses taken as letters.
	StrayParens bool

	shell *shellint.Shell
	home  string
	// checkDirs says that a cd counts only if its target is a directory of this machine.
	checkDirs bool
}

// maxParseBytes bounds the work: a longer line is a pasted script, not a command with a typo in it.
const maxParseBytes = 4096

// Parse reads a line that starts in dir. A line that cannot be read has no calls. The simple lines
// of fish, Nushell and PowerShell are read as bash's are. A cd to a directory that does not exist is
// taken to have failed.
func Parse(text, shell, dir, home string) *Line {
	line := &Line{Text: text, shell: shellint.Find(shell), home: home, checkDirs: true}
	if len(text) <= maxParseBytes {
		line.parse(dir)
	}
	return line
}

// parse finds the line's calls, and reports whether its syntax is valid.
func (l *Line) parse(dir string) bool {
	// The parser gets a masked copy of the same length, so that its offsets hold for the text.
	// Masking export makes it an ordinary call, where the parser would see a declaration.
	masked := strings.ReplaceAll(l.Text, "export ", "_xport ")
	if l.shell.LiteralBackslash {
		masked = strings.ReplaceAll(masked, `\`, "/")
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(masked), "")
	if err != nil {
		masked = strings.NewReplacer("(", "_", ")", "_").Replace(masked)
		file, err = syntax.NewParser().Parse(strings.NewReader(masked), "")
		if err != nil {
			return false
		}
		l.StrayParens = true
	}
	w := walker{line: l, dir: dir}
	for _, statement := range file.Stmts {
		w.list(statement)
	}
	slices.SortStableFunc(l.Calls, func(a, b *Call) int { return a.Start - b.Start })
	return true
}

func spanOf(node syntax.Node) Span {
	return Span{Start: int(node.Pos().Offset()), End: int(node.End().Offset())}
}

// walker adds calls to a line, and follows the shell's directory from one to the next.
// A copy of a walker stands for a subshell.
type walker struct {
	line       *Line
	statement  Span // the outermost statement being walked
	inSubshell bool
	inCall     Span // the words and assignments of the last call that was not substituted

	dir      string
	previous string   // where `cd -` goes
	pushed   []string // where popd goes, last first
}

// list splits a statement at && and ||.
func (w *walker) list(statement *syntax.Stmt) {
	if list, ok := statement.Cmd.(*syntax.BinaryCmd); ok && (list.Op == syntax.AndStmt || list.Op == syntax.OrStmt) {
		w.list(list.X)
		w.list(list.Y)
		return
	}
	w.statement = spanOf(statement)
	w.walk(statement)
}

func (w *walker) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			return false // Defining a function runs nothing.
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
			if node != root {
				subshell := *w
				subshell.inSubshell = true
				subshell.pushed = slices.Clone(w.pushed)
				subshell.walk(node)
				return false
			}
		case *syntax.Stmt:
			if simple, ok := node.Cmd.(*syntax.CallExpr); ok {
				w.call(simple, node.Redirs)
			}
		}
		return true
	})
}

func (w *walker) call(simple *syntax.CallExpr, redirects []*syntax.Redirect) {
	call := &Call{Span: spanOf(simple), Statement: w.statement}
	call.substituted = w.inCall.Start <= call.Start && call.Start < w.inCall.End
	if !call.substituted {
		w.inCall = call.Span
	}
	if len(simple.Args) == 0 {
		return
	}
	for _, assignment := range simple.Assigns {
		call.assignments = append(call.assignments, w.line.Raw(spanOf(assignment)))
	}
	for _, word := range simple.Args {
		call.Words = append(call.Words, w.word(word))
	}
	call.Words[0], call.SkipsBuiltin = call.Words[0].withoutPrefix(w.line.shell.ProgramPrefix())
	for _, redirect := range redirects {
		if redirect.Hdoc != nil {
			continue
		}
		span := spanOf(redirect)
		call.Start = min(call.Start, span.Start)
		call.End = max(call.End, span.End)
		switch op := redirect.Op.String(); op {
		case ">", ">>", ">|", "&>", "&>>", "<":
			call.Redirects = append(call.Redirects, Redirect{Span: span, Op: op, Target: w.word(redirect.Word)})
		}
	}
	w.add(call)
}

// add appends a call to the line, and follows it if it changes the directory.
func (w *walker) add(call *Call) {
	call.Dir = w.dir
	call.inSubshell = w.inSubshell
	w.line.Calls = append(w.line.Calls, call)

	words := call.builtin()
	switch words[0].Text {
	case "pushd":
		w.pushed = append(w.pushed, w.dir)
		w.changeDir(words[1:])
	case "cd":
		w.changeDir(words[1:])
	case "popd":
		if last := len(w.pushed) - 1; last >= 0 {
			w.dir = w.pushed[last]
			w.pushed = w.pushed[:last]
		}
	}
}

func (w *walker) changeDir(args []Word) {
	target := Word{value: w.line.home, Literal: true}
	if len(args) > 0 {
		target = args[len(args)-1]
	}
	if target.value == "-" {
		target.value = w.previous
	}
	dir := Resolve(w.dir, target.value)
	if w.line.checkDirs && (!target.Literal || !isDir(dir)) {
		return
	}
	w.previous = w.dir
	w.dir = dir
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// values returns the call's words as its program gets them, as far as that can be known.
// It leaves out fish's `and` and `or`, which the parser takes for programs.
func (c *Call) values() []string {
	words := c.Words
	if len(words) > 1 && (words[0].Raw == "and" || words[0].Raw == "or") {
		words = words[1:]
	}
	values := make([]string, len(words))
	for i, word := range words {
		values[i] = word.value
	}
	return values
}

// builtin returns the words that the shell itself runs: `cd src` for `command cd src`.
func (c *Call) builtin() []Word {
	return c.Words[len(c.Words)-len(Unwrap(c.values(), SameShell)):]
}

// Moves reports whether the call takes the shell to a directory that it names.
func (c *Call) Moves() bool {
	name := c.builtin()[0].Text
	return name == "cd" || name == "pushd"
}

// Resolve returns a path as seen from dir. On Windows too a leading slash makes a path absolute,
// since it may be a container's.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Path returns the file that a word names, seen from dir.
func (l *Line) Path(word Word, dir string) string {
	if word.AtHome {
		return filepath.Join(l.home, word.Text[1:])
	}
	return Resolve(dir, word.Text)
}

// Raw returns a part of the line, as typed.
func (l *Line) Raw(span Span) string { return l.Text[span.Start:span.End] }

// Replace returns the line with other text in place of a span.
func (l *Line) Replace(span Span, raw string) string {
	return l.Text[:span.Start] + raw + l.Text[span.End:]
}
