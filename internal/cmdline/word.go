package cmdline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/shellint"
)

// Word is one word of a call.
type Word struct {
	Span
	Raw     string // as typed
	Text    string // without its quotes
	Literal bool   // Text is its whole value: it holds no variable or substitution
	AtHome  bool   // Text starts with a ~ that stands for the home directory
	Glob    bool   // it holds an unquoted wildcard
}

func (l *Line) word(node *syntax.Word) Word {
	word := Word{Span: spanOf(node), Literal: true}
	word.Raw = l.Raw(word.Span)
	l.read(&word, node.Parts, false)
	word.AtHome = word.AtHome || word.Raw == "~" || strings.HasPrefix(word.Raw, "~/")
	return word
}

// read takes each part's text from the line, since the parser may have seen a masked copy.
func (l *Line) read(word *Word, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		raw := l.Raw(spanOf(part))
		switch part := part.(type) {
		case *syntax.Lit:
			word.Glob = word.Glob || !quoted && strings.ContainsAny(raw, "*?[")
			word.Literal = word.Literal && (quoted || !strings.Contains(raw, "{") || !strings.Contains(raw, ","))
			word.Text += l.unescape(raw, quoted)
		case *syntax.SglQuoted:
			word.Literal = word.Literal && !part.Dollar
			word.Text += raw[1 : len(raw)-1]
		case *syntax.DblQuoted:
			l.read(word, part.Parts, true)
		default:
			if word.Text == "" && (raw == "$HOME" || raw == "${HOME}") {
				word.Text, word.AtHome = "~", true
			} else {
				word.Text, word.Literal = word.Text+raw, false
			}
		}
	}
}

func (l *Line) unescape(raw string, quoted bool) string {
	if l.shell == "pwsh" || !strings.Contains(raw, `\`) {
		return raw
	}
	var text strings.Builder
	for i := 0; i < len(raw); i++ {
		if raw[i] == '\\' && i+1 < len(raw) && (!quoted || strings.IndexByte("\"$`\\", raw[i+1]) >= 0) {
			i++
		}
		text.WriteByte(raw[i])
	}
	return text.String()
}

// Cut splits a word such as --name=value at its first =, if no quote comes before that.
func (w Word) Cut() (name, value Word, found bool) {
	at := strings.IndexByte(w.Raw, '=')
	if at < 0 || !strings.HasPrefix(w.Text, w.Raw[:at+1]) {
		return w, Word{}, false
	}
	name = Word{Span: Span{w.Start, w.Start + at}, Raw: w.Raw[:at], Text: w.Raw[:at], Literal: true}
	value = Word{Span: Span{name.End + 1, w.End}, Raw: w.Raw[at+1:], Text: w.Text[at+1:], Literal: w.Literal, Glob: w.Glob}
	return name, value, true
}

// Quote spells text as one word for the line's shell.
func (l *Line) Quote(text string) string { return shellint.Quote(l.shell, text) }

// Respell spells text to stand in a word's place, keeping its kind of quotes and its ~.
func (l *Line) Respell(word Word, text string) string {
	if rest, found := strings.CutPrefix(text, "~/"); found && word.AtHome {
		return "~/" + l.Quote(rest)
	}
	if len(word.Raw) > 1 && !strings.ContainsAny(text, "'\"$`\\!‘’‚‛“”„") {
		if mark := word.Raw[:1]; (mark == `"` || mark == "'") && strings.HasSuffix(word.Raw, mark) {
			return mark + text + mark
		}
	}
	return l.Quote(text)
}
