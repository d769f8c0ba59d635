package policy

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A word is its text after expansion, with a mark for each part that only the shell can tell.
const (
	unknown  = "\x00"
	download = "\x01" // unknown, and from the network
	pipeName = "/dev/fd/63"
)

func known(word string) bool { return !strings.ContainsAny(word, unknown+download) }

type quoting int

const (
	bare quoting = iota
	inQuotes
	verbatim
)

// computed reports whether a word depends on more than its text and the usual directories.
func computed(parts []syntax.WordPart) bool {
	return slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return computed(part.Parts)
		case *syntax.ParamExp:
			return part.Param == nil || !oneOf(part.Param.Value, "HOME PWD")
		}
		return true
	})
}

// words expands a command's words. One that may have several values gives them all, side by side.
func (j *judge) words(list []*syntax.Word) []string {
	all := make([]string, 0, len(list))
	for _, word := range list {
		values := j.expand(word)
		if !slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool { _, ok := part.(*syntax.ParamExp); return ok }) {
			all = append(all, values...)
			continue
		}
		for _, value := range values {
			all = append(all, strings.Fields(value)...)
		}
	}
	return all
}

// expand lists the values that a word may have, and judges the commands inside it.
func (j *judge) expand(word *syntax.Word) []string {
	if word == nil || len(word.Parts) == 0 {
		return []string{""}
	}
	split := *word
	if braces := countBraces(word); braces > maxValues {
		j.note(opaque, "too many braces")
	} else if braces > 0 {
		syntax.SplitBraces(&split)
	}
	values := j.parts(split.Parts, bare)
	if first, ok := word.Parts[0].(*syntax.Lit); ok && !strings.HasPrefix(first.Value, `\`) {
		for i, value := range values {
			values[i] = j.tilde(value)
		}
	}
	return values
}

func countBraces(word *syntax.Word) (n int) {
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			n += strings.Count(lit.Value, "{")
		}
	}
	return n
}

func (j *judge) tilde(word string) string {
	if j.shell == "zsh" && len(word) > 1 && word[0] == '=' && word[1] != '=' {
		return "/usr/bin/" + word[1:]
	}
	if !strings.HasPrefix(word, "~") {
		return word
	}
	user, _, _ := strings.Cut(word[1:], "/")
	rest := word[1+len(user):]
	switch {
	case user == "":
		return j.home + rest
	case user == "+":
		return "." + rest
	case user == "root":
		return "/root" + rest
	case strings.ContainsAny(user[:1], "+-0123456789"):
		return unknown + rest
	}
	return "/home/" + user + rest
}

// maxValue bounds the text that variables can build by doubling.
const maxValue = 1 << 18

func (j *judge) parts(parts []syntax.WordPart, quoted quoting) []string {
	if !j.enter() {
		return []string{unknown}
	}
	defer j.leave()
	values := []string{""}
	for _, part := range parts {
		endings := j.part(part, quoted)
		if len(values)*len(endings) > 4*maxValues {
			j.note(opaque, "a word with too many values")
			endings = []string{unknown}
		}
		next := make([]string, 0, len(values)*len(endings))
		for _, value := range values {
			for _, ending := range endings {
				if j.steps += 1 + (len(value)+len(ending))/1024; value != "" && len(value)+len(ending) > maxValue || j.steps > maxSteps {
					j.note(opaque, "too complex")
					return []string{unknown}
				}
				next = append(next, value+ending)
			}
		}
		values = next
	}
	return values
}

func (j *judge) part(part syntax.WordPart, quoted quoting) []string {
	switch part := part.(type) {
	case *syntax.Lit:
		if j.shell == "zsh" && quoted == bare && qualifierRuns(part.Value) {
			j.note(opaque, "a glob qualifier")
		}
		return []string{unescape(part.Value, quoted)}
	case *syntax.SglQuoted:
		if part.Dollar {
			return []string{decodeEscapes(part.Value)}
		}
		return []string{part.Value}
	case *syntax.DblQuoted:
		return j.parts(part.Parts, inQuotes)
	case *syntax.BraceExp:
		return j.braces(part)
	case *syntax.ParamExp:
		return j.parameter(part)
	case *syntax.CmdSubst:
		if j.substitution(part.Stmts) {
			return []string{download}
		}
		return []string{j.predictable(part.Stmts)}
	case *syntax.ProcSubst:
		stdin := j.stdin
		defer func() { j.stdin = stdin }()
		if part.Op == syntax.CmdOut {
			j.stdin = input{given: true, fetched: stdin.fetched || j.fetches > 0}
		}
		if j.substitution(part.Stmts) && part.Op != syntax.CmdOut {
			return []string{pipeName + download}
		}
		return []string{pipeName}
	case *syntax.ArithmExp:
		j.expression(part)
		return []string{"0"}
	case *syntax.ExtGlob:
		if j.shell == "zsh" || strings.ContainsAny(part.Pattern.Value, "$`<>") {
			j.note(opaque, "a pattern that may run commands")
		}
		return []string{"*"}
	}
	j.note(opaque, "unusual syntax")
	return []string{unknown}
}

// qualifierRuns reports whether a zsh pattern has parentheses with more than the qualifiers that only select.
func qualifierRuns(pattern string) bool {
	_, inside, found := strings.Cut(strings.ReplaceAll(pattern, `\(`, ""), "(")
	return found && strings.Trim(inside, "./@N)") != ""
}

func (j *judge) braces(b *syntax.BraceExp) (values []string) {
	for _, element := range b.Elems {
		values = append(values, j.parts(element.Parts, bare)...)
	}
	if b.Sequence && len(values) > 1 && strings.Trim(values[0], "-0123456789") != "" && values[0] != values[1] {
		return []string{"?"} // some letter between the two
	}
	return values
}

// substitution judges the commands of a substitution, and reports whether it holds a download.
func (j *judge) substitution(statements []*syntax.Stmt) bool {
	fetches, allowed := j.fetches, j.allowed
	j.allowed = false
	j.apart(func() { j.statements(statements) })
	j.allowed = allowed
	return j.fetches > fetches
}

// predictable stands in for the output of the few commands that everyday paths are made from.
func (j *judge) predictable(statements []*syntax.Stmt) string {
	if len(statements) != 1 {
		return unknown
	}
	call, ok := statements[0].Cmd.(*syntax.CallExpr)
	if !ok {
		return unknown
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, word.Lit())
	}
	switch line := strings.Join(words, " "); line {
	case "pwd", "git rev-parse --show-toplevel":
		return j.dirs[0]
	case "mktemp", "mktemp -d":
		return "/tmp/tmp.0"
	case "nproc", "date +%s", "date +%F", "id -u", "id -g":
		return "0"
	}
	return unknown
}

func (j *judge) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Flags != nil || p.NestedParam != nil || p.GlobSubst != 0 || p.Excl && p.Index == nil ||
		p.Exp != nil && p.Exp.Op == syntax.OtherParamOps && !oneOf(p.Exp.Word.Lit(), "Q U u L") {
		j.note(opaque, "an indirect expansion")
		j.expression(p)
		return []string{unknown}
	}
	name := p.Param.Value
	values := j.variable(name)
	onlyTests := p.Length || p.IsSet || p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull)
	if _, ours := j.vars[name]; !ours && !onlyTests && secretName(name) {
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
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			j.subscripts(j.expand(node))
			return false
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

// subscripts looks for a command in an array subscript, which bash runs even from quoted text
// once that is taken for a number or a variable's name.
func (j *judge) subscripts(values []string) {
	for _, value := range values {
		if _, inside, found := strings.Cut(value, "["); found && (strings.Contains(inside, "$(") || strings.Contains(inside, "`")) {
			j.note(opaque, "a command in a subscript")
		}
	}
}

func unescape(text string, quoted quoting) string {
	if quoted == verbatim || !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (quoted == bare || strings.IndexByte("$`\"\\\n", text[i+1]) >= 0) {
			if i++; text[i] == '\n' {
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// decodeEscapes reads the inside of $'…'. From an escape that Go does not share, the rest is unknown.
func decodeEscapes(text string) string {
	var out strings.Builder
	for text = strings.ReplaceAll(text, `\e`, `\x1b`); text != ""; {
		r, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			return out.String() + unknown
		}
		out.WriteRune(r)
		text = rest
	}
	return out.String()
}
