package cmdline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// HasShellSyntax reports whether a line is valid shell that is more than plain commands, or the start of such.
func HasShellSyntax(line string) bool {
	if line == "" {
		return false
	}
	if strings.ContainsAny(line[:1], "$[&") { // PowerShell lines start so too, and need not parse as bash.
		return true
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if strings.ContainsAny(line[:1], "`\"'({<>!#\\") {
		return err == nil || syntax.IsIncomplete(err)
	}
	if err != nil {
		return strings.HasSuffix(line, "|")
	}
	found := strings.HasSuffix(line, `\`)
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			found = found || node.Op == syntax.Pipe || node.Op == syntax.PipeAll
		case *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause, *syntax.CaseClause,
			*syntax.FuncDecl, *syntax.CoprocClause:
			found = true
		case *syntax.Word:
			return false
		}
		return !found
	})
	return found
}
