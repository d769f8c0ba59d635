package history

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/fuzzy"
	"github.com/termlsp/termlsp/internal/record"
)

// failure is what an error says about its cause. Edits made in an editor leave no trace in the
// history, so that a command came before a success proves little: the error must bear it out.
type failure struct {
	record.Command
	words    []string        // of the line
	text     string          // the error, folded
	names    map[string]bool // the words of the error, but for files that it points into
	inSource bool            // it points at a line of a file, or a test failed
	lacking  bool            // something that the command needs is not there
	refused  bool            // the line itself was not accepted
}

var sourcePlace = lazily(`([\w./\\-]+\.[a-z]\w*)(?::\d+|\(\d+,|", line \d)`)

func newFailure(c record.Command) failure {
	f := failure{Command: c, words: strings.Fields(c.Line), text: fold(errorOf(c)), names: map[string]bool{}}
	says := func(phrases string) bool {
		return slices.ContainsFunc(strings.Split(phrases, "|"), func(phrase string) bool { return strings.Contains(f.text, phrase) })
	}
	for _, word := range strings.FieldsFunc(f.text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`‘’“”:;,()[]<>=", r) }) {
		f.names[nameOf(word)] = true
	}
	for _, place := range sourcePlace().FindAllStringSubmatch(f.text, -1) {
		f.inSource = true
		delete(f.names, nameOf(place[1]))
	}
	f.inSource = f.inSource || says("--- fail|assert|syntax error|syntaxerror|tests failed|test failed")
	f.lacking = *c.ExitCode == 126 || *c.ExitCode == 127 || says("not found|no such|no module|cannot find module|cannot find package|"+
		"could not find|can't find|does not exist|not installed|not set|missing go.sum|no required module|enoent|denied|refused|"+
		"not running|could not connect|cannot connect|already in use|expired|unauthorized|not logged|no rule to make|no makefile|not a git|rejected")
	f.refused = f.lacking || says("usage|unknown|unrecognized|invalid|illegal|is not a|is a directory|not specified|did you mean|did not match|"+
		"missing|required|not permitted|are you root|unable to locate|not empty|unexpected argument")
	return f
}

// nameOf is a word as an error would give it.
func nameOf(word string) string {
	return path.Base(strings.TrimRight(strings.Trim(fold(word), `'"`), "./"))
}

func (f failure) mentions(word string) bool {
	return strings.ContainsFunc(word, unicode.IsLetter) && f.names[nameOf(word)]
}

// asksFor reports whether the error spells out the command, or lacks what the command supplies.
func (f failure) asksFor(words []string) bool {
	if len(words) > 1 && strings.Contains(f.text, fold(strings.Join(words, " "))) {
		return true
	}
	if !f.refused || !provides(words) && (f.inSource || !among(program(words), "rm cp mv")) {
		return false
	}
	return slices.ContainsFunc(bare(words)[1:], func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return len(name) > 2 && name[0] != '-' && !among(name, providingVerbs) && f.mentions(name)
	})
}

// ignores reports whether a command only records work, which mends nothing but git's own complaints.
func (f failure) ignores(words []string) bool {
	words = bare(words)
	return program(f.words) != "git" && program(words) == "git" && len(words) > 1 && among(words[1], "add commit push tag")
}

// correctedBy reports whether a line is the failed one put right, and not just the next job.
func (f failure) correctedBy(words []string) bool {
	before, after := f.words, words
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	atStart := len(before) == len(f.words)
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	switch {
	case slices.ContainsFunc(after, evades):
		return false
	case len(before) == 0 && atStart:
		return f.refused && launches(after) && (!f.inSource || f.lacking)
	case f.inSource:
		return false
	case len(before) == 0:
		advised := slices.ContainsFunc(after, func(word string) bool { return word[0] == '-' && f.mentions(word) })
		return f.refused || advised || strings.Contains(f.text, fold(strings.Join(after, " "))) && len(after) > 1 || f.advisesInFull(after)
	case !f.refused || len(before) > 2 || len(after) > 2:
		return false
	}
	blamed := slices.ContainsFunc(before, f.mentions) || atStart && *f.ExitCode == 127
	if len(after) == 0 {
		return blamed && before[0][0] == '-'
	}
	return blamed && alike(strings.Join(before, " "), strings.Join(after, " "))
}

// advisesInFull recognises the short spelling of advice, as in `-u origin main` for
// `--set-upstream origin main`.
func (f failure) advisesInFull(added []string) bool {
	return len(added) > 2 && added[0][0] == '-' && strings.Contains(f.text, fold(strings.Join(added[1:], " ")))
}

// alike reports whether one word is a slip for the other, or the same name in another place.
func alike(typed, meant string) bool {
	return nameOf(typed) == nameOf(meant) || fuzzy.Distance(typed, meant) <= min(2, float64(max(len(typed), len(meant)))/3)
}
