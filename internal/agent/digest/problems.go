package digest

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// entry is a problem in the list, with all the others that have its message.
type entry struct {
	Problem
	gist    string // the first line of the message, without the test's name
	details []string
	twins   []Problem
	frames  []string // further places in the project that its report names
}

// These bound the list.
const (
	maxFrames      = 5   // for one entry
	maxRemarkBytes = 100 // A longer note of a compiler's is seldom worth its size.
	maxWarnings    = 8   // entries, beside errors
	fewTwins       = 3   // are named before any entry gets its details
)

// group returns the entries, worst first, and the entry of each problem.
func group(problems []Problem, dir string) (entries, ofProblems []*entry) {
	type key struct {
		severity record.Severity
		message  string
	}
	byKey := map[key]*entry{}
	for _, p := range problems {
		message := relative(strings.TrimPrefix(p.Message, p.Test+": "), dir)
		e := byKey[key{p.Severity, message}]
		if e == nil {
			e = &entry{Problem: p}
			e.gist, e.details = splitMessage(message)
			byKey[key{p.Severity, message}] = e
			entries = append(entries, e)
		} else {
			e.twins = append(e.twins, p)
		}
		ofProblems = append(ofProblems, e)
	}
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(a.Severity, b.Severity) })
	return entries, ofProblems
}

// legend is a line of a comparison that has no value in it.
var legend = lazy.Regexp(`^(?:[-+] (?i:expected|received|actual)\b[-+ \d]*|\? [-+^ ]*|Differing items:)$`)

// splitMessage returns a message's first line and the others. The parser repeats in the first what differed, so
// either that or the others go.
func splitMessage(message string) (gist string, details []string) {
	gist, rest, _ := strings.Cut(message, "\n")
	repeatsAll := !strings.Contains(gist, "…") && !strings.Contains(gist, "...")
	repeatedFrom := len(gist)
	for detail := range strings.SplitSeq(rest, "\n") {
		text := strings.Join(strings.Fields(detail), " ")
		if text == "" || isNoise(text) {
			continue
		}
		details = append(details, detail)
		value := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(detail), "- "), "+ ")
		repeatsAll = repeatsAll && (legend().MatchString(text) || strings.Contains(gist, value))
		const telling = 60 // The parser cuts a longer value.
		if at := strings.LastIndex(gist, " ("+start(strings.TrimSuffix(text, ","), telling)); at > 0 {
			repeatedFrom = min(repeatedFrom, at)
		}
	}
	if repeatsAll {
		return gist, nil
	}
	return gist[:repeatedFrom], details
}

// isNoise reports whether a line of a message is mere advice or a library's frame. A ruler may be a part of a value.
func isNoise(text string) bool {
	k := kindByRules(text, calm)
	return k == library || k == filler && strings.ContainsFunc(text, unicode.IsLetter)
}

func place(p Problem) string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

func (e *entry) addFrame(frame string) {
	isAt := func(p Problem) bool {
		return strings.HasSuffix("/"+place(p), "/"+frame) || strings.HasSuffix(frame, "/"+place(p))
	}
	isNamed := slices.Contains(e.frames, frame) || isAt(e.Problem) || slices.ContainsFunc(e.twins, isAt)
	if !isNamed && len(e.frames) < maxFrames {
		e.frames = append(e.frames, frame)
	}
}

// addRemark keeps a compiler's first note on a message of one line.
func (e *entry) addRemark(text string) {
	if text = strings.TrimSpace(text); len(e.details) == 0 && len(text) <= maxRemarkBytes {
		e.details = []string{text}
	}
}

// write adds the entry to a list, with the names of some of its twins.
func (e *entry) write(list *strings.Builder, hasDetails bool, twins int) {
	list.WriteString(place(e.Problem) + ": ")
	if !e.isError() {
		list.WriteString(severityName(e.Severity) + ": ")
	}
	if e.Test != "" {
		list.WriteString(cut(e.Test, reportLineBytes) + ": ")
	}
	list.WriteString(cut(e.gist, reportLineBytes))
	if e.Code != "" && !strings.Contains(e.gist, e.Code) {
		list.WriteString(" [" + e.Code + "]")
	}
	if hasDetails {
		for _, detail := range e.details {
			list.WriteString("\n  " + cut(detail, reportLineBytes))
		}
		if len(e.frames) > 0 {
			list.WriteString("\n  see " + strings.Join(e.frames, ", "))
		}
	}
	e.writeTwins(list, e.twins[:min(len(e.twins), twins)])
	list.WriteString("\n")
}

func (e *entry) writeTwins(list *strings.Builder, named []Problem) {
	separator := "\n  the same: "
	last := place(e.Problem)
	for _, twin := range named {
		name := place(twin)
		switch {
		case twin.Test != "" && name == last:
			name = twin.Test
		case twin.Test != "":
			name += " " + twin.Test
		case name == last:
			name += fmt.Sprint(":", twin.Column)
		}
		list.WriteString(separator + cut(name, reportLineBytes))
		separator, last = ", ", place(twin)
	}
	if more := len(e.twins) - len(named); more > 0 {
		fmt.Fprintf(list, " (and %d more)", more)
	}
}

func severityName(severity record.Severity) string {
	if severity == record.Warning {
		return "warning"
	}
	return "note"
}

// extent is how much of the entries a list has.
type extent struct {
	count  int // of entries
	inFull int // of those, with their details
	twins  int // for each entry
}

// listProblems names as many problems as fit, then gives them their details, and then names their twins.
func listProblems(entries []*entry, maxBytes int) string {
	errors := sort.Search(len(entries), func(i int) bool { return !entries[i].isError() })
	most := extent{count: len(entries), inFull: len(entries)}
	if errors > 0 {
		most = extent{count: min(len(entries), errors+maxWarnings), inFull: errors}
	}
	for _, e := range entries {
		most.twins = max(most.twins, len(e.twins))
	}
	x := extent{twins: fewTwins}
	grow := func(part *int, limit, maxBytes int) {
		*part = largest(limit, func(n int) bool {
			*part = n
			return len(writeList(entries, x)) <= maxBytes
		})
	}
	// The first few are worth more in full than the last of hundreds is at all.
	const firstFew = 3
	x.count = min(firstFew, most.count)
	grow(&x.inFull, min(firstFew, most.inFull), maxBytes/2)
	grow(&x.count, most.count, maxBytes)
	grow(&x.inFull, most.inFull, maxBytes)
	grow(&x.twins, most.twins, maxBytes)
	return start(writeList(entries, x), maxBytes)
}

func writeList(entries []*entry, x extent) string {
	var list strings.Builder
	for i, e := range entries[:x.count] {
		twins := x.twins
		if entries[0].isError() && !e.isError() {
			twins = 0
		}
		e.write(&list, i < x.inFull, twins)
	}
	errors, warnings := 0, 0
	for _, e := range entries[x.count:] {
		if e.isError() {
			errors += 1 + len(e.twins)
		} else {
			warnings += 1 + len(e.twins)
		}
	}
	if more := join(counted(errors, "more error"), counted(warnings, "more warning")); more != "" {
		list.WriteString("[" + more + "]\n")
	}
	if list.Len() > 0 {
		list.WriteString("\n")
	}
	return list.String()
}
