package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

// fixSubcommand fixes a subcommand that its tool does not have.
func (a *analyzer) fixSubcommand(s slot) []proposal {
	hasRunSubcommand := s.Tool.Scripts != "" && s.Tool.Scripts != grammar.ScriptsAreSubcommands
	// A real subcommand such as npm's start may stand for a script that is missing.
	lacksScript := a.output.contains(`missing script: "`+s.Text+`"`, "missing script: "+s.Text)
	if hasRunSubcommand && lacksScript && !a.proposed {
		return a.subcommandAsScript(s)
	}
	candidates := a.subcommandsFor(s)
	suspect, blamed := a.isSuspect(s, words().Complaints.BadCommand)
	// No list has goals such as Maven's exec:java.
	isPluginGoal := s.Tool.ChainsCommands && strings.Contains(s.Text, ":")
	if !suspect || isPluginGoal || slices.Contains(candidates, s.Text) {
		return nil
	}
	found := a.choose(s, candidates, blamed)
	if hasRunSubcommand {
		found = append(found, a.subcommandAsScript(s)...)
	}
	if a.proposed {
		return found
	}
	_, hasNext := a.next(s)
	if hasNext && s.Text == s.Program.Text {
		repeat := cmdline.Span{Start: s.Program.End, End: s.End}
		p := a.edit(s.Call, repeat, "", costRepeatedProgram, "%s came twice", s.Text)
		found = append(found, p.supported(byGrammar))
	}
	if !hasNext && slices.Contains(s.Tool.Flags(), "--"+s.Text) {
		p := a.replaceWord(s, "--"+s.Text, costOperandForFlag)
		if slices.Contains([]string{"help", "version", "list"}, s.Text) { // Other flags need a subcommand too.
			p.support = byGrammar
		}
		found = append(found, p)
	}
	return append(found, a.fixSpaces(s, candidates)...)
}

// subcommandAsScript reads `npm biuld` as `npm run build`.
func (a *analyzer) subcommandAsScript(s slot) (found []proposal) {
	scripts := a.scripts(s.Dir)
	matches := []match{{text: s.Text, cost: costOmittedRun}}
	if !slices.Contains(scripts, s.Text) {
		matches = similarNames(s.Text, scripts)
	}
	for _, m := range bestMatches(matches, a.usedWith(s.Program.Text)) {
		run := s.Tool.Scripts + " " + a.line.Quote(m.text)
		p := a.edit(s.Call, s.Span, run, m.cost+penaltyScript, "%s is a script of package.json", m.text)
		p.guesses = []guess{{text: m.text, weak: isWeakGuess(s.Text, m.text), synonym: m.isSynonym}}
		found = append(found, p.supported(byDisk))
	}
	return found
}

var autocorrection = lazy.Regexp(`(?i)assum\w+ that you meant '([\w-]+)'`)

// afterAutocorrect returns an analyzer for the line that really ran, where the tool has corrected its
// own subcommand and then failed for another reason. Otherwise it returns a.
func (a *analyzer) afterAutocorrect() *analyzer {
	if !a.output.contains("that you meant") {
		return a
	}
	meant := autocorrection().FindStringSubmatch(a.output.text)
	at := slices.IndexFunc(a.slots, func(s slot) bool { return s.Kind == grammar.Subcommand && !a.isValid(s) })
	if meant == nil || at < 0 {
		return a
	}
	corrected := a.analyze(a.line.Replace(a.slots[at].Span, meant[1]))
	corrected.output = a.output
	corrected.proposed = false
	return corrected
}
