package locate

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
)

// This file reads the formatters that name a file which they would change, and no line of it.

// unformatted is the code of such a problem, as ruff calls it.
const unformatted = "unformatted"

// formatterLines have the file as their first group. checker is the formatter's family in package verdict.
var formatterLines = []struct {
	tool, checker string
	pattern       *expression
}{
	{tool: "black", checker: "black", pattern: &expression{source: `^would reformat (.+)$`}},
	{tool: "ruff", checker: "ruff format", pattern: &expression{source: `^Would reformat: (.+)$`}},
	{tool: "isort", checker: "isort", pattern: &expression{source: `^ERROR: (.+) Imports are incorrectly sorted`}},
	{tool: "biome", checker: "biome format", pattern: &expression{source: `^(.+) format ━+$`}},
}

// readFormatter reads one of formatterLines. biome's is known by the line that follows it.
func (p *parser) readFormatter() {
	text := p.trimmed(0)
	if strings.Contains(text, "Formatter would have") {
		text = p.trimmed(-2)
	}
	for _, form := range formatterLines {
		if m := form.pattern.groups(text); m != nil {
			p.reportUnformatted(m[1], form.tool, form.checker)
		}
	}
}

// readPrettierSummary reads the files that prettier has listed above its summary.
func (p *parser) readPrettierSummary() {
	first := p.at
	for first > 0 && p.labels[first-1] == p.labels[p.at] && p.lines[first-1] != gap {
		first--
	}
	for _, path := range p.lines[first:p.at] {
		p.reportUnformatted(path, "prettier", "prettier")
	}
}

// readListedGoFiles reads the output of `gofmt -l`, which is nothing but names. It passes whatever it finds.
func (p *parser) readListedGoFiles() {
	at := slices.IndexFunc(p.invocation, func(step cmdline.Step) bool {
		return step.Program() == "gofmt" && slices.Contains(step.Args, "-l") && !slices.Contains(step.Args, "-w")
	})
	for p.at = 0; at >= 0 && p.at < len(p.lines); p.at++ {
		if path := p.line(0); strings.HasSuffix(path, ".go") && !strings.Contains(path, " ") {
			p.reportUnformatted(path, "gofmt", "gofmt").severity = record.Warning
		}
	}
}

func (p *parser) reportUnformatted(path, tool, checker string) *finding {
	return p.report(&finding{
		sites: []site{{path: path, line: 1}}, message: tool + " would reformat this file", code: unformatted,
		tool: tool, checker: checker, kind: record.LintProblem, isFixable: true,
	})
}
