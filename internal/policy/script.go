package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// These keep the parser, which recurses, well within its stack.
const (
	maxScript   = 1 << 20
	maxBrackets = maxScript / 16
)

// parse reads a script. With an error, it also returns the statements that come before it.
func parse(text string, shell dialect) (file *syntax.File, err error) {
	defer func() {
		if recover() != nil { // The parser's support for zsh is experimental.
			file = nil
			err = errors.New("the parser failed")
		}
	}()
	if len(text) > maxScript || strings.Count(text, "(")+strings.Count(text, "{") > maxBrackets {
		return nil, errors.New("it is too long")
	}
	file = &syntax.File{}
	parser := syntax.NewParser(syntax.Variant(shell.grammar))
	for statement, failure := range parser.StmtsSeq(strings.NewReader(text)) {
		if failure != nil {
			err = failure
		} else if err == nil {
			file.Stmts = append(file.Stmts, statement)
		}
	}
	return file, err
}

// describeParseError words a parser's error for a person.
func describeParseError(err error) error {
	if failure, ok := errors.AsType[syntax.ParseError](err); ok {
		return fmt.Errorf("line %d: %s", failure.Pos.Line(), failure.Text)
	}
	if failure, ok := errors.AsType[syntax.LangError](err); ok {
		return fmt.Errorf("line %d: %s: not in this shell", failure.Pos.Line(), failure.Feature)
	}
	return fmt.Errorf("line 1: %w", err)
}

// Statements returns the top-level statements of a script, each with its exact text. Those that
// share a line with the start of a here-document stay together, as its body follows them all.
func Statements(script, shellName string) ([]string, error) {
	shell := dialectOf(shellName)
	if !shell.hasGrammar() {
		return nil, fmt.Errorf("line 1: a %s script cannot be split into statements; run it as one command", shell.name)
	}
	file, err := parse(script, shell)
	if err != nil {
		return nil, describeParseError(err)
	}
	if err := openHeredoc(file); err != nil {
		return nil, err
	}
	var statements []string
	start := 0
	end := 0
	for _, statement := range file.Stmts {
		from, to := extent(statement, script)
		if len(statements) > 0 && from < end {
			statements = statements[:len(statements)-1]
		} else {
			start = from
		}
		end = max(end, to)
		statements = append(statements, script[start:end])
	}
	return statements, nil
}

// extent returns the offsets of a statement, with its here-documents and without a final semicolon.
func extent(statement *syntax.Stmt, script string) (from, to int) {
	from = int(statement.Pos().Offset())
	if statement.Cmd != nil {
		to = int(statement.Cmd.End().Offset())
	}
	if statement.Background || statement.Disown {
		to = int(statement.End().Offset())
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		if r, ok := node.(*syntax.Redirect); ok {
			to = max(to, int(r.Word.End().Offset()))
			if r.ClosePos.IsValid() {
				at := min(int(r.ClosePos.Offset()), len(script))
				line, _, _ := strings.Cut(script[at:], "\n")
				to = max(to, at+len(line))
			}
		}
		return true
	})
	return from, max(from, min(to, len(script)))
}

// Unfinished returns the cause if a bash, zsh or sh line would surely leave the shell waiting for
// more, or fail to parse. Where our parser may only know less than the shell, it returns nil.
func Unfinished(line, shellName string) error {
	shell := dialectOf(shellName)
	if !shell.hasGrammar() {
		return nil
	}
	file, err := parse(line, shell)
	if err == nil {
		return leftOpen(line, file, shell)
	}
	failure, ok := errors.AsType[syntax.ParseError](err)
	if !ok {
		return nil
	}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(failure.Text, phrase) })
	}
	open := says("without closing quote", "unclosed here-document")
	if shell.grammar == syntax.LangZsh { // It has short forms of most compound commands.
		open = open || failure.Incomplete && says("must be followed by a statement", "reached EOF", "must end with")
	} else {
		open = open || failure.Incomplete || says("can only", "must be followed by a statement")
	}
	if open {
		return describeParseError(err)
	}
	return nil
}

// leftOpen finds what makes a line that parses take in the next one.
func leftOpen(line string, file *syntax.File, shell dialect) error {
	if endsWithContinuation(line, file, shell) {
		last := strings.Count(strings.TrimSuffix(line, "\n"), "\n") + 1
		return fmt.Errorf("line %d: it ends with a backslash", last)
	}
	return openHeredoc(file)
}

// openHeredoc finds a here-document that only the end of the text closes. The parser accepts that, as a
// shell does in a file, but at a prompt the shell waits.
func openHeredoc(file *syntax.File) (err error) {
	syntax.Walk(file, func(node syntax.Node) bool {
		if substitution, ok := node.(*syntax.CmdSubst); ok && substitution.Backquotes {
			return false
		}
		r, ok := node.(*syntax.Redirect)
		if ok && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) && !r.ClosePos.IsValid() {
			err = fmt.Errorf("line %d: a here-document is not closed", r.OpPos.Line())
		}
		return err == nil
	})
	return err
}

// endsWithContinuation reports whether a line ends with a backslash that would join the next one to it.
func endsWithContinuation(line string, file *syntax.File, shell dialect) bool {
	line = strings.TrimSuffix(line, "\n")
	backslashes := len(line) - len(strings.TrimRight(line, `\`))
	if backslashes%2 == 0 || len(file.Stmts) == 0 {
		return false
	}
	_, err := parse(line+"x'", shell) // An open quote is an error, unless the backslash is in a comment.
	return err != nil
}
