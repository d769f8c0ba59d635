// Package policy decides what may be done with a command line that no person typed. It judges
// the parsed line, and is a guard rail, not a sandbox.
package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Typeable reports whether a line shows all that it holds: no control, bidi or zero-width characters.
func Typeable(line string) bool {
	return utf8.ValidString(line) && strings.TrimSpace(line) != "" && !strings.ContainsFunc(line, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point)
	})
}

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^$@^{%])\{[A-Za-z][\w /|-]*\}|<[A-Za-z][\w-]*(?: [\w-]+)*>|\[REDACTED\]`)
})

// HasPlaceholder reports whether a line has a blank, such as {file}, for a person to fill in.
func HasPlaceholder(line string) bool { return placeholder().MatchString(line) }

// ShouldExecute reports whether a suggestion may run without a second look: it is one simple
// command, complete, not of high risk, installs nothing, and was not copied from the output,
// which anybody may have written.
func ShouldExecute(line, output string) bool {
	file, err := parse(line)
	if err != nil || len(file.Stmts) != 1 || HasPlaceholder(line) || HighRisk(line) || copied(line, output) {
		return false
	}
	statement := file.Stmts[0]
	if _, simple := statement.Cmd.(*syntax.CallExpr); !simple || statement.Background || statement.Negated {
		return false
	}
	found := calls(file)
	return len(found) == 1 && !slices.ContainsFunc(unwrap(found[0]), installs)
}

// HighRisk reports whether a line escalates, deletes or discards work, or cannot be analysed.
func HighRisk(line string) bool {
	file, err := parse(line)
	if err != nil {
		return true
	}
	return slices.ContainsFunc(calls(file), func(words []string) bool { return slices.ContainsFunc(unwrap(words), dangerous) })
}

func copied(line, output string) bool {
	return strings.Contains(strings.Join(strings.Fields(output), " "), strings.Join(strings.Fields(line), " "))
}

func parse(line string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(line), "")
}

// unknown stands for a word whose value only the shell can tell.
const unknown = "\x00"

// calls lists the words of every simple command, those in substitutions included.
func calls(file *syntax.File) (all [][]string) {
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			words := make([]string, len(call.Args))
			for i, word := range call.Args {
				words[i] = literal(word.Parts)
			}
			all = append(all, words)
		}
		return true
	})
	return all
}

func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			if text.WriteString(part.Value); part.Dollar {
				text.WriteString(unknown)
			}
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}

var wrappers = []string{
	"env", "command", "builtin", "exec", "nohup", "nice", "ionice", "time", "timeout", "xargs", "find", "watch", "stdbuf", "setsid", "busybox",
}

// unwrap returns a command and, for a wrapper, each tail of it: any may be the command that runs.
func unwrap(words []string) [][]string {
	commands := [][]string{words}
	if slices.Contains(wrappers, path.Base(words[0])) {
		for i := 1; i < len(words); i++ {
			commands = append(commands, words[i:])
		}
	}
	return commands
}
