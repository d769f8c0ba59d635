package locate

import (
	"cmp"
	"regexp"
	"strings"
)

func matchesAny(patterns []Pattern, line []byte) bool {
	for _, pattern := range patterns {
		if pattern.Regexp.Match(line) {
			return true
		}
	}
	return false
}

// readCustom reports whether a user's pattern took the line.
func (p *parser) readCustom(patterns []Pattern, line string) bool {
	for _, pattern := range patterns {
		m := pattern.Regexp.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		for i := range m {
			m[i] = strings.TrimSpace(m[i])
		}
		f := findingFromGroups(pattern.Regexp, m)
		f.severity = cmp.Or(f.severity, pattern.Severity)
		f.message = cmp.Or(f.message, strings.TrimSpace(line))
		p.report(f)
		return true
	}
	return false
}

// readLineFormat reports whether one of lineFormats took the line.
func (p *parser) readLineFormat() bool {
	for _, format := range lineFormats {
		if m := format.pattern.groups(p.trimmed(0)); m != nil {
			f := findingFromGroups(format.pattern.regexp(), m)
			f.tool = format.tool
			f.stack = format.stack
			p.report(f)
			return true
		}
	}
	return false
}

// findingFromGroups makes a finding of the named groups in a match of the pattern.
func findingFromGroups(pattern *regexp.Regexp, match []string) *finding {
	group := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		group[name] = cmp.Or(group[name], match[i]) // Alternatives may repeat a name.
	}
	return &finding{
		sites:    []site{{path: group["file"], line: number(group["line"]), column: number(group["column"])}},
		severity: severityOf(group["severity"]),
		message:  group["message"],
		code:     group["code"],
	}
}
