package policy

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Bounds on the work for one line; past them it cannot be analysed.
const (
	maxDepth = 40
	maxSteps = 250_000

	// A step is about the work of judging one word. These are other kinds of work that take as long.
	bytesPerStep       = 8 // of text that is parsed
	copiedBytesPerStep = 256
	variablesPerStep   = 4 // in a scope that is copied
)

// enter reports whether there is room to go one level deeper. The caller must then call leave.
func (j *judge) enter() bool {
	j.steps++
	if j.depth >= maxDepth || j.steps > maxSteps {
		j.note(opaque, "too complex")
		return false
	}
	j.depth++
	return true
}

func (j *judge) leave() { j.depth-- }

// script judges text that a shell will read.
func (j *judge) script(text string, shell dialect) {
	j.steps += len(text) / bytesPerStep
	if !j.enter() {
		return
	}
	defer j.leave()
	outer := j.shell
	outerCover := j.cover
	j.shell = shell
	j.cover = uncoverable
	defer func() {
		j.shell = outer
		j.cover = outerCover
	}()
	if !shell.hasGrammar() {
		j.plainScript(text)
		return
	}
	file, err := parse(text, shell)
	if err != nil {
		j.note(opaque, describeParseError(err).Error())
	} else if err := leftOpen(text, file, shell); err != nil {
		j.note(opaque, err.Error())
	}
	if file != nil { // A shell runs the statements that come before an error.
		j.statements(file.Stmts)
	}
}

// code judges an argument that the named shell will read as a script.
func (j *judge) code(text, shellName string) {
	shell := dialectOf(shellName)
	switch {
	case strings.Contains(text, download):
		j.note(runsFetched, shell.name)
	case !known(text):
		j.note(opaque, "a script that is built as the line runs")
	}
	j.script(strings.NewReplacer(unknown, "${_}", download, "${_}").Replace(text), shell)
}

func (j *judge) statements(list []*syntax.Stmt) {
	for _, statement := range list {
		j.statement(statement)
		j.allowForFailedCd()
	}
}

// noteBashOnly notes syntax that a plain sh may split into other commands than our parser does.
func (j *judge) noteBashOnly(what string) {
	if j.shell.posixOnly {
		j.note(opaque, what+" in "+j.shell.name)
	}
}

// allowForFailedCd adds the directories that a failed cd would have left the shell in, once what follows
// no longer depends on that cd's success.
func (j *judge) allowForFailedCd() {
	j.dirs = union(j.dirs, j.dirsIfCdFails, maxDirs)
	j.dirsIfCdFails = nil
}

func (j *judge) statement(statement *syntax.Stmt) {
	j.steps += len(j.vars) / variablesPerStep
	if !j.enter() {
		return
	}
	defer j.leave()
	stdin := j.stdin
	before := j.scope
	fetches := j.fetches
	var targets []string
	for _, redirect := range statement.Redirs {
		targets = append(targets, j.redirect(redirect)...)
	}
	j.compound(statement.Cmd)
	if j.fetches > fetches {
		j.markFetched(targets)
	}
	j.rememberText(statement, targets)
	j.stdin = stdin
	if statement.Background || statement.Disown || statement.Negated {
		j.merge(before)
	}
}

func (j *judge) compound(command syntax.Command) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		j.call(c)
	case *syntax.BinaryCmd:
		j.chain(c)
	case *syntax.Block:
		j.statements(c.Stmts)
	case *syntax.Subshell:
		j.inSubshell(func() { j.statements(c.Stmts) })
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			j.optionally(func() { j.statements(c.Cond) })
			j.optionally(func() { j.statements(c.Then) })
		}
	case *syntax.WhileClause:
		j.repeatedly(func() {
			j.statements(c.Cond)
			j.statements(c.Do)
		})
	case *syntax.ForClause:
		j.loop(c)
	case *syntax.CaseClause:
		j.expand(c.Word)
		for _, item := range c.Items {
			j.words(item.Patterns)
			j.optionally(func() { j.statements(item.Stmts) })
		}
	case *syntax.FuncDecl:
		j.function(c)
	case *syntax.DeclClause:
		j.declaration(c)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			j.statement(c.Stmt)
		}
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		j.noteBashOnly("[[, (( or let")
		j.expression(c)
	case *syntax.CoprocClause:
		j.note(opaque, "coproc")
		j.statement(c.Stmt)
	default:
		j.note(opaque, "unusual syntax")
	}
}

func (j *judge) loop(c *syntax.ForClause) {
	if each, ok := c.Loop.(*syntax.WordIter); ok {
		values := j.words(each.Items)
		if len(values) == 0 {
			values = []string{unknown}
		}
		for _, name := range append([]*syntax.Lit{each.Name}, each.Names...) {
			if name != nil {
				j.assignment(name.Value, values, false)
				j.set(name.Value, values)
			}
		}
	} else if c.Loop != nil {
		j.expression(c.Loop)
	}
	j.repeatedly(func() { j.statements(c.Do) })
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// flattenChain flattens a run of commands that are joined in the same way, so that length costs no depth.
func flattenChain(c *syntax.BinaryCmd) (list []*syntax.Stmt) {
	for pending := []*syntax.Stmt{c.Y, c.X}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		inner, ok := next.Cmd.(*syntax.BinaryCmd)
		if ok && inner.Op == c.Op && len(next.Redirs) == 0 && !next.Negated {
			pending = append(pending, inner.Y, inner.X)
		} else {
			list = append(list, next)
		}
	}
	return list
}

// chain judges commands joined by pipes, && or ||. The latter two may stop after any command.
func (j *judge) chain(c *syntax.BinaryCmd) {
	if isPipe(c.Op) {
		j.pipeline(flattenChain(c))
		return
	}
	var ends []scope
	for _, statement := range flattenChain(c) {
		j.statement(statement)
		if c.Op == syntax.OrStmt {
			j.allowForFailedCd()
		}
		ends = append(ends, j.scope)
	}
	for _, end := range ends {
		j.merge(end)
	}
}

// call judges a simple command, once for each way in which its words may expand.
func (j *judge) call(c *syntax.CallExpr) {
	if j.activates(c) {
		return
	}
	variants := j.variants(c.Args)
	before := j.scope
	for _, assign := range c.Assigns {
		j.assign(assign, len(c.Args) > 0)
	}
	if len(c.Args) == 0 {
		return
	}
	j.commands++
	if isComputed(c.Args[0].Parts) {
		j.note(opaque, "the program's name is computed")
	}
	start := j.scope
	j.run(variants[0])
	for _, words := range variants[1:] {
		end := j.scope
		j.scope = start
		j.run(words)
		j.merge(end)
	}
	if len(c.Assigns) > 0 { // The assignments were for this command only.
		j.merge(before)
	}
}
