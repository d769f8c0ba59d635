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
	download = "\x01"       // unknown, and from the network
	pipeName = "/dev/fd/63" // what a process substitution expands to
)

// known reports whether a word has no part that only the shell can tell.
func known(word string) bool { return !strings.ContainsAny(word, unknown+download) }

func startsKnown(word string) bool { return word == "" || known(word[:1]) }

// quoting says which backslashes in a piece of text are escapes.
type quoting int

const (
	bare quoting = iota
	inQuotes
	verbatim
)

// isComputed reports whether a word depends on more than its text and the usual directories.
func isComputed(parts []syntax.WordPart) bool {
	return slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return isComputed(part.Parts)
		case *syntax.ParamExp:
			return part.Param == nil || !oneOf(part.Param.Value, "HOME PWD")
		}
		return true
	})
}

// words expands a list of words. One that may have several values gives them all, side by side.
func (j *judge) words(list []*syntax.Word) (all []string) {
	for _, word := range list {
		all = append(all, fields(word, j.expand(word))...)
	}
	return all
}

// fields splits values where the word has a variable or a substitution outside quotes.
func fields(word *syntax.Word, values []string) []string {
	for _, part := range word.Parts {
		switch part.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
			return strings.Fields(strings.Join(values, " "))
		}
	}
	return values
}

// variants expands a command's words, once for each value that its variables may have. If there
// are too many combinations, each value still has its turn.
func (j *judge) variants(list []*syntax.Word) [][]string {
	values := make([][]string, len(list))
	choices := make([]int, len(list))
	product := 1
	longest := 1
	for i, word := range list {
		values[i] = j.expand(word)
		choices[i] = 1
		if countBraces(word) == 0 { // The values of braces are all given at once, and are no choice.
			choices[i] = max(1, len(values[i]))
		}
		product = min(product*choices[i], maxValues+1)
		longest = max(longest, choices[i])
	}
	exhaustive := product <= maxValues
	if !exhaustive {
		product = longest
	}
	variants := make([][]string, product)
	for n := range variants {
		pick := n
		for i, word := range list {
			chosen := values[i]
			if choices[i] > 1 {
				chosen = chosen[pick%choices[i]:][:1]
				if exhaustive {
					pick /= choices[i]
				}
			}
			variants[n] = append(variants[n], fields(word, chosen)...)
		}
	}
	return variants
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
			values[i] = j.expandTilde(value)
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

// expandTilde expands a leading ~, and zsh's =program.
func (j *judge) expandTilde(word string) string {
	if j.shell.zshExpansions && len(word) > 1 && word[0] == '=' && word[1] != '=' {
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

// parts lists the values of a word's parts, joined in every combination.
func (j *judge) parts(parts []syntax.WordPart, quoted quoting) []string {
	if !j.enter() {
		return []string{unknown}
	}
	defer j.leave()
	pieces := make([][]string, len(parts))
	count := 1
	for i, part := range parts {
		pieces[i] = j.part(part, quoted)
		if count*len(pieces[i]) > maxCombinations {
			j.note(opaque, "a word with too many values")
			pieces[i] = []string{unknown}
		}
		count *= len(pieces[i])
	}
	values := make([]string, max(1, count))
	for n := range count {
		var value strings.Builder
		stride := count
		for _, choices := range pieces {
			stride /= len(choices)
			piece := choices[n/stride%len(choices)]
			j.steps += 1 + len(piece)/copiedBytesPerStep
			if value.Len() > maxScript || j.steps > maxSteps {
				j.note(opaque, "too complex")
				return []string{unknown}
			}
			value.WriteString(piece)
		}
		values[n] = value.String()
	}
	return values
}

// part lists the values that one part of a word may have, and judges the commands inside it.
func (j *judge) part(part syntax.WordPart, quoted quoting) []string {
	switch part := part.(type) {
	case *syntax.Lit:
		if j.shell.zshExpansions && quoted == bare && qualifierRuns(part.Value) {
			j.note(opaque, "a glob qualifier")
		}
		return []string{unescape(part.Value, quoted)}
	case *syntax.SglQuoted:
		if part.Dollar {
			if strings.Contains(part.Value, `\'`) {
				j.noteBashOnly("$'")
			}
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
		return j.output(part.Stmts)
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
		return []string{someNumber}
	case *syntax.ExtGlob:
		if j.shell.zshExpansions || strings.ContainsAny(part.Pattern.Value, "$`<>") {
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
		return []string{"?"} // It stands for any letter between the two.
	}
	if b.Sequence {
		values = append(values, someNumber) // It stands for those between the two.
	}
	return values
}

// substitution judges the commands of a substitution, and reports whether it holds a download.
func (j *judge) substitution(statements []*syntax.Stmt) bool {
	fetches := j.fetches
	j.withoutAllow(func() {
		j.inSubshell(func() { j.statements(statements) })
	})
	return j.fetches > fetches
}

// output lists what a substitution may give: something unknown, or a path that it names.
func (j *judge) output(statements []*syntax.Stmt) []string {
	if len(statements) != 1 {
		return []string{unknown}
	}
	printed := j.printed(statements[0])
	isOrdinary := func(word string) bool { return j.kindOf(word)&^anyPath == 0 }
	paths := slices.DeleteFunc(append(strings.Fields(printed.text), printed.names...), isOrdinary)
	return union(j.predictable(statements[0]), paths, maxDirs)
}

func unescape(text string, quoted quoting) string {
	if quoted == verbatim || !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (quoted == bare || strings.IndexByte("$`\"\\\n", text[i+1]) >= 0) {
			i++
			if text[i] == '\n' {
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
	text = strings.ReplaceAll(text, `\e`, `\x1b`)
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			return out.String() + unknown
		}
		out.WriteRune(r)
		text = rest
	}
	return out.String()
}
