package policy

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// input is where a command's standard input comes from.
type input struct {
	given   bool     // It is not the terminal.
	file    bool     // It is a file that the line names.
	fetched bool     // It comes from the network.
	text    string   // its text, if the line holds that
	names   []string // patterns for the files that it lists, if a search wrote it
	search  *search  // that search, if it goes by name
}

// pipeline judges each stage with what the one before it prints.
func (j *judge) pipeline(stages []*syntax.Stmt) {
	fetches := j.fetches
	fetched := j.stdin.fetched
	for _, stage := range stages[:len(stages)-1] {
		call, ok := stage.Cmd.(*syntax.CallExpr)
		if ok && len(call.Args) > 0 && slices.Contains(j.functions, call.Args[0].Lit()) {
			j.note(forkBomb, call.Args[0].Lit())
		}
		j.inSubshell(func() { j.statement(stage) })
		j.stdin = j.printed(stage)
		j.stdin.given = true
		j.stdin.fetched = fetched || j.fetches > fetches
	}
	j.optionally(func() { j.statement(stages[len(stages)-1]) }) // In zsh the last stage runs in the shell itself.
}

// printed tells what it can of a statement's output, for whatever would run it or take it for names.
func (j *judge) printed(statement *syntax.Stmt) (out input) {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || !oneOf(call.Args[0].Lit(), "echo printf ls realpath readlink find grep rg git jobs") {
		return out
	}
	const listsFiles = "-l -rl -lr -Rl -rlZ -rIl --files-with-matches"
	name := call.Args[0].Lit()
	args := j.argumentsOf(call)
	switch {
	case oneOf(name, "echo printf ls realpath readlink"):
		out.text = strings.Join(cmdline.SplitLeading(args, "").Operands, " ")
	case name == "find" && !hasExactOption(args, "-printf -exec -execdir"):
		out.names = findResults(args)
		out.search = searchByName(args)
	case listsJobs(literalWords(call)):
		out.names = []string{ownJob}
	case name == "git" && first(args) == "ls-files":
		out.names = patternsBelow(operands(args[1:], ""))
	case oneOf(name, "grep rg") && hasExactOption(args, listsFiles) && !hasOption(args, "-e -f"):
		out.names = patternsBelow(rest(operands(args, "")))
	}
	return out
}

// patternsBelow returns patterns for some directories and the files in them.
func patternsBelow(roots []string) (patterns []string) {
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		patterns = append(patterns, root, resultPattern(root, "*", true))
	}
	return patterns
}

// rememberText remembers the text that a statement puts in files, in case the line goes on to run them.
func (j *judge) rememberText(statement *syntax.Stmt, files []string) {
	if !slices.ContainsFunc(files, func(file string) bool { return j.kindOf(file) != sink }) {
		return
	}
	text := cmp.Or(j.printed(statement).text, j.stdin.text)
	for _, file := range files {
		if name := baseName(file); len(j.writtenText[name]) < maxScript {
			j.writtenText[name] += text + "\n"
		}
	}
}

// redirect judges a redirection, and returns the files that it writes.
func (j *judge) redirect(r *syntax.Redirect) (written []string) {
	fetches := j.fetches
	if r.N != nil && strings.HasPrefix(r.N.Value, "{") {
		j.assignment(strings.Trim(r.N.Value, "{}"), []string{unknown}, false)
	}
	if r.Op == syntax.RdrAll || r.Op == syntax.AppAll {
		j.noteBashOnly("&>")
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		var text string
		if r.Op == syntax.WordHdoc {
			text = strings.Join(j.expand(r.Word), "\n")
		} else if r.Hdoc != nil {
			text = strings.Join(j.parts(r.Hdoc.Parts, heredocQuoting(r.Word)), "\n")
		}
		j.stdin = input{given: true, text: text, fetched: j.fetches > fetches}
		return nil
	}
	for _, target := range j.expand(r.Word) {
		switch {
		case (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && strings.Trim(target, "0123456789-") == "":
			if r.Op == syntax.DplIn {
				j.stdin = input{given: true, fetched: j.fetches > 0}
			}
		case r.Op == syntax.RdrIn || r.Op == syntax.DplIn:
			j.read(target)
			j.stdin = input{
				given:   true,
				file:    known(target) && target != pipeName,
				fetched: j.fetches > fetches || j.wasFetched(target),
			}
		default:
			written = append(written, target)
			j.write(target)
			if r.Op == syntax.RdrInOut {
				j.read(target)
			}
		}
	}
	return written
}

// heredocQuoting tells how a here-document is read: any quoting in its delimiter turns expansion off.
func heredocQuoting(delimiter *syntax.Word) quoting {
	if text := delimiter.Lit(); text == "" || strings.Contains(text, `\`) {
		return verbatim
	}
	return inQuotes
}
