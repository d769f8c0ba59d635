package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// parser turns kept lines into findings. It does no I/O.
type parser struct {
	// These have an element for each line.
	raw     []string
	lines   []string   // without decoration or tabs
	labels  []string   // the decoration that each had
	numbers []int64    // in the whole output
	dirs    [][]string // where the output had said that it ran
	formats []*format

	at         int // the index of the line being read, which a reader moves past the lines that it uses
	command    record.Command
	invocation invocation
	findings   []*finding

	// The readers keep here what they must remember from one line to the next.
	directories  directoryState
	compiler     compilerState
	section      section
	goTest       goTestState
	pytest       pytestState
	unnamedTests []*finding // pytest's failures that wait for their names
	pytestRoot   string
	boxedFrames  []site
	listedFile   string
	rustSource   string // the file of the binary that cargo runs
	listsPassed  bool   // cargo shows what the tests that passed have printed.
	hasMocha     bool   // mocha has counted its failures.
	mochaEnd     int    // the index of the line with which mocha's last run has ended, or 0
}

// parse calls the reader of each line's format.
func parse(b build, command record.Command, invocation invocation) *parser {
	p := &parser{command: command, invocation: invocation}
	isTAP := false
	split := splitLabels(b.lines)
	for _, i := range byStream(split) {
		line := b.lines[i]
		text := split[i].text
		// In TAP, Node's runner prints as comments what a test has printed.
		isTAP = isTAP || strings.HasPrefix(line, "TAP version ")
		if printed, isComment := strings.CutPrefix(line, "# "); isTAP && isComment && !tapComment.matches(printed) {
			line = printed
			text = printed
		}
		p.raw = append(p.raw, line)
		p.lines = append(p.lines, strings.TrimRight(expandTabs(strings.ReplaceAll(text, "\u00a0", " ")), " \r"))
		p.labels = append(p.labels, split[i].label)
		p.numbers = append(p.numbers, b.numbers[i])
		p.formats = append(p.formats, indexedStarts().classify([]byte(line)).format)
		if strings.Contains(text, " passing (") && mochaCount.matches(text) {
			p.mochaEnd = len(p.lines) - 1
		}
	}
	for ; p.at < len(p.lines); p.at++ {
		p.noteDirectories()
		p.readPackageName()
		p.readSection()
		if p.readCustom(b.patterns) {
			continue
		}
		if f := p.formats[p.at]; f != nil && f.read != nil {
			f.read(p)
		}
	}
	p.noteDirectories()
	p.readForeignConflicts()
	p.readListedGoFiles()
	p.noteFixable()
	return p
}

var (
	tapComment = &expression{source: `^(?:Subtest: |\w+ +[\d.]+$)`}
	mochaCount = &expression{source: `^ *\d+ passing \(`}
)

// byStream returns the indexes of the lines, with those of each process together where labels tell them apart.
func byStream(lines []labelled) []int {
	order := make([]int, len(lines))
	rank := make([]int, len(lines)) // the index of the first line of its stream, since the last line of none
	firstOf := map[string]int{}
	for i, line := range lines {
		order[i] = i
		stream := streamOf(line.label)
		if stream == "" {
			clear(firstOf)
		}
		if _, known := firstOf[stream]; !known {
			firstOf[stream] = i
		}
		rank[i] = firstOf[stream]
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank[a] - rank[b] })
	return order
}

// noteDirectories fills dirs in, up to the line being read.
func (p *parser) noteDirectories() {
	for i := len(p.dirs); i <= p.at && i < len(p.lines); i++ {
		dirs := p.directories.current
		if directory := directoryOf(p.labels[i]); directory != "" {
			dirs = slices.Concat([]string{directory}, dirs)
		}
		p.dirs = append(p.dirs, dirs)
	}
}

// number returns the number in the whole output of the line with an index, or 0.
func (p *parser) number(index int) int64 {
	if index < 0 || index >= len(p.numbers) {
		return 0
	}
	return p.numbers[index]
}

// line returns the line at an offset from the one being read. It is gap if that line was not kept.
func (p *parser) line(offset int) string {
	if i := p.at + offset; i >= 0 && i < len(p.lines) {
		return p.lines[i]
	}
	return gap
}

func (p *parser) trimmed(offset int) string { return strings.TrimSpace(p.line(offset)) }

// isReport reports whether the line at an offset starts something that a reader or a verdict would take.
func (p *parser) isReport(offset int) bool {
	i := p.at + offset
	return i < 0 || i >= len(p.lines) || p.lines[i] == gap || p.formats[i] != nil && p.formats[i] != &routineSign
}

// report adds a finding, and returns it. A finding with no severity is an error.
func (p *parser) report(f *finding) *finding {
	p.noteDirectories()
	f.severity = cmp.Or(f.severity, record.Error)
	f.at = min(p.at, len(p.lines)-1)
	if f.code == unformatted && f.checker == "" { // Only ruff gives a position for that.
		f.tool = "ruff"
		f.checker = "ruff format"
		f.isFixable = true
	}
	f.lines = p.linesFrom(f.at)
	f.heading = p.lines[f.at]
	if p.section.isOpen && p.section.header < f.at {
		f.heading = p.lines[p.section.header]
	}
	f.directories = slices.Concat(f.directories, p.dirs[f.at])
	if f.tool == "pytest" && p.pytestRoot != "" {
		f.directories = slices.Concat(f.directories, []string{p.pytestRoot})
	}
	if p.section.isOpen && p.section.project != "" {
		f.directories = slices.Concat([]string{packageMark + p.section.project}, f.directories)
	}
	if p.section.admits(f) {
		p.findings = append(p.findings, f)
	}
	p.findings = append(p.findings, p.section.sharing(f)...)
	return f
}

// hasFailedAlone reports whether the command has failed, and no program before its last may have printed and passed.
func (p *parser) hasFailedAlone() bool {
	printed := slices.IndexFunc(p.invocation, func(step cmdline.Step) bool { return !verdict.IsNoise(step) })
	goesOn := func(step cmdline.Step) bool { return step.Then == ";" }
	return p.command.Failed() && !slices.ContainsFunc(p.invocation[max(printed, 0):], goesOn)
}

// nextText is the first line with text among the few from an offset on.
func (p *parser) nextText(offset int) string {
	const maxLines = 4
	for i := offset; i < offset+maxLines && p.line(i) != gap; i++ {
		if text := p.trimmed(i); text != "" {
			return text
		}
	}
	return ""
}
