// Package cmdline finds the commands and words of a shell line, each with its place in the text,
// so that one can be replaced while all else stays as typed.
package cmdline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Span is a range of a line's bytes.
type Span struct{ Start, End int }

// Redirect is a redirection from or to a file.
type Redirect struct {
	Span
	Op     string // such as > or >>
	Target Word
}

// Call is one simple command.
type Call struct {
	Span      // with its assignments and redirections
	Words     []Word
	Redirects []Redirect
	Statement Span   // the outermost pipeline, loop or group that holds it
	Dir       string // where it runs, after any cd before it
}

// Line is a parsed command line.
type Line struct {
	Text  string
	Calls []*Call // in the order written
	// StrayParens says that the line parses only with its parentheses taken as letters.
	StrayParens bool

	shell, home string
}

// maxLength bounds the work: a longer line is a pasted script, not a command with a slip in it.
const maxLength = 4096

// Parse reads a line that starts in dir. One that cannot be read has no calls. The simple lines
// of fish and PowerShell read as bash's do.
func Parse(text, shell, dir, home string) *Line {
	line := &Line{Text: text, shell: shell, home: home}
	if len(text) > maxLength {
		return line
	}
	masked := strings.ReplaceAll(text, "export ", "_xport ") // to be read as any other command
	if shell == "pwsh" {
		masked = strings.ReplaceAll(masked, `\`, "/")
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(masked), "")
	if err != nil {
		masked = strings.NewReplacer("(", "_", ")", "_").Replace(masked)
		if file, err = syntax.NewParser().Parse(strings.NewReader(masked), ""); err != nil {
			return line
		}
		line.StrayParens = true
	}
	for _, statement := range file.Stmts {
		dir = line.addList(statement, dir)
	}
	slices.SortStableFunc(line.Calls, func(a, b *Call) int { return a.Start - b.Start })
	return line
}

func spanOf(node syntax.Node) Span { return Span{int(node.Pos().Offset()), int(node.End().Offset())} }

// addList splits a statement at && and ||. It and add return the directory that the shell is left in.
func (l *Line) addList(statement *syntax.Stmt, dir string) string {
	if list, ok := statement.Cmd.(*syntax.BinaryCmd); ok && (list.Op == syntax.AndStmt || list.Op == syntax.OrStmt) {
		return l.addList(list.Y, l.addList(list.X, dir))
	}
	return l.add(statement, spanOf(statement), dir)
}

func (l *Line) add(root syntax.Node, outermost Span, dir string) string {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			return false
		case *syntax.Subshell, *syntax.CmdSubst:
			if node != root {
				l.add(node, outermost, dir)
				return false
			}
		case *syntax.Stmt:
			if call := l.call(node); call != nil {
				call.Statement, call.Dir = outermost, dir
				l.Calls, dir = append(l.Calls, call), l.directoryAfter(call)
			}
		}
		return true
	})
	return dir
}

func (l *Line) call(statement *syntax.Stmt) *Call {
	simple, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(simple.Args) == 0 {
		return nil
	}
	call := &Call{Span: spanOf(simple)}
	for _, word := range simple.Args {
		call.Words = append(call.Words, l.word(word))
	}
	for _, r := range statement.Redirs {
		if r.Hdoc != nil {
			continue
		}
		span := spanOf(r)
		call.Start, call.End = min(call.Start, span.Start), max(call.End, span.End)
		if op := r.Op.String(); slices.Contains([]string{">", ">>", ">|", "&>", "&>>", "<"}, op) {
			call.Redirects = append(call.Redirects, Redirect{span, op, l.word(r.Word)})
		}
	}
	return call
}

// Moves reports whether the call changes the shell's directory.
func (c *Call) Moves() bool { return c.Words[0].Text == "cd" || c.Words[0].Text == "pushd" }

func (l *Line) directoryAfter(call *Call) string {
	if !call.Moves() {
		return call.Dir
	}
	target := l.home
	if last := call.Words[len(call.Words)-1]; len(call.Words) > 1 {
		target = l.Path(last, call.Dir)
	}
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return target
	}
	return call.Dir
}

// Path is the file that a word names, seen from dir.
func (l *Line) Path(word Word, dir string) string {
	switch {
	case word.AtHome:
		return filepath.Join(l.home, word.Text[1:])
	case filepath.IsAbs(word.Text):
		return filepath.Clean(word.Text)
	}
	return filepath.Join(dir, word.Text)
}

// Raw is a part of the line, as typed.
func (l *Line) Raw(span Span) string { return l.Text[span.Start:span.End] }

// Replace returns the line with other text in place of a span.
func (l *Line) Replace(span Span, raw string) string {
	return l.Text[:span.Start] + raw + l.Text[span.End:]
}
