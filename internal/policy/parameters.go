package policy

import (
	"os"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// isIndirect reports whether an expansion takes a value for a name or for code, as ${!x} and ${x@P} do.
func isIndirect(p *syntax.ParamExp) bool {
	switch {
	case p.Param == nil, p.Flags != nil, p.NestedParam != nil, p.GlobSubst != 0: // These are zsh's.
		return true
	case p.Excl && p.Index == nil:
		return true
	case p.Exp != nil && p.Exp.Op == syntax.OtherParamOps:
		return p.Exp.Word == nil || !oneOf(p.Exp.Word.Lit(), "Q U u L") // These only quote, or change the case.
	}
	return false
}

// parameter lists the values that an expansion such as $x or ${x:-y} may have.
func (j *judge) parameter(p *syntax.ParamExp) []string {
	if isIndirect(p) {
		j.note(opaque, "an indirect expansion")
		j.expression(p)
		return []string{unknown}
	}
	name := p.Param.Value
	values := j.variable(name)
	alternate := p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull)
	onlyTests := p.Length || p.IsSet || alternate
	_, setByLine := j.vars[name]
	j.readsUnknown = j.readsUnknown || !allKnown(values)
	inherited := !setByLine || name == strings.ToUpper(name) && slices.Contains(values, unknown)
	if inherited && !onlyTests && secretName(name) {
		j.note(secret, "$"+name)
	}
	hasOperator := p.Exp != nil || p.Index != nil || p.Slice != nil || p.Repl != nil
	if !hasOperator && len(p.Modifiers) == 0 && !p.Length {
		return values
	}
	if p.Exp == nil || p.Index != nil {
		j.expression(p)
		if p.Length {
			return []string{someNumber}
		}
		return union([]string{unknown}, values, maxValues)
	}
	operand := j.expand(p.Exp.Word)
	if p.Exp.Op == syntax.DefaultUnsetOrNull {
		values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
	}
	switch p.Exp.Op {
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		j.assignment(name, operand, false)
		fallthrough
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return union(values, operand, maxValues)
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return withoutSuffix(values, operand[0])
	}
	return []string{unknown}
}

// withoutSuffix follows the usual ${file%.ext}, which leaves a path in its directory.
func withoutSuffix(values []string, suffix string) (stems []string) {
	for _, value := range values {
		dot := strings.LastIndexByte(value, '.')
		switch {
		case strings.HasSuffix(value, suffix) && !isPattern(suffix):
			stems = append(stems, strings.TrimSuffix(value, suffix))
		case suffix == ".*" && dot > strings.LastIndexByte(value, '/')+1:
			stems = append(stems, value[:dot])
		default:
			stems = append(stems, unknown)
		}
	}
	return stems
}

// variable lists the values that a variable may have: those that the line gave it, or a stand-in.
func (j *judge) variable(name string) []string {
	if values, ok := j.vars[name]; ok {
		return values
	}
	if strings.HasPrefix(name, "TERMLSP_") || strings.HasPrefix(name, "__termlsp") {
		j.note(self, "$"+name)
	}
	switch name {
	case "HOME", "ZDOTDIR":
		return []string{j.home}
	case "PWD":
		return j.dirs
	case "PATH":
		return []string{oldPath}
	case "TMPDIR":
		if os.Getenv(name) == "" { // Unless a start-up file sets it, $TMPDIR/lib is /lib.
			return []string{"/tmp", ""}
		}
		return []string{path.Clean(temporaryDirs()[0])}
	case "!":
		return []string{ownJob}
	case "$":
		return []string{shellPID}
	case "?", "#", "RANDOM", "UID":
		return []string{someNumber}
	}
	if dir := tables().directories[name]; dir != "" {
		return []string{j.expandTilde(dir)}
	}
	if options := tables().lists["options "+name]; options != nil {
		return options[:1] // What the user has set is no worse for being set again.
	}
	if value := j.memory.values[name]; value != "" && known(value) && j.isByAgent() && j.agent.OwnsTerminal {
		if _, setByLine := j.traces.values[name]; !setByLine {
			return []string{value}
		}
	}
	return []string{unknown}
}

// expression judges the words inside arithmetic, a test or a parameter's operands.
func (j *judge) expression(root syntax.Node) {
	_, test := root.(*syntax.TestClause)
	p, parameter := root.(*syntax.ParamExp)
	numeric := !test && (!parameter || p.Index != nil || p.Slice != nil)
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			values := j.expand(node)
			j.subscripts(values)
			if numeric {
				j.numbers(values)
			}
			return false
		case *syntax.BinaryTest:
			numeric = numeric || node.Op >= syntax.TsEql && node.Op <= syntax.TsGtr
		case *syntax.BinaryArithm:
			if name, ok := node.X.(*syntax.Word); ok && node.Op == syntax.Assgn {
				j.assignment(name.Lit(), []string{someNumber}, false)
				j.set(name.Lit(), []string{someNumber})
			}
		case *syntax.ParamExp:
			if node.Slice != nil { // syntax.Walk leaves out the bounds.
				for _, bound := range []syntax.ArithmExpr{node.Slice.Offset, node.Slice.Length} {
					if bound != nil {
						j.expression(bound)
					}
				}
			}
		}
		return true
	})
}

// numbers notes an operand of arithmetic whose value is not known: the shell evaluates it in turn.
func (j *judge) numbers(values []string) {
	for _, value := range values {
		if !known(value) || syntax.ValidName(value) && !known(strings.Join(j.values(value), "")) {
			j.note(unresolved, "")
		}
	}
}

// subscripts looks for a command in an array subscript, which bash runs even from quoted text
// once that is taken for a number or a variable's name.
func (j *judge) subscripts(values []string) {
	for _, value := range values {
		_, subscript, _ := strings.Cut(value, "[")
		if strings.Contains(subscript, "$(") || strings.Contains(subscript, "`") {
			j.note(opaque, "a command in a subscript")
		}
	}
}
