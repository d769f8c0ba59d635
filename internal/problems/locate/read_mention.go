package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// This file reads the output of tools that no other reader knows. Ordinary output is full of positions, so it takes
// one only with a text that reads as an error.

var (
	// troubleWords are what a message about a line is likely to hold.
	troubleWords = &expression{source: `(?i)\berr(?:or)?s?\b|(?-i:[a-z]Error|Exception)|\bfail|\bfatal|` +
		`\bemerg\b|expect|` +
		`undefined|invalid|cannot|can't|could not|couldn't|unable|not (?:found|allowed|defined|valid|exist)|no such|` +
		`unknown|missing|unterminated|illegal|malformed|\bbad\b|syntax|must be|unrecogni[sz]ed|duplicate|assert|` +
		`\bissue:|\bpanic|^! |[✗✖✘×]`}
	// routineText is a line of a log, a diff or a listing.
	routineText = &expression{source: `\b(?:INFO|DEBUG|TRACE|WARN(?:ING)?|TODO|FIXME|XXX)\b|` +
		`(?i:^warning\b|level=(?:info|debug|warn))|^(?:[-+][^-]|@@|# [a-z]|//|[0-9a-f]{7,40} )|\b0 (?:errors|failures)`}
	errorCount = &expression{source: `\b\d+ (?:errors?|failures?|failed)\b`}
	// otherTrouble is a program's complaint about its arguments, or the shell's, which is about no line of a file.
	otherTrouble = &expression{source: `^\S*sh: |^\S+: .*(?:No such file or directory|Permission denied)|` +
		`^\S+: Exiting `}
	option       = &expression{source: `--[\w-]+`}
	leadingNoise = &expression{source: `^(?:[\d/:.T-]{8,}Z? +)+|^[!>*|-]+ `}

	// positionWord is a word that only says where, or that something is wrong there.
	positionWord = &expression{source: `(?i)\b(?:in|at|on|of|near|from|file|lines?|col(?:umn)?|char(?:acter)?|` +
		`failure|error(?:\[\w+)?)\b`}
	wordPattern = &expression{source: `\pL[\w#:.]+`}
)

// readMention reads a line that starts with an error's label, and names a file and a line further on.
func (p *parser) readMention() {
	text := p.trimmed(0)
	m, found := mentionIn(text)
	// The line may be the headline of a report that another reader takes.
	isHeadline := p.isReport(1) && p.line(1) != gap && p.formats[p.at+1] != p.formats[p.at]
	if !found || m.path == "" || isHeadline || p.section.isOpen || p.wasTyped(text, m) {
		return
	}
	f := &finding{sites: []site{m.site}, confidence: guessed}
	if h, _ := parseHeadline(text); h.severity == record.Error {
		f.take(h)
		f.details = p.block(1, p.endOfIndented(1, indentation(p.line(0))))
		if countWords(text) == 0 {
			f.setBlock(f.details)
		}
		p.report(f)
	}
}

// countWords counts those that say more than where an error is.
func countWords(text string) int {
	text = positionWord.regexp().ReplaceAllString(fileWord.regexp().ReplaceAllString(text, ""), "")
	return len(wordPattern.regexp().FindAllString(text, -1))
}

// maxMentions bounds the work for, and the harm of, an output that no reader knows.
const maxMentions = 50

// readAnyMention is the last resort for a command that has failed. It takes every line with a position that has
// a message near it. It reads only the end of a long output, where a failure is told.
func (p *parser) readAnyMention() (findings []*finding) {
	const maxLines = 400
	lastMessage := -1 // the index of its line
	lastAt := 0
	for p.at = max(0, len(p.lines)-maxLines); p.at < len(p.lines) && len(findings) < maxMentions; p.at++ {
		m, found := p.mention()
		if !found {
			continue
		}
		m.label = inFunction("")
		f := &finding{
			confidence: guessed, severity: record.Error, at: p.at, directories: p.dirs[p.at], sites: []site{m.site},
		}
		if m.isJoined {
			f.echo = strings.TrimPrefix(p.trimmed(0)[m.end:], ":")
		}
		offset, found := p.findMessage(m)
		const maxFrameDistance = 3
		isNextFrame := findings != nil && p.at-lastAt <= maxFrameDistance && m.isJoined && p.isOnlyPosition(m)
		switch {
		case isNextFrame && (!found || p.at+offset == lastMessage): // A message with several positions has a stack.
			last := findings[len(findings)-1]
			if lastMessage > p.at { // A stack above its message has the innermost frame last.
				last.sites = slices.Insert(last.sites, 0, m.site)
			} else {
				last.sites = append(last.sites, m.site)
			}
		case found && p.at+offset != lastMessage:
			p.takeMessage(f, offset)
			findings = append(findings, f)
			lastMessage = p.at + offset
		default:
			continue
		}
		lastAt = p.at
	}
	return findings
}

// mention returns the position in this line, unless the line is of a kind that reports nothing.
func (p *parser) mention() (m mention, found bool) {
	text := p.trimmed(0)
	if !strings.ContainsAny(text, "0123456789") {
		return m, false
	}
	m, found = mentionIn(text)
	isSearchResult := found && m.start == 0 && m.end < len(text)-1 && text[m.end] == ':' && text[m.end+1] != ' '
	if !found || isSearchResult || p.isSource(0) && m.start > 0 || routineText.matches(p.raw[p.at]) ||
		recipeFailure.matches(text) || otherTrouble.matches(text) && !m.isJoined || p.wasTyped(text, m) {
		return m, false
	}
	if !m.isJoined {
		m.others = append(m.others, p.filesNear()...)
	}
	return m, true
}

// isOnlyPosition reports whether this line has next to no words of its own.
func (p *parser) isOnlyPosition(m mention) bool {
	const maxWords = 2
	return countWords(p.trimmed(0)) <= maxWords || m.start == 0 && m.path == ""
}

// findMessage returns the offset of the nearest text that reads as a message. A line that has words of its own,
// none of them troubling, is about something else.
func (p *parser) findMessage(m mention) (offset int, found bool) {
	own := p.trimmed(0)
	h, _ := parseHeadline(strings.TrimLeft(own[m.end:], ":) "))
	isTrouble := readsAsTrouble(own) || h.code != ""
	if isTrouble && (countWords(own) > 0 || !readsAsTrouble(p.trimmed(-1))) {
		return 0, true
	}
	if !p.isOnlyPosition(m) {
		return 0, false
	}
	above := p.textLines(-1)
	below := p.textLines(1)
	const nearby = 3 // Further away, only a line with a label, or the head of this block, is taken.
	order := slices.Concat(above, below[:min(len(below), nearby)])
	if p.line(1) != "" && p.line(1) != gap {
		order = slices.Insert(order, min(len(above), 1), 1)
	}
	for _, offset := range order {
		headsBlock := indentation(p.line(offset)) < indentation(p.line(0))
		isNear := offset > 0 || slices.Index(above, offset) < nearby || headsBlock
		_, hasPosition := mentionIn(p.trimmed(offset))
		isSummary := errorCount.matches(p.trimmed(offset))
		if !hasPosition && !isSummary && readsAsTrouble(p.trimmed(offset)) && (isNear || p.isHeadline(offset)) {
			return offset, true
		}
	}
	return 0, isTrouble
}

func readsAsTrouble(text string) bool {
	words := option.regexp().ReplaceAllString(fileWord.regexp().ReplaceAllString(text, ""), "")
	return !routineText.matches(text) && !otherTrouble.matches(text) && troubleWords.matches(words)
}

// textLines returns the offsets of the next few lines, in a direction, that are neither blank nor source.
func (p *parser) textLines(direction int) (offsets []int) {
	const maxLines = 8
	for offset := direction; offset*direction < linesAfterPosition && len(offsets) < maxLines; offset += direction {
		if p.line(offset) == gap {
			break
		}
		if p.line(offset) != "" && !p.isSource(offset) {
			offsets = append(offsets, offset)
		}
	}
	return offsets
}

// takeMessage takes the line at an offset, with the rest of its paragraph up to any other position.
func (p *parser) takeMessage(f *finding, offset int) {
	const maxLines = 8
	line := p.trimmed(offset)
	h, _ := parseHeadline(leadingNoise.regexp().ReplaceAllString(line, ""))
	f.code = h.code
	f.said = h.severity == record.Error
	f.message = cmp.Or(h.message, line)
	for next := offset + 1; next <= offset+maxLines && p.line(next) != "" && p.line(next) != gap; next++ {
		if next == 0 {
			continue
		}
		if other, _ := mentionIn(p.line(next)); other.isJoined || next > offset+1 && p.isReport(next) {
			break
		}
		f.details = append(f.details, p.block(next, next+1)...)
	}
	if countWords(line) == 0 {
		f.setBlock(f.details)
	}
}

// filesNear lists the files that a line number with no file may mean: those that the lines round it name, nearest
// first, then the command's one file, and then the file that its program always reads.
func (p *parser) filesNear() (files []string) {
	const maxDistance = 5
	if inTypedProgram.matches(p.line(0)) {
		return nil
	}
	for distance := 1; distance <= maxDistance; distance++ {
		for _, offset := range []int{-distance, distance} {
			if _, hasPosition := mentionIn(p.line(offset)); !hasPosition && !p.isSource(offset) {
				files = append(files, fileWord.regexp().FindAllString(p.line(offset), -1)...)
			}
		}
	}
	for _, step := range slices.Backward(p.invocation) {
		args := step.Args[1:]
		if len(args) > 1 && args[0] == "-m" { // A module's name looks like a file's.
			args = args[2:]
		}
		operands := slices.DeleteFunc(slices.Clone(args), func(word string) bool {
			return strings.HasPrefix(word, "-") || strings.HasPrefix(word, ".") && !strings.Contains(word, "/") ||
				fileWord.regexp().FindString(word) != word
		})
		if len(operands) == 1 && !displays(step) && !scriptName.matches(operands[0]) {
			files = append(files, operands[0])
		}
		files = append(files, usualFiles[step.Program()]...)
	}
	return files
}

// inTypedProgram matches a position in the program on awk's, jq's or Perl's command line, and not in the file it reads.
var inTypedProgram = &expression{source: `cmd\. line:|^m?awk: line |<top-level>, line| at -e line `}

// scriptName matches a file that is run, and may well be reading another.
var scriptName = &expression{source: `\.(?:py|[cm]?[jt]s|rb|pl|php|go|java|\w*sh)$`}

// usualFiles are what a program reads without being told.
var usualFiles = map[string][]string{
	"just": {"justfile", "Justfile"}, "mvn": {"pom.xml"}, "mvnw": {"pom.xml"}, "task": {"Taskfile.yml"},
}

// collectMentions takes the guesses in place of a failed recipe.
func (c *collector) collectMentions(findings []*finding) {
	others := c.problems
	c.problems = nil
	for _, f := range findings {
		count := len(c.problems)
		if f.said || c.hasFailedAlone {
			c.add(f)
		}
		if len(c.problems) == count {
			continue
		}
		added := c.problems[count]
		isThere := func(p *problem) bool { return p.Path == added.Path && p.Line == added.Line }
		if slices.ContainsFunc(slices.Concat(others, c.problems[:count]), isThere) {
			c.problems = c.problems[:count]
		}
	}
	if len(c.problems) > 0 {
		others = slices.DeleteFunc(others, func(p *problem) bool { return p.finding.confidence == lastResort })
	}
	c.problems = append(others, c.problems...)
}
