package policy

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// isActivationScript reports whether a file is that of a virtualenv or a version manager. Writing to one needs a yes.
func (j *judge) isActivationScript(file string) bool {
	dir, name := path.Split(file)
	if oneOf(name, "activate activate.fish") && oneOf(path.Base(dir), "bin Scripts") {
		return true
	}
	return j.isListed("activation-script", file) && j.kindOf(file)&(startupFile|system) != 0
}

// isListed reports whether a list of names.txt has a path, which must be absolute and clean.
func (j *judge) isListed(list, name string) bool {
	if !known(name) || !isAbs(name) || name != path.Clean(name) {
		return false
	}
	if within(name, j.home) {
		name = "~" + name[len(j.home):]
	}
	return tables().lists[list].has(name)
}

var plainWord = lazy.Regexp(`^[\w.=@~/-]+$`)

// activates judges a command such as `eval "$(pyenv init -)"`, and reports whether this is one.
func (j *judge) activates(c *syntax.CallExpr) bool {
	if len(c.Args) != 2 || len(c.Assigns) > 0 {
		return false
	}
	statements := substitutedIn(c.Args[0].Lit(), c.Args[1])
	if len(statements) != 1 {
		return false
	}
	inner, ok := statements[0].Cmd.(*syntax.CallExpr)
	if !ok || len(inner.Args) == 0 || len(inner.Assigns) > 0 {
		return false
	}
	words := literalWords(inner)
	program := j.expandTilde(words[0])
	isTool := isInstalled(program) || j.isListed("tool-directory", path.Dir(program))
	printsActivation := func(e entry) bool { return e.matchesStrictly(words[1:]) }
	forms := tables().activations[baseName(program)]
	if !isTool || !every(words, plainWord().MatchString) || !slices.ContainsFunc(forms, printsActivation) {
		return false
	}
	j.commands++
	j.applyDenyAndAsk([]string{c.Args[0].Lit(), unknown})
	j.substitution(statements)
	j.note(session, strings.Join(words, " "))
	return true
}

// substitutedIn returns the commands whose output is all that eval or source is given, or nil.
func substitutedIn(builtin string, word *syntax.Word) []*syntax.Stmt {
	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return nil
	}
	if part, ok := parts[0].(*syntax.CmdSubst); ok && builtin == "eval" {
		return part.Stmts
	}
	if part, ok := parts[0].(*syntax.ProcSubst); ok && part.Op == syntax.CmdIn && oneOf(builtin, "source .") {
		return part.Stmts
	}
	return nil
}
