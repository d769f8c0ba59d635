package quickfix

import (
	"path"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

var (
	// suggestionCue matches the words with which a tool offers another name.
	suggestionCue = lazy.Regexp(`(?i)did you mean|maybe you meant|perhaps you meant|most similar|` +
		`similar [a-z ]+ exists?|similarly named \w+|some candidates are|possible (?:solutions|matches|alternatives)`)
	// usageCue matches the words that start a usage text or a list of choices.
	usageCue = lazy.Regexp(`(?i)usage|choose from|valid (?:arg|opt|val|choice|comm|sub|life)|available|` +
		`possible values|one of|expected|supported|commands:|options:`)
	quotedText = lazy.Regexp("[`'\"‘“]([^`'\"’”]+)[`'\"’”]")
	nameOrFlag = lazy.Regexp(`-{0,2}[\pL\d][\pL\d_:./-]*[\pL\d]`)
)

// suggestionsFor lists the words that the tool itself offers in a slot's place.
func (o output) suggestionsFor(s slot) (names []string) {
	add := func(offer string) {
		if name, ok := suggestedWord(s, offer); ok {
			names = append(names, name)
		}
	}
	for i, line := range o.lines {
		// This test only spares most lines the slower pattern.
		if !containsAny(strings.ToLower(line), "mean", "similar", "candidates", "possible") {
			continue
		}
		cue := suggestionCue().FindStringIndex(line)
		if cue == nil {
			continue
		}
		// The offers stand in quotes, or bare in the rest of the line, or indented below it.
		rest := line[cue[1]:]
		earlier := len(names)
		for _, quoted := range quotedText().FindAllStringSubmatch(rest, -1) {
			add(quoted[1])
		}
		if len(names) == earlier && !containsAny(rest, "this", "these", "command") {
			for offer := range strings.SplitSeq(strings.ReplaceAll(strings.Trim(rest, " :?()"), " or ", ","), ",") {
				add(offer)
			}
		}
		for _, below := range o.lines[i+1:] {
			below = strings.TrimPrefix(below, "npm error")
			if !strings.HasPrefix(below, " ") && !strings.HasPrefix(below, "\t") {
				break
			}
			add(strings.TrimLeft(below, " \t*•"))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name == s.Text })
}

// suggestedWord cuts an offer such as "npm run build # run the script" down to the word for a slot.
func suggestedWord(s slot, offer string) (word string, ok bool) {
	if s.IsRedirect() {
		return "", false
	}
	offer, _, _ = strings.Cut(strings.TrimSpace(offer), "  ")
	offer, _, _ = strings.Cut(offer, " #")
	fields := strings.Fields(offer)
	for _, earlier := range s.Call.Words[:s.Index] {
		if len(fields) > 1 && (fields[0] == earlier.Text || fields[0] == path.Base(earlier.Text)) {
			fields = fields[1:]
		}
	}
	if len(fields) != 1 {
		return "", false
	}
	// The offer for the value in --color=alway may repeat the flag.
	whole := s.Call.Words[s.Index]
	flag := whole.Raw[:s.Start-whole.Start]
	return strings.TrimRight(strings.TrimPrefix(fields[0], flag), "?,.:"), true
}

// maxUsageBytes bounds the search for a usage text, which is often longer than headLines and tailLines.
const maxUsageBytes = 32 << 10

// usageWords returns the words of any usage text or list of choices.
func (o output) usageWords() []string {
	cue := usageCue().FindStringIndex(o.text)
	if cue == nil {
		return nil
	}
	full := o.full[:min(len(o.full), maxUsageBytes)]
	if start := strings.Index(full, o.text[cue[0]:cue[1]]); start >= 0 {
		return nameOrFlag().FindAllString(full[start:], -1)
	}
	return nameOrFlag().FindAllString(o.text[cue[0]:], -1)
}
