package locate

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// maxPatternLines is how many lines a user's pattern may span.
const maxPatternLines = 16

// Pattern is a user's own format.
type Pattern struct {
	whole    *regexp.Regexp
	oneLine  *regexp.Regexp  // what one of its lines must match; nil if it has only one
	severity record.Severity // used when the text names none; zero means an error
}

// NewPattern takes an expression with the named groups file and line, which may also have column, severity, message
// and code. It spans lines if it holds a \n.
func NewPattern(expression *regexp.Regexp, severity record.Severity) Pattern {
	p := Pattern{whole: expression, severity: severity}
	tree, err := syntax.Parse("(?m)"+expression.String(), syntax.Perl)
	if err != nil || !hasLineEnd(tree) {
		return p
	}
	p.whole = regexp.MustCompile("(?m)" + expression.String())
	p.oneLine = regexp.MustCompile(mostLiteral(splitAtLineEnds(tree)).String())
	return p
}

func hasLineEnd(tree *syntax.Regexp) bool {
	return tree.Op == syntax.OpLiteral && slices.Contains(tree.Rune, '\n') || slices.ContainsFunc(tree.Sub, hasLineEnd)
}

// splitAtLineEnds returns runs of an expression that every match holds, and that stay within a line.
func splitAtLineEnds(tree *syntax.Regexp) []*syntax.Regexp {
	runs := []*syntax.Regexp{{Op: syntax.OpConcat}}
	var walk func(*syntax.Regexp)
	walk = func(node *syntax.Regexp) {
		last := runs[len(runs)-1]
		switch {
		case node.Op == syntax.OpConcat || node.Op == syntax.OpCapture:
			for _, sub := range node.Sub {
				walk(sub)
			}
		case node.Op == syntax.OpLiteral && len(node.Rune) > 1:
			for _, char := range node.Rune {
				walk(&syntax.Regexp{Op: syntax.OpLiteral, Flags: node.Flags, Rune: []rune{char}})
			}
		case hasLineEnd(node):
			runs = append(runs, &syntax.Regexp{Op: syntax.OpConcat})
		default:
			last.Sub = append(last.Sub, node)
		}
	}
	walk(tree)
	return runs
}

// mostLiteral returns the run that is likely to match the fewest lines.
func mostLiteral(runs []*syntax.Regexp) *syntax.Regexp {
	literals := func(run *syntax.Regexp) (count int) {
		for _, node := range run.Sub {
			if node.Op == syntax.OpLiteral {
				count++
			}
		}
		return count
	}
	return slices.MaxFunc(runs, func(a, b *syntax.Regexp) int { return literals(a) - literals(b) })
}

// These are the formats of a line that a user's pattern matches, or that may be part of such a match.
var (
	customLine  format
	customLines = format{before: maxPatternLines, after: maxPatternLines}
)

// formatOfPatterns returns nil for a line that no pattern needs.
func formatOfPatterns(patterns []Pattern, line []byte) (f *format) {
	for _, pattern := range patterns {
		if pattern.oneLine != nil && pattern.oneLine.Match(line) {
			return &customLines
		}
		if pattern.oneLine == nil && pattern.whole.Match(line) {
			f = &customLine
		}
	}
	return f
}

// readCustom reports whether a user's pattern took the line.
func (p *parser) readCustom(patterns []Pattern) bool {
	for _, pattern := range patterns {
		m, lines := pattern.match(p.raw[p.at:])
		if m == nil {
			// The user may have written it for the tool alone, without the label that a runner puts first.
			m, lines = pattern.match(p.lines[p.at:])
		}
		if m == nil {
			continue
		}
		group := namedGroups(pattern.whole, m)
		f := findingFromGroups(group)
		f.severity = cmp.Or(f.severity, pattern.severity)
		f.said = true
		f.kind = record.OtherProblem
		f.setBlock(strings.Split(cmp.Or(f.message, p.raw[p.at]), "\n"))
		p.report(f)
		p.at += lines - 1
		return true
	}
	return false
}

// match returns the groups of a match that starts on the first of the lines, and how many lines it takes.
func (p Pattern) match(lines []string) (groups []string, count int) {
	if p.oneLine == nil {
		return p.whole.FindStringSubmatch(lines[0]), 1
	}
	lines = lines[:min(len(lines), maxPatternLines)]
	if !slices.ContainsFunc(lines, p.oneLine.MatchString) {
		return nil, 0
	}
	text, _, _ := strings.Cut(strings.Join(lines, "\n"), gap)
	at := p.whole.FindStringIndex(text)
	if at == nil || at[0] > len(lines[0]) {
		return nil, 0
	}
	return p.whole.FindStringSubmatch(text), strings.Count(strings.TrimSuffix(text[:at[1]], "\n"), "\n") + 1
}

// readLineFormat reports whether one of lineFormats took the line.
func (p *parser) readLineFormat() bool {
	for _, format := range lineFormats {
		group := format.pattern.named(p.trimmed(0))
		if group == nil {
			continue
		}
		f := findingFromGroups(group)
		f.message = cmp.Or(f.message, format.message)
		f.tool = format.tool
		f.kind = format.kind
		f.stack = format.stack
		f.isFixable = format.isFixable
		f.said = group["severity"] != "" && !format.stack
		if format.below != nil {
			f.setBlock(append([]string{f.message}, p.blockAfter(format.below)...))
		}
		p.report(f)
		return true
	}
	return false
}

// blockAfter returns the paragraph under the first of the next few lines that matches, or else under this line.
func (p *parser) blockAfter(start *expression) []string {
	const maxDistance = 4
	from := 1
	for offset := 1; offset <= maxDistance; offset++ {
		if start.matches(p.trimmed(offset)) {
			from = offset + 1
		}
	}
	return p.block(from, p.endOfParagraph(from))
}

// findingFromGroups makes a finding of the named groups of a match. column0 is a column that counts from 0,
// and class a start of the message that stands apart from it.
func findingFromGroups(group map[string]string) *finding {
	s := site{path: strings.TrimSpace(group["file"]), line: number(strings.TrimSpace(group["line"]))}
	s.column = number(strings.TrimSpace(group["column"]))
	if group["column0"] != "" {
		s.column = number(group["column0"]) + 1
		s.unit = utf16Units
	}
	return &finding{
		sites:    []site{s},
		severity: severityOf(group["severity"]),
		message:  group["class"] + strings.TrimSpace(group["message"]),
		code:     strings.TrimSpace(group["code"]),
	}
}
