package suggest

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file reads the word that a message says was meant.

const (
	openingQuote = "['\"`‘]"
	closingQuote = "['\"`’]"
	name         = `[\pL\pN_$@:./!?-]+`
)

var (
	// meant has one group for each way to say it.
	meant = lazy.Regexp(strings.Join([]string{
		// Python, tsc, mypy, pylint, gcc and clang
		`(?:(?i:did you mean)(?::| to write| the \w+ member)?|; maybe(?: one of)?) ` + openingQuote + `"?((?:typeof )?` +
			name + `)"?` + closingQuote,
		// Ruby
		`Did you mean\? +"?(` + name + `)`,
		// Go
		`but (?:does )?have (?:field |method )?([\pL\pN_]+)\)?(?:\n|$)`,
		// rustc, when it is brief
		"help: [^:]*similar name[^:]*: `(" + name + ")`",
	}, "|"))
	quotedName        = lazy.Regexp(openingQuote + `"?(` + name + `)"?` + closingQuote)
	bareName          = lazy.Regexp(`[\pL\pN_$@/-]+[!?]?`)
	namesArgument     = lazy.Regexp(`^ ?=[^=]`)
	interpretersError = lazy.Regexp(`\b(?:Name|Attribute|Import|Type|Syntax|NoMethod|Key|Load|UnboundLocal)Error\b`)
	assertion         = lazy.Regexp(`AssertionError|\b(?:assert|[Ee]xpected:?) `)
	aboutValue        = lazy.Regexp(`has no attribute|key not found|cannot load such file`)
	// notCode is a string or a comment, as most languages write them.
	notCode = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:#|//) .*`)
)

// meantClues spare most messages the pattern.
var meantClues = []string{"id you mean", "; maybe", " have ", "similar name"}

func correctedWord(report Report) []record.Edit {
	if !slices.ContainsFunc(meantClues, func(clue string) bool { return strings.Contains(report.Message, clue) }) {
		return nil
	}
	at := meant().FindStringIndex(report.Message)
	source := report.Open("")
	if _, exists := source.line(report.Place.Line); at == nil || !exists {
		return nil
	}
	complaint := report.Message[:at[0]]
	if report.IsThrown && (!interpretersError().MatchString(complaint) || assertion().MatchString(complaint)) {
		return nil
	}
	right := strings.Join(meant().FindStringSubmatch(report.Message)[1:], "")
	if isAboutAttribute(report) { // Python 3.15 quotes the dot before one, which the line has already.
		right = strings.TrimPrefix(right, ".")
	}
	place := report.Place
	for _, names := range suspects(complaint, place) {
		wrong, correction := likeliest(names, right, place.Text)
		if wrong == "" {
			continue
		}
		start, isClear := chooseUse(report, wrong, correction)
		if !isClear {
			return nil
		}
		return editOf("Change `"+wrong+"` to `"+correction+"` in this file", renaming(report, start, wrong, correction)...)
	}
	return nil
}

func isAboutAttribute(report Report) bool {
	return strings.Contains(report.Message, "has no attribute")
}

var (
	importError = lazy.Regexp(`has no exported member|cannot import name`)
	// These are what stands round a name that is both a property and a variable, as in `{ a, b }`.
	beforeShorthand = lazy.Regexp(`(?:^|[{,])\s*$`)
	afterShorthand  = lazy.Regexp(`^\s*(?:[,}]|$)`)
)

// renaming changes one use of a name, or all in the file if that one is what gives the others their meaning.
func renaming(report Report, start int, wrong, correction string) (changes []record.Change) {
	source := report.Open("")
	place := report.Place
	before, after := place.Text[:start], place.Text[start+len(wrong):]
	isShorthand := report.Tool == "tsc" && strings.Contains(strings.ToLower(report.Message), "propert") &&
		beforeShorthand().MatchString(before) && afterShorthand().MatchString(after)
	switch {
	case importError().MatchString(report.Message) && !strings.HasPrefix(after, " as "):
		for _, use := range source.usesOf(wrong) {
			if !strings.HasSuffix(use.Text[:use.Start], ".") && isCode(use.Text, use.Start) {
				changes = append(changes, source.replace(use.Line, use.Start, use.End, correction))
			}
		}
		return changes
	case isShorthand:
		correction += ": " + wrong
	}
	return []record.Change{source.replace(place.Line, start, start+len(wrong), correction)}
}

func isCode(line string, at int) bool {
	holdsIt := func(span []int) bool { return span[0] <= at && at < span[1] }
	return !slices.ContainsFunc(notCode().FindAllStringIndex(line, -1), holdsIt)
}

// usesOf returns the places at which a file has a name as a word of its own.
func (s *Source) usesOf(name string) (uses []record.Place) {
	for i, line := range s.Lines {
		if !strings.Contains(line, name) {
			continue
		}
		for _, at := range usesOf(name, line) {
			uses = append(uses, record.Place{Line: i + 1, Start: at, End: at + len(name), Text: line})
		}
	}
	return uses
}

// suspects lists the names that may be the wrong one, in groups of falling certainty.
func suspects(complaint string, place record.Place) [][]string {
	var quoted []string
	for _, m := range quotedName().FindAllStringSubmatch(complaint, -1) {
		quoted = append(quoted, m[1])
	}
	marked := strings.Trim(place.Text[place.Start:place.End], `"'`)
	return [][]string{quoted, {marked}, bareName().FindAllString(complaint, -1)}
}

// likeliest returns the name on a line that is most like the right one, and what to put in its place.
func likeliest(names []string, right, line string) (wrong, correction string) {
	best := 0.0
	for _, candidate := range names {
		replacement := right
		if len(usesOf(candidate, line)) == 0 { // The line may leave out a qualifier that the message has.
			candidate = unqualified(candidate)
		}
		if strings.Contains(right, ":") && unqualified(candidate) == candidate && unqualified(right) != candidate {
			replacement = unqualified(right)
		}
		distance := fuzzy.Distance(strings.ToLower(candidate), strings.ToLower(replacement))
		if strings.HasSuffix(replacement, candidate) || strings.HasPrefix(replacement, candidate+".") {
			distance = min(distance, 1) // It lacks `self.` or an extension.
		}
		isAlike := 2*distance <= float64(max(len(candidate), len(replacement)))
		if isAlike && candidate != replacement && len(usesOf(candidate, line)) > 0 && (wrong == "" || distance < best) {
			wrong = candidate
			correction = replacement
			best = distance
		}
	}
	return wrong, correction
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

// usesOf returns the offsets at which a line has a name as a word of its own.
func usesOf(name, line string) (offsets []int) {
	for at := range len(line) {
		if name != "" && strings.HasPrefix(line[at:], name) && !endsWord(line[:at]) && !startsWord(line[at+len(name):]) {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

// chooseUse tells which use of a name the error is about. Each test narrows them down, if any passes it.
func chooseUse(report Report, wrong, correction string) (offset int, isClear bool) {
	place := report.Place
	isKeyword := strings.Contains(report.Message, "keyword argument")
	line := place.Text
	isWholeLine := place.End-place.Start == len(strings.TrimSpace(line))
	tests := []func(at int) bool{
		func(at int) bool { return place.Start < at+len(wrong) && at < place.End },
		func(at int) bool { return isCode(line, at) },
		func(at int) bool { return isKeyword == namesArgument().MatchString(line[at+len(wrong):]) },
		func(at int) bool { return !isWholeLine && at+len(wrong) == place.End }, // Python underlines `a.b` for b.
	}
	uses := usesOf(wrong, line)
	if qualifier, isQualified := strings.CutSuffix(correction, wrong); isQualified { // A use that has it is right.
		uses = slices.DeleteFunc(uses, func(at int) bool {
			return strings.HasSuffix(line[:at], qualifier) || strings.HasSuffix(line[:at], ".") && !isAboutAttribute(report)
		})
	}
	if aboutValue().MatchString(report.Message) { // A variable of that name only holds the wrong value.
		uses = slices.DeleteFunc(uses, func(at int) bool { return at == 0 || !strings.ContainsAny(line[at-1:at], `.:"'/`) })
	}
	for _, passes := range tests {
		if fewer := slices.DeleteFunc(slices.Clone(uses), func(at int) bool { return !passes(at) }); len(fewer) > 0 {
			uses = fewer
		}
	}
	if len(uses) != 1 {
		return 0, false
	}
	return uses[0], true
}
