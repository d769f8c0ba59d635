package quickfix

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

// output is what a command printed, cut down to the part in which it says what went wrong.
type output struct {
	lines []string // the first and the last lines
	text  string   // lines, joined
	lower string   // text, in lower case
	full  string   // all that was printed
}

// These limits bound the work on a long output. A wrong word is reported at the start, before any
// usage text, and most other errors at the end.
const (
	headLines    = 30
	tailLines    = 50
	maxLineBytes = 500
)

func newOutput(full string) output {
	lines := strings.Split(full, "\n")
	if len(lines) > headLines+tailLines {
		lines = slices.Delete(lines, headLines, len(lines)-tailLines)
	}
	for i, line := range lines {
		lines[i] = strings.ToValidUTF8(line[:min(len(line), maxLineBytes)], "")
	}
	lines = append(lines, spelledOutLabels(lines)...)
	text := strings.Join(lines, "\n")
	return output{lines: lines, text: text, lower: strings.ToLower(text), full: full}
}

// labelledSource matches a source line with a part of it underlined and labelled, as Nushell draws its errors.
var labelledSource = lazy.Regexp(`^ *\d+ [│|] (.*)\n *[·:] ( *)([─^]*[┬|][─^]*)\n *[·:] +(?:╰──|\x60--) (.*)`)

// spelledOutLabels returns a line of the usual form, "word: complaint", for each word that is only underlined.
func spelledOutLabels(lines []string) (spelled []string) {
	for i := 2; i < len(lines); i++ {
		if !containsAny(lines[i], "╰── ", "`-- ") {
			continue
		}
		groups := labelledSource().FindStringSubmatch(strings.Join(lines[i-2:i+1], "\n"))
		if groups == nil {
			continue
		}
		source, start := []rune(groups[1]), len(groups[2])
		if end := start + utf8.RuneCountInString(groups[3]); end <= len(source) {
			spelled = append(spelled, string(source[start:end])+": "+groups[4])
		}
	}
	return spelled
}

// contains reports whether the output holds one of some phrases, which must be in lower case.
func (o output) contains(phrases ...string) bool { return containsAny(o.lower, phrases...) }

// mentions reports whether the output holds a word, other than as a part of a longer name.
func (o output) mentions(word string) bool {
	_, _, found := cutWord(o.text, word, false)
	return found
}

// hasMessageFrom reports whether a line starts with a program's name, as in "cat: x: No such file".
func (o output) hasMessageFrom(program string) bool {
	return slices.ContainsFunc(o.lines, func(line string) bool { return strings.HasPrefix(line, program+": ") })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// complaints is what the output says about one word. words.toml has the phrases for each.
type complaints struct {
	blamed       bool // Something is wrong with it. Each of the others implies this.
	missing      bool
	noFile       bool // What is missing is a file.
	isDirectory  bool
	notDirectory bool
	forbidden    bool
}

// complaintsAbout gathers the complaints of the lines that name a slot's word.
func (o output) complaintsAbout(s slot) (said complaints) {
	spellings := spellingsOf(s)
	for i, line := range o.lines {
		for _, spelling := range spellings {
			before, after, found := cutWord(line, spelling, s.AtHome)
			if !found {
				continue
			}
			reasonFollows := strings.HasSuffix(after, ":") || strings.Contains(before, "redirecting file")
			if reasonFollows && i+1 < len(o.lines) {
				after += o.lines[i+1]
			}
			said.add(before, after)
		}
	}
	return said
}

// blames reports whether a line of the output names a slot's word and complains of it in any way.
func (o output) blames(s slot) bool { return o.complaintsAbout(s).blamed }

// add records the complaints in the text before and after a word.
func (c *complaints) add(before, after string) {
	phrases := words().Complaints
	message := strings.ToLower(before + " " + after)
	note := func(complaint *bool, phrases []string) {
		if containsAny(message, phrases...) {
			*complaint = true
			c.blamed = true
		}
	}
	note(&c.blamed, phrases.Blame)
	note(&c.missing, phrases.Missing)
	note(&c.isDirectory, phrases.IsDirectory)
	note(&c.notDirectory, phrases.NotDirectory)
	note(&c.forbidden, phrases.Forbidden)

	// Some phrases for a missing file mark the word's place with an ellipsis.
	marked := strings.ToLower(" " + strings.TrimRight(before, " :'\"`‘“") + " …" + after)
	if containsAny(message, phrases.Missing...) && containsAny(marked, phrases.NoFile...) {
		c.noFile = true
	}
}

// spellingsOf lists the forms in which a program may print a slot's word.
func spellingsOf(s slot) []string {
	switch {
	case s.Kind == grammar.Flag && len(s.Text) > len("-xx"):
		return []string{s.Text, strings.TrimLeft(s.Text, "-")}
	case s.AtHome:
		return []string{s.Text[len("~"):]}
	case s.Is(grammar.Subcommand, grammar.Flag):
		return []string{s.Text}
	}
	return []string{s.Text, path.Clean(s.Text), filepath.Join(s.Dir, s.Text)}
}

// cutWord is strings.Cut for a word that is no part of a longer name or path. With asSuffix, it may end one.
func cutWord(line, word string, asSuffix bool) (before, after string, found bool) {
	if word == "" {
		return "", "", false
	}
	for from := 0; ; {
		at := strings.Index(line[from:], word)
		if at < 0 {
			return "", "", false
		}
		at += from
		before = line[:at]
		after = line[at+len(word):]
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, ".")) // A full stop may end the sentence.
		startsName := !isNameRune(previous) && previous != '.'
		if (asSuffix || startsName) && !isNameRune(next) {
			return before, after, true
		}
		from = at + 1
	}
}

func isNameRune(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-/", r))
}
