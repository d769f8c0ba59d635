package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/quickfix/cmdline"
)

func (q *inquiry) subcommand(s slot) (found []proposal) {
	candidates := q.subcommands(s)
	runner := s.Tool.Scripts != "" && s.Tool.Scripts != "-"
	if runner && !q.unrun && q.output.says(`missing script: "`+s.Text+`"`, "missing script: "+s.Text) { // npm start
		return q.asScript(s)
	}
	doubted, named := q.doubted(s, words().Complaints.Command)
	if !doubted || slices.Contains(candidates, s.Text) || s.Tool.Chains && strings.Contains(s.Text, ":") {
		return nil
	}
	if found = q.choose(s, candidates, named); runner {
		found = append(found, q.asScript(s)...)
	}
	if q.unrun {
		return found
	}
	if _, more := q.next(s); more && s.Text == s.Program.Text {
		found = append(found, q.edit(s.Call, cmdline.Span{Start: s.Program.End, End: s.End}, "", 0.3, "%s came twice", s.Text))
	}
	if slices.Contains(s.Tool.Flags(), "--"+s.Text) {
		found = append(found, q.respell(s, "--"+s.Text, 1))
	}
	return append(found, q.respaced(s, candidates)...)
}

// asScript reads `npm biuld` as `npm run build`.
func (q *inquiry) asScript(s slot) (found []proposal) {
	scripts := q.scripts(s.Dir)
	matches := nearest(s.Text, scripts)
	if slices.Contains(scripts, s.Text) {
		matches = []match{{s.Text, 0.2}}
	}
	for _, m := range favoured(matches, q.usedWith(s.Program.Text)) {
		found = append(found, q.edit(s.Call, s.Span, s.Tool.Scripts+" "+q.line.Quote(m.text), m.cost+0.05, "%s is a script of package.json", m.text))
	}
	return found
}
