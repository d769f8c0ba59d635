package quickfix

import (
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

var promptSign = pattern(`^\s*(?:\(\S+\) )?(?:[\w.-]+@[\w.-]+(?::\S*|\s\S+\s?)|\[[^\]]+\]|bash-[\d.]+|~\S* ?)?(?:[$%❯➜λ]|>>>|>|PS ?\S*>)[ \x{a0}]+`)

// pasted repairs what a page or a word processor does to a command. It returns nil for a line that shows none of it.
func (q *inquiry) pasted() []proposal {
	text := q.line.Text
	if len(q.slots) > 0 && (!q.runnable(q.slots[0]) || strings.HasPrefix(text, "`") && *q.command.ExitCode == notFound) {
		text = promptSign().ReplaceAllString(text, "")
		if inner := strings.Trim(text, "`"); len(inner) == len(text)-2 && !strings.Contains(inner, "`") && text[0] == text[len(text)-1] {
			text = inner
		}
	}
	if !slices.ContainsFunc(q.slots, q.namesOddFile) {
		text = q.about(straightened(text)).withPlainDashes()
	}
	if text == q.line.Text || strings.TrimSpace(text) == "" {
		return nil
	}
	return []proposal{{line: text, cost: 0.2, why: "the text was pasted from a page", support: byGrammar}}
}

func (q *inquiry) namesOddFile(s slot) bool {
	return straightened(s.Raw) != s.Raw && inventory.Exists(q.line.Path(s.Word, s.Dir))
}

// straightened mends the quotes and spaces that stand outside real quotes.
func straightened(text string) string {
	var out []rune
	var closers string // what ends the quotes that are open
	runes := []rune(text)
	letterAt := func(i int) bool { return i >= 0 && i < len(runes) && unicode.IsLetter(runes[i]) }
	for i, r := range runes {
		escaped, apostrophe := i > 0 && runes[i-1] == '\\', r == '’' && letterAt(i-1) && letterAt(i+1)
		switch {
		case escaped || apostrophe:
		case closers != "":
			if strings.ContainsRune(closers, r) {
				r, closers = rune(closers[0]), ""
			}
		case r == '"' || r == '\'':
			closers = string(r)
		case strings.ContainsRune("“”„«", r):
			r, closers = '"', `"“”»`
		case strings.ContainsRune("‘’‚", r):
			r, closers = '\'', `'‘’`
		case unicode.Is(unicode.Zs, r):
			r = ' '
		case unicode.Is(unicode.Cf, r):
			continue
		}
		out = append(out, r)
	}
	if closers != "" {
		return text
	}
	return string(out)
}

const dashes = "‐‑‒–—―−"

// withPlainDashes turns the long dashes that start a word into one hyphen or two.
func (q *inquiry) withPlainDashes() string {
	text := q.line.Text
	for _, s := range slices.Backward(q.slots) {
		rest := strings.TrimLeft(s.Raw, dashes+"-")
		lead := []rune(s.Raw[:len(s.Raw)-len(rest)])
		if s.Index < 0 || !strings.ContainsAny(string(lead), dashes) || s.Kind == grammar.Program {
			continue
		}
		name, _, _ := strings.Cut(rest, "=")
		hyphens := "--"
		switch flags := q.flags(s); {
		case len(lead) > 1 || slices.Contains(flags, "--"+name) || name == "" && lead[0] == '—':
		case slices.Contains(flags, "-"+name) || len(name) <= 3 || !strings.ContainsAny(name, "aeiouy") || strings.ContainsRune("‐‑−", lead[0]):
			hyphens = "-"
		}
		text = (&cmdline.Line{Text: text}).Replace(cmdline.Span{Start: s.Start, End: s.End - len(rest)}, hyphens)
	}
	return text
}
