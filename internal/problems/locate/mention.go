package locate

import (
	"slices"
	"strings"
)

// This file finds a position that stands anywhere in a line.

// fileName is a path with an extension, or one such as Dockerfile.
const fileName = "[^\\s\"'`‘’“”(\\[<=,:]*" + `(?:\.[A-Za-z]\w*|[a-zA-Z]file)`

var (
	// joinedPosition is "a.c:3:5", "a.c(3,5)", "a.c (3:5)" or "a.c 3:5".
	joinedPosition = &expression{source: `((?:[A-Z]:)?` + fileName + `)` +
		`(?::\(?(\d+)(?:[:,](\d+))?| ?[(\[](\d+)(?:[,:] ?(\d+))?[)\]]| (\d+):(\d+))(?:$|[^\w.%]|\.(?:$|\s))`}
	// lineInWords is "line 3, column 5", or the like of TeX's "l.3", sqlfluff's "L:   3 | P:   5" and ": 3:5:".
	lineInWords = &expression{source: `(?i:\blines?(?: number)?[ :#]+|^l\.|^L: +)(\d+)` +
		`(?:(?:[ ,|:]+(?i:col(?:umn)?|char(?:acter)?|pos(?:ition)?|P)[ :]+|:)(\d+))?|(?:: |\(|─\[|\bat )(\d+):(\d+)` +
		`(?:$|[)\]]|: )`}
	fileWord = &expression{source: fileName + `\b`}
)

// mention is a position within a line.
type mention struct {
	site
	start, end int  // where it stands in the line
	isJoined   bool // The file stands right at the numbers.
}

// mentionIn finds a position in a text. Its path is empty if the text gives a line but no file.
func mentionIn(text string) (m mention, found bool) {
	if at := joinedPosition.regexp().FindStringSubmatchIndex(text); at != nil {
		group := joinedPosition.groups(text)
		m = mention{start: at[0], end: slices.Max(at[2:]), isJoined: true}
		m.site = site{
			path: group[1], line: number(group[2] + group[4] + group[6]),
			column: number(group[3] + group[5] + group[7]),
		}
		if before := text[:at[3]]; strings.HasSuffix(text[:at[2]], " ") { // The path may have spaces.
			m.others = []string{m.path}
			m.path = strings.TrimLeft(before[strings.LastIndexAny(before, "\"'`:")+1:], " ")
			m.mayFollowWords = true
		}
		return m, true
	}
	at := lineInWords.regexp().FindStringIndex(text)
	if at == nil {
		return m, false
	}
	group := lineInWords.groups(text)
	m = mention{start: at[0], end: at[1]}
	m.site = site{line: number(group[1] + group[3]), column: number(group[2] + group[4])}
	before := fileWord.regexp().FindAllString(text[:at[0]], -1)
	slices.Reverse(before)
	if files := slices.Concat(before, fileWord.regexp().FindAllString(text[at[1]:], -1)); len(files) > 0 {
		m.path = files[0]
		m.others = files[1:]
	}
	return m, true
}

// placesInMessage returns the positions that an exception's message names, last first. A parser that has failed
// names the line of its input there.
func (p *parser) placesInMessage(lines []string) (sites []site) {
	for _, line := range slices.Backward(lines) {
		if m, found := mentionIn(line); found && m.path != "" && m.start > 0 && !p.wasTyped(line, m) {
			m.label = "named in the message"
			sites = append(sites, m.site)
		}
	}
	return sites
}

// wasTyped reports whether a position only repeats the command line.
func (p *parser) wasTyped(text string, m mention) bool {
	position := text[m.start:m.end]
	return m.isJoined && strings.Contains(p.command.Line, position[strings.LastIndexByte(position, '/')+1:])
}
