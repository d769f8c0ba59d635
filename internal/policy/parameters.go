package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (j *judge) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Flags != nil || p.NestedParam != nil || p.GlobSubst != 0 || p.Excl && p.Index == nil ||
		p.Exp != nil && p.Exp.Op == syntax.OtherParamOps && (p.Exp.Word == nil || !oneOf(p.Exp.Word.Lit(), "Q U u L")) {
		j.note(opaque, "an indirect expansion")
		j.expression(p)
		return []string{unknown}
	}
	name := p.Param.Value
	values := j.variable(name)
	onlyTests := p.Length || p.IsSet || p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull)
	_, ours := j.vars[name]
	inherited := !ours || name == strings.ToUpper(name) && slices.Contains(values, unknown)
	if inherited && !onlyTests && secretName(name) {
		j.note(secret, "$"+name)
	}
	if p.Exp == nil && p.Index == nil && p.Slice == nil && p.Repl == nil && len(p.Modifiers) == 0 && !p.Length {
		return values
	}
	if p.Exp == nil || p.Index != nil {
		if j.expression(p); p.Length {
			return []string{"0"}
		}
		return union([]string{unknown}, values, maxValues)
	}
	operand := j.expand(p.Exp.Word)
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
	case "?", "$", "!", "#", "RANDOM", "UID":
		return []string{"0"}
	}
	if dir := tables().directories[name]; dir != "" {
		return []string{j.tilde(dir)}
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
			if j.subscripts(values); numeric {
				j.numbers(values)
			}
			return false
		case *syntax.BinaryTest:
			numeric = numeric || node.Op >= syntax.TsEql && node.Op <= syntax.TsGtr
		case *syntax.BinaryArithm:
			if name, ok := node.X.(*syntax.Word); ok && node.Op == syntax.Assgn {
				j.assignment(name.Lit(), []string{"0"}, false)
				j.set(name.Lit(), []string{"0"})
			}
		case *syntax.ParamExp:
			if node.Slice != nil { // Walk leaves these out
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
		if _, inside, found := strings.Cut(value, "["); found && (strings.Contains(inside, "$(") || strings.Contains(inside, "`")) {
			j.note(opaque, "a command in a subscript")
		}
	}
}
