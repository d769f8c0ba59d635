package cmdline

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Word is one word of a call.
type Word struct {
	Span
	Raw     string // as typed
	Text    string // without its quotes
	Literal bool   // Text is its whole value: it holds no variable or substitution.
	AtHome  bool   // Text starts with a ~ that stands for the home directory.
	Glob    bool   // It holds an unquoted wildcard.

	// value is Text with ~, $HOME and $PWD expanded. Any other expansion stays as it was typed.
	value string
}

func (w *walker) word(node *syntax.Word) Word {
	word := Word{Span: spanOf(node), Literal: true}
	word.Raw = w.line.Raw(word.Span)
	w.addParts(&word, node.Parts, false)
	if word.Raw == "~" || strings.HasPrefix(word.Raw, "~/") {
		word.AtHome = true
		word.value = w.line.home + word.value[1:]
	}
	return word
}

// addParts takes each part's text from the line, since the parser has seen a masked copy.
func (w *walker) addParts(word *Word, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		raw := w.line.Raw(spanOf(part))
		switch part := part.(type) {
		case *syntax.Lit:
			if !quoted && strings.ContainsAny(raw, "*?[") {
				word.Glob = true
			}
			if !quoted && strings.Contains(raw, "{") && strings.Contains(raw, ",") {
				word.Literal = false // It may be a brace expansion.
			}
			word.addText(w.line.unescape(raw, quoted))
		case *syntax.SglQuoted:
			if part.Dollar {
				word.Literal = false
				raw = raw[1:]
			}
			word.addText(raw[1 : len(raw)-1])
		case *syntax.DblQuoted:
			w.addParts(word, part.Parts, true)
		default:
			w.addExpansion(word, raw)
		}
	}
}

func (w *Word) addText(text string) {
	w.Text += text
	w.value += text
}

func (w *walker) addExpansion(word *Word, raw string) {
	switch raw {
	case "$PWD", "${PWD}":
		word.value += w.dir
	case "$HOME", "${HOME}":
		word.value += w.line.home
		if word.Text == "" {
			word.Text = "~"
			word.AtHome = true
			return
		}
	default:
		word.value += raw
	}
	word.Text += raw
	word.Literal = false
}

func (l *Line) unescape(raw string, quoted bool) string {
	if l.shell.LiteralBackslash || !strings.Contains(raw, `\`) {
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

// withoutPrefix returns the rest of a word that starts with an unquoted prefix, or else the word as it is.
func (w Word) withoutPrefix(prefix string) (rest Word, found bool) {
	if prefix == "" || w.Raw == prefix || !strings.HasPrefix(w.Raw, prefix) {
		return w, false
	}
	w.Start += len(prefix)
	w.Raw = w.Raw[len(prefix):]
	w.Text = w.Text[len(prefix):]
	w.value = w.value[len(prefix):]
	return w, true
}

// Cut splits a word such as --name=value at its first =, if no quote comes before that.
func (w Word) Cut() (name, value Word, found bool) {
	at := strings.IndexByte(w.Raw, '=')
	if at < 0 || !strings.HasPrefix(w.Text, w.Raw[:at+1]) {
		return w, Word{}, false
	}
	name = Word{
		Span:    Span{Start: w.Start, End: w.Start + at},
		Raw:     w.Raw[:at],
		Text:    w.Raw[:at],
		Literal: true,
	}
	value = Word{
		Span:    Span{Start: name.End + 1, End: w.End},
		Raw:     w.Raw[at+1:],
		Text:    w.Text[at+1:],
		Literal: w.Literal,
		Glob:    w.Glob,
	}
	return name, value, true
}

// Quote spells text as one word for the line's shell.
func (l *Line) Quote(text string) string { return l.shell.Quote(text) }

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
