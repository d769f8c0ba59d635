package history

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/cmdline"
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
	for _, word := range strings.FieldsFunc(f.text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`‘’“”:;,()[]<>=", r) }) {
		f.names[nameOf(word)] = true
	}
	for _, place := range sourcePlace().FindAllStringSubmatch(f.text, -1) {
		f.inSource = true
		delete(f.names, nameOf(place[1]))
	}
	f.inSource = f.inSource || f.says("--- fail|assert|syntax error|syntaxerror|tests failed|test failed")
	f.lacking = *c.ExitCode == 126 || *c.ExitCode == 127 || f.says("not found|no such|no module|cannot find module|cannot find package|"+
		"could not find|can't find|does not exist|not installed|not set|missing go.sum|no required module|enoent|denied|refused|"+
		"not running|could not connect|cannot connect|already in use|expired|unauthorized|not logged|no rule to make|no makefile|not a git|rejected")
	f.refused = f.lacking || f.says("usage|unknown|unrecognized|invalid|illegal|is not a|is a directory|not specified|did you mean|did not match|"+
		"missing|required|not permitted|are you root|unable to locate|not empty|unexpected argument")
	return f
}

// nameOf is a word as an error would give it.
func nameOf(word string) string {
	return path.Base(strings.TrimRight(strings.Trim(fold(word), `'"`), "./"))
}

// says reports whether the error holds one of the phrases, which are split at bars.
func (f failure) says(phrases string) bool {
	return slices.ContainsFunc(strings.Split(phrases, "|"), func(phrase string) bool { return strings.Contains(f.text, phrase) })
}

func (f failure) spells(words []string) bool {
	return strings.Contains(f.text, fold(strings.Join(words, " ")))
}

func (f failure) mentions(word string) bool {
	return strings.ContainsFunc(word, unicode.IsLetter) && f.names[nameOf(word)]
}

// asksFor reports whether the error spells out the command, or lacks what the command supplies.
func (f failure) asksFor(words []string) bool {
	if len(words) > 1 && f.spells(words) {
		return true
	}
	if !f.refused || !provides(words) && (f.inSource || !cmdline.OneOf(program(words), "rm cp mv")) {
		return false
	}
	return slices.ContainsFunc(bare(words)[1:], func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return len(name) > 2 && name[0] != '-' && !cmdline.OneOf(name, providingVerbs) && f.mentions(name)
	})
}

// ignores reports whether a command only records work, which mends nothing but git's own complaints.
func (f failure) ignores(words []string) bool {
	words = bare(words)
	return program(f.words) != "git" && program(words) == "git" && len(words) > 1 && cmdline.OneOf(words[1], "add commit push tag")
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
		return f.wants(after)
	case !f.refused || len(before) > 2 || len(after) > 2:
		return false
	}
	blamed := slices.ContainsFunc(before, f.mentions) || atStart && *f.ExitCode == 127
	if len(after) == 0 {
		return blamed && before[0][0] == '-'
	}
	typed, meant := strings.Join(before, " "), strings.Join(after, " ")
	if !atStart && (program(words) == "rm" || withoutDigits(typed) == withoutDigits(meant)) {
		return false // more likely the next file than the same one
	}
	return blamed && alike(typed, meant)
}

// wants reports whether the error calls for the words that were added to the line.
func (f failure) wants(added []string) bool {
	if !strings.HasPrefix(added[0], "-") { // `make clean` is no correction of `make`
		return f.says("usage:|missing operand|file operand|requires an argument") || len(added) > 1 && f.spells(added)
	}
	// Advice may have the long form of the flag: `--set-upstream origin main` for `-u origin main`.
	return f.mentions(added[0]) || len(added) > 2 && f.spells(added[1:]) || f.refused && !f.lacking
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// alike reports whether one word is a slip for the other, or the same name in another place.
func alike(typed, meant string) bool {
	return nameOf(typed) == nameOf(meant) || fuzzy.Distance(typed, meant) <= min(2, float64(max(len(typed), len(meant)))/3)
}
