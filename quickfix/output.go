package quickfix

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

// evidence is the part of a command's output in which it says what went wrong.
type evidence struct {
	lines []string // the first and the last
	text  string   // the same, joined
	lower string
	whole string
}

const (
	headLines = 30
	tailLines = 50
	maxLine   = 500
)

func newEvidence(output string) evidence {
	lines := strings.Split(output, "\n")
	if len(lines) > headLines+tailLines {
		lines = slices.Delete(lines, headLines, len(lines)-tailLines)
	}
	for i, line := range lines {
		lines[i] = strings.ToValidUTF8(line[:min(len(line), maxLine)], "")
	}
	text := strings.Join(lines, "\n")
	return evidence{lines, text, strings.ToLower(text), output}
}

// says reports whether the output holds one of some phrases, which are in lower case.
func (e evidence) says(phrases ...string) bool { return holdsAny(e.lower, phrases) }

// signedBy reports whether a line starts with a name, as a program's messages start with its own.
func (e evidence) signedBy(name string) bool {
	return slices.ContainsFunc(e.lines, func(line string) bool { return strings.HasPrefix(line, name+": ") })
}

func holdsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// complaint is a set of things that the output says about a word.
type complaint int

const (
	rejected complaint = 1 << iota // in any way
	missing
	noFile // what is missing is a file
	isDirectory
	notDirectory
	forbidden
)

// about gathers the complaints of the lines that name a slot's word.
func (e evidence) about(s slot) (said complaint) {
	spellings := []string{s.Text}
	switch {
	case s.Kind == grammar.Flag && len(s.Text) > len("-xx"):
		spellings = append(spellings, strings.TrimLeft(s.Text, "-"))
	case s.AtHome:
		spellings = []string{s.Text[1:]}
	case s.Kind != grammar.Subcommand && s.Kind != grammar.Flag:
		spellings = append(spellings, path.Clean(s.Text), filepath.Join(s.Dir, s.Text))
	}
	phrases := words().Complaints
	for i, line := range e.lines {
		for _, spelling := range spellings {
			before, after, found := cutWord(line, spelling, s.AtHome)
			if !found {
				continue
			}
			if (strings.HasSuffix(after, ":") || strings.Contains(before, "redirecting file")) && i+1 < len(e.lines) { // the reason follows
				after += e.lines[i+1]
			}
			rest := strings.ToLower(before + " " + after)
			marked := strings.ToLower(" " + strings.TrimRight(before, " :'\"`‘“") + " …" + after)
			if holdsAny(rest, phrases.Missing) && holdsAny(marked, phrases.NoFile) {
				said |= noFile
			}
			for kind, list := range map[complaint][]string{
				rejected: phrases.Rejected, missing: phrases.Missing, isDirectory: phrases.IsDirectory,
				notDirectory: phrases.NotDirectory, forbidden: phrases.Forbidden,
			} {
				if holdsAny(rest, list) {
					said |= kind | rejected
				}
			}
		}
	}
	return said
}

// cutWord finds a word that is no part of a longer name or path; with tail, it may end one.
func cutWord(line, word string, tail bool) (before, after string, found bool) {
	inName := func(r rune) bool {
		return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("_-/", r)
	}
	for from := 0; word != ""; {
		at := strings.Index(line[from:], word)
		if at < 0 {
			break
		}
		before, after, from = line[:from+at], line[from+at+len(word):], from+at+1
		last, _ := utf8.DecodeLastRuneInString(before)
		first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "."))
		if (tail || !inName(last) && last != '.') && !inName(first) {
			return before, after, true
		}
	}
	return "", "", false
}

var (
	suggestionCue = pattern(`(?i)did you mean|maybe you meant|perhaps you meant|most similar|similar [a-z ]+ exists?|similarly named \w+|some candidates are|possible (?:solutions|matches|alternatives)`)
	listCue       = pattern(`(?i)usage|choose from|valid (?:arg|opt|val|choice|comm|sub|life)|available|possible values|one of|expected|supported|commands:|options:`)
	quotedText    = pattern("[`'\"‘“]([^`'\"’”]+)[`'\"’”]")
	token         = pattern(`-{0,2}[\pL\d][\pL\d_:./-]*[\pL\d]`)
)

// pattern compiles on first use, so that starting up costs nothing.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// suggested lists what the tool itself offers in a slot's place: the rest of a line that says "did
// you mean", or the indented lines under it.
func (e evidence) suggested(s slot) (names []string) {
	add := func(offer string) {
		offer, _, _ = strings.Cut(strings.TrimSpace(offer), "  ")
		offer, _, _ = strings.Cut(offer, " #")
		fields := strings.Fields(offer)
		for _, word := range s.Call.Words[:max(0, s.Index)] { // it may repeat the words before
			if len(fields) > 1 && (fields[0] == word.Text || fields[0] == path.Base(word.Text)) {
				fields = fields[1:]
			}
		}
		if len(fields) == 1 && s.Index >= 0 { // for a value, it may repeat the flag
			fields[0] = strings.TrimPrefix(fields[0], s.Call.Words[s.Index].Raw[:s.Start-s.Call.Words[s.Index].Start])
			names = append(names, strings.TrimRight(fields[0], "?,.:"))
		}
	}
	for i, line := range e.lines {
		if !holdsAny(strings.ToLower(line), []string{"mean", "similar", "candidates", "possible"}) {
			continue
		}
		cue := suggestionCue().FindStringIndex(line)
		if cue == nil {
			continue
		}
		rest, count := line[cue[1]:], len(names)
		for _, match := range quotedText().FindAllStringSubmatch(rest, -1) {
			add(match[1])
		}
		if len(names) == count && !holdsAny(rest, []string{"this", "these", "command"}) {
			for offer := range strings.SplitSeq(strings.ReplaceAll(strings.Trim(rest, " :?()"), " or ", ","), ",") {
				add(offer)
			}
		}
		for _, below := range e.lines[i+1:] {
			if below = strings.TrimPrefix(below, "npm error"); !strings.HasPrefix(below, " ") && !strings.HasPrefix(below, "\t") {
				break
			}
			add(strings.TrimLeft(below, " \t*•"))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name == s.Text })
}

const maxUsage = 32 << 10

// listed returns the words of any usage text or list of choices.
func (e evidence) listed() []string {
	text := e.whole[:min(len(e.whole), maxUsage)]
	cue := listCue().FindStringIndex(e.text)
	if cue == nil {
		return nil
	}
	if start := strings.Index(text, e.text[cue[0]:cue[1]]); start >= 0 {
		text = text[start:]
	} else {
		text = e.text[cue[0]:]
	}
	return token().FindAllString(text, -1)
}
