package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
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
		repeat := cmdline.Span{Start: s.Program.End, End: s.End}
		found = append(found, q.edit(s.Call, repeat, "", 0.3, "%s came twice", s.Text).backed(byGrammar))
	}
	if _, more := q.next(s); !more && slices.Contains(s.Tool.Flags(), "--"+s.Text) {
		p := q.respell(s, "--"+s.Text, 1)
		if slices.Contains([]string{"help", "version", "list"}, s.Text) { // Other flags need a subcommand too.
			p.support = byGrammar
		}
		found = append(found, p)
	}
	return append(found, q.respaced(s, candidates)...)
}

var assumption = pattern(`(?i)assum\w+ that you meant '([\w-]+)'`)

// asCorrected returns the inquiry into the line that really ran, where the tool has mended its own
// subcommand and then failed for another reason. Otherwise it returns q.
func (q *inquiry) asCorrected() *inquiry {
	if !q.output.says("that you meant") {
		return q
	}
	meant := assumption().FindStringSubmatch(q.output.text)
	at := slices.IndexFunc(q.slots, func(s slot) bool { return s.Kind == grammar.Subcommand && !q.sound(s) })
	if meant == nil || at < 0 {
		return q
	}
	corrected := q.about(q.line.Replace(q.slots[at].Span, meant[1]))
	corrected.output = q.output
	corrected.unrun = false
	return corrected
}

// asScript reads `npm biuld` as `npm run build`.
func (q *inquiry) asScript(s slot) (found []proposal) {
	scripts := q.scripts(s.Dir)
	matches := nearest(s.Text, scripts)
	if slices.Contains(scripts, s.Text) {
		matches = []match{{s.Text, 0.2}}
	}
	for _, m := range favoured(matches, q.usedWith(s.Program.Text)) {
		run := s.Tool.Scripts + " " + q.line.Quote(m.text)
		p := q.edit(s.Call, s.Span, run, m.cost+0.05, "%s is a script of package.json", m.text)
		p.guesses = []guess{{text: m.text, loose: isLoose(s.Text, m.text)}}
		found = append(found, p.backed(byDisk))
	}
	return found
}
