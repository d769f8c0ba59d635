package locate

import "strings"

var (
	eslintRow = &expression{source: `^(\d+):(\d+) +(error|warning|✖|×|⚠|‼) +(.*?)(?:  +([\w@/-]+))?$`}
	ruffRow   = &expression{source: `^(\d+):(\d+) +([A-Z]+\d+|[a-z]+-[a-z-]+):? (?:\[\*\] )?(.*)$`}
	yamlRule  = &expression{source: `^(.*?) +\(([a-z-]+)\)$`}
)

// readListRow reads the linters that name a file once, and list its problems under it.
func (p *parser) readListRow() {
	if above := p.line(-1); above != "" && above != gap && indentation(above) == 0 {
		p.listedFile = strings.TrimSuffix(above, ":")
	} else if above == gap {
		p.listedFile = ""
	}
	s := site{path: p.listedFile}
	if m := eslintRow.groups(p.trimmed(0)); m != nil {
		s.line = number(m[1])
		s.column = number(m[2])
		s.unit = utf16Units
		f := p.report(&finding{
			sites: []site{s}, severity: severityOf(m[3]), message: m[4], code: m[5], tool: "eslint", said: true,
		})
		if rule := yamlRule.groups(f.message); rule != nil && f.code == "" {
			f.message = rule[1]
			f.code = rule[2]
			f.tool = "yamllint"
		} else if len(m[3]) < len("error") { // The severity is a symbol, such as ✖.
			f.tool = "stylelint"
		}
	} else if m := ruffRow.groups(p.trimmed(0)); m != nil {
		s.line = number(m[1])
		s.column = number(m[2])
		p.report(&finding{sites: []site{s}, code: m[3], message: m[4], tool: "ruff"})
	}
}
