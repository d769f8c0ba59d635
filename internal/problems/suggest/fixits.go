package suggest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file reads the fix-its of gcc and clang:
//
//	a.c:3:10: error: 'cuont' undeclared; did you mean 'count'?
//	    3 |   return cuont;
//	      |          ^~~~~
//	      |          count

var (
	compilerHeader = lazy.Regexp(`^(.+?):(\d+):\d+: ([^:：]+)[:：] *(.*)$`)
	compilerRow    = lazy.Regexp(`^ *(\d*|\+\+\+) \|(?:[ +](.*))?$`)
	compilerMarks  = lazy.Regexp(`^[ ~]*\^[ ~^]*$`)
	labelPointers  = lazy.Regexp(`^[ |]*\|$`)
	removalMarks   = lazy.Regexp(`^ *-+$`)
	assignment     = lazy.Regexp(`^\s*(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=[^=])`)
	namedHeader    = lazy.Regexp(`(?:#include |include .|the header )(<[\w./]+>)`)
)

// remark is a compiler's message, or one of its notes, with the rows under it.
type remark struct {
	path, message string
	rows          []row
}

// row is a line under a remark, without its gutter.
type row struct {
	number  int // of the line that it quotes, or 0
	isAdded bool
	text    string
}

func fixIts(report Report) (edits []record.Edit) {
	for i, r := range remarksOf(report.Lines) {
		if i == 0 {
			r.path = ""
		}
		found := r.edits(report)
		if header := namedHeader().FindStringSubmatch(r.message); header != nil && found == nil {
			found = addInclude(report.Open(""), header[1]) // Only the first error that needs it has the fix-it.
		}
		edits = append(edits, found...)
	}
	return edits
}

// noteWords are what gcc calls a note, in the languages that it speaks.
const noteWords = "note|Anmerkung|nota|anm|huom|замечание|зауваження|備考|附注|附註"

// remarksOf returns the first message and its notes.
func remarksOf(lines []string) (remarks []remark) {
	for i, line := range lines {
		header := compilerHeader().FindStringSubmatch(line)
		isNote := header != nil && slices.Contains(strings.Split(noteWords, "|"), strings.TrimSpace(header[3]))
		switch {
		case header != nil && (i == 0 || isNote) && !compilerRow().MatchString(line):
			remarks = append(remarks, remark{path: header[1], message: header[4]})
			remarks[len(remarks)-1].rows = rowsUnder(lines[i+1:], number(header[2]))
		case i == 0 || header != nil && !compilerRow().MatchString(line):
			return remarks
		}
	}
	return remarks
}

func rowsUnder(lines []string, quoted int) (rows []row) {
	for _, line := range lines {
		m := compilerRow().FindStringSubmatch(line)
		if m == nil {
			break
		}
		rows = append(rows, row{number: number(m[1]), isAdded: m[1] == "+++", text: m[2]})
	}
	if rows != nil || len(lines) < 3 || !compilerMarks().MatchString(lines[1]) {
		return rows
	}
	// clang had no gutter before version 17.
	rows = []row{{number: quoted, text: lines[0]}, {text: lines[1]}}
	if fix := lines[2]; indentation(fix) > 0 || !strings.Contains(fix, " ") {
		rows = append(rows, row{text: fix})
	}
	return rows
}

// edits returns the one edit that a remark's rows show, or none if any part of it cannot be read.
func (r remark) edits(report Report) []record.Edit {
	var changes []record.Change
	for i, quoted := range r.rows {
		if quoted.number == 0 {
			continue
		}
		added := addedBefore(r.rows[:i])
		underline, fixes := fixesUnder(r.rows[i+1:])
		if added == nil && len(fixes) == 0 {
			continue
		}
		q, isCurrent := quoteOf(report.Open(r.path), quoted.number, quoted.text)
		if !isCurrent {
			return nil
		}
		changes = append(changes, q.source.ReplaceLines(q.number, 0, added)...)
		if len(fixes) > 0 {
			found := r.changes(q, underline, fixes)
			if found == nil {
				return nil
			}
			changes = append(changes, found...)
		}
	}
	return editOf(sentence(r.message), changes...)
}

func addedBefore(rows []row) (lines []string) {
	for _, r := range slices.Backward(rows) {
		if !r.isAdded {
			break
		}
		lines = slices.Insert(lines, 0, r.text)
	}
	return lines
}

// fixesUnder passes over the labels under a quote. Each has a bar that leads down to it.
func fixesUnder(rows []row) (underline string, fixes []string) {
	for _, r := range rows {
		if r.number != 0 || r.isAdded {
			break
		}
		fixes = append(fixes, r.text)
	}
	if len(fixes) > 0 && strings.Trim(fixes[0], " ~^") == "" {
		underline = fixes[0]
		fixes = fixes[1:]
	}
	if len(fixes) == 0 || !labelPointers().MatchString(fixes[0]) {
		return underline, fixes
	}
	firstLabel := indentation(fixes[0]) // It is the last to be written.
	for len(fixes) > 0 && strings.HasPrefix(fixes[0][min(firstLabel, len(fixes[0])):], "|") {
		fixes = fixes[1:]
	}
	return underline, fixes[min(1, len(fixes)):]
}

// A fixIt is one kind of text under a quote. Nothing in the rows says whether it is inserted or takes the place of
// something, so a text of any other kind is left alone.
type fixIt struct {
	text func() *regexp.Regexp
	// replaces is what it takes the place of, at its column. With none it is inserted, and suffix after it.
	replaces func() *regexp.Regexp
	suffix   string
	// isNamed says that the message has to name it.
	isNamed bool
}

const (
	conversion    = `^%[-+ #\d.*hlLjzt]*[a-zA-Z]`
	qualifiedName = `^(?:::)?~?\w+(?:::\w+)*`
)

// fixItKinds are tried in order.
var fixItKinds = []fixIt{
	{text: lazy.Regexp(`^;$`), replaces: lazy.Regexp(`^[:,]`)},
	{text: lazy.Regexp(`^(?:[;,:()\]}&*]+|\.c_str\(\))$`)},
	{text: lazy.Regexp(`^->$`), replaces: lazy.Regexp(`^\.`)},
	{text: lazy.Regexp(`^\.$`), replaces: lazy.Regexp(`^->`)},
	{text: lazy.Regexp(`^==$`), replaces: lazy.Regexp(`^=`)},
	{text: lazy.Regexp(conversion + `$`), replaces: lazy.Regexp(conversion)},
	{text: lazy.Regexp(`^(?:struct|union|enum|class|typename|template)$`), suffix: " ", isNamed: true},
	{text: lazy.Regexp(qualifiedName + `(?:\(\))?$`), replaces: lazy.Regexp(qualifiedName), isNamed: true},
}

// changes reads the rows of fix-its under one quote.
func (r remark) changes(q quote, underline string, fixes []string) []record.Change {
	first := fixes[0]
	cell := indentation(first)
	if removalMarks().MatchString(first) { // gcc marks what it replaces, unless that is just what it has underlined.
		if len(fixes) > 2 || len(fixes) == 2 && indentation(fixes[1]) != cell {
			return nil
		}
		start, end := q.before(cell), q.after(len(first))
		if start >= end {
			return nil
		}
		return []record.Change{q.source.replace(q.number, start, end, strings.TrimSpace(strings.Join(fixes[1:], "")))}
	}
	if len(fixes) > 1 {
		return nil
	}
	var changes []record.Change
	for text := range strings.FieldsSeq(first) {
		cell += strings.Index(first[cell:], text)
		change, isKnown := r.change(q, underline, cell, text)
		if !isKnown {
			return nil
		}
		changes = append(changes, change)
		cell += len(text)
	}
	return changes
}

func (r remark) change(q quote, underline string, cell int, text string) (record.Change, bool) {
	at := q.at(cell)
	for _, kind := range fixItKinds {
		if !kind.text().MatchString(text) || kind.isNamed && !strings.Contains(r.message, text) {
			continue
		}
		if kind.replaces == nil {
			if kind.isNamed && strings.Contains(r.message, "did you mean") {
				continue // It is the keyword that was misspelt.
			}
			isDoubled := text == ";" && strings.HasSuffix(q.line[:at], text) // An earlier error has misled the compiler.
			return q.source.replace(q.number, at, at, text+kind.suffix), !isDoubled
		}
		old := kind.replaces().FindString(q.line[at:])
		if kind.isNamed { // Only a part of a qualified name may be meant.
			old = q.line[at:max(at, min(at+len(old), q.after(runAt(underline, cell, "^~").end)))]
		}
		isWhole := !endsWord(old) || !startsWord(q.line[at+len(old):]) || !kind.isNamed
		isSetAsCall := strings.HasSuffix(text, "()") && assignment().MatchString(q.line[at+len(old):])
		if old != "" && isWhole && !isSetAsCall {
			return q.source.replace(q.number, at, at+len(old), text), true
		}
	}
	return record.Change{}, false
}

// sentence makes a title of a tool's advice.
func sentence(advice string) string {
	advice, _, _ = strings.Cut(advice, " [-W")
	if !strings.Contains(advice, " ") { // It is no more than "try".
		return "Apply the compiler's suggestion"
	}
	if advice[0] < 'a' || advice[0] > 'z' {
		return advice
	}
	return strings.ToUpper(advice[:1]) + advice[1:]
}
