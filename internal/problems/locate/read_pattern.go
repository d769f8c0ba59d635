package locate

import (
	"cmp"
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
		group := map[string]string{}
		for i, name := range pattern.Regexp.SubexpNames() {
			group[name] = cmp.Or(group[name], strings.TrimSpace(m[i])) // alternatives may repeat a name
		}
		p.report(&finding{
			sites:    []site{{path: group["file"], line: number(group["line"]), column: number(group["column"])}},
			severity: cmp.Or(severityOf(group["severity"]), pattern.Severity),
			message:  cmp.Or(group["message"], strings.TrimSpace(line)),
			code:     group["code"],
		})
		return true
	}
	return false
}
