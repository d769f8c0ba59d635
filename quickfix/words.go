package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
	"github.com/termlsp/termlsp/quickfix/cmdline"
	"github.com/termlsp/termlsp/quickfix/grammar"
	"github.com/termlsp/termlsp/quickfix/inventory"
)

// choose ranks the candidates for a word, together with what the tool and earlier lines suggest.
// A word that the output does not name gets plain slips only.
func (q *inquiry) choose(s slot, candidates []string, named bool) (found []proposal) {
	used := q.usedWith(s.Program.Text)
	matches := slips(s.Text, candidates, min(tolerance(s.Text), plainSlip))
	if named {
		matches = append(nearest(s.Text, candidates), slips(s.Text, slices.Concat(used, q.listedFor(s)), tolerance(s.Text))...)
		for i, m := range matches {
			if !slices.Contains(candidates, m.text) && len(candidates) > 0 {
				matches[i].cost += 0.15 // a usage text holds prose too
			}
		}
		for i, name := range q.output.suggested(s) {
			if s.Kind == grammar.Flag && !strings.HasPrefix(name, "-") && !slices.Contains(candidates, name) {
				name = "--" + name
			}
			matches = append(matches, match{name, min(fuzzy.Distance(s.Text, name)-0.1, 1.7+float64(i)/100)})
		}
	}
	for _, m := range favoured(ranked(matches), used) {
		if m.text != s.Text && (!slices.Contains(words().Destructive, m.text) || m.cost <= 0.85 || m.cost >= costSynonym && m.cost < costPart) {
			p := q.respell(s, m.text, m.cost)
			p.copied = !slices.Contains(candidates, m.text) && !slices.Contains(used, m.text) && !plainName(m.text)
			found = append(found, p)
		}
	}
	return found
}

func plainName(text string) bool {
	return token().FindString(text) == text && !strings.Contains(text, "/")
}

// listedFor keeps the listed words that have the shape of a slot's.
func (q *inquiry) listedFor(s slot) []string {
	return slices.DeleteFunc(slices.Clone(q.once("listed", q.output.listed)), func(word string) bool {
		return strings.HasPrefix(word, "-") != (s.Kind == grammar.Flag) || s.Kind != grammar.Flag && strings.EqualFold(word, s.Text)
	})
}

// doubted reports whether there is reason to look at a word, and whether the output names it.
func (q *inquiry) doubted(s slot, unnamed []string) (doubted, named bool) {
	named = q.output.about(s)&rejected != 0
	if q.unrun { // the output is about the line as it was
		named = named && strings.Contains(q.command.Line, s.Program.Raw+" ") && strings.Contains(q.command.Line, s.Raw)
		return !q.madeEarlier(s), named
	}
	return named || q.output.says(unnamed...), named
}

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

func (q *inquiry) flag(s slot) (found []proposal) {
	doubted, named := q.doubted(s, words().Complaints.Flag)
	if !doubted {
		return nil
	}
	candidates, bare := q.flags(s), strings.TrimLeft(s.Text, "-")
	if slices.Contains(candidates, s.Text) {
		return nil
	}
	long := strings.HasPrefix(s.Text, "--")
	if s.Tool != nil && !q.unrun { // go --version
		for _, command := range s.Tool.Commands {
			if command == bare || command == "version" && strings.EqualFold(bare, "v") || fuzzy.Distance(bare, command) <= 0.8 && len(bare) > 4 {
				found = append(found, q.respell(s, command, 0.6+fuzzy.Distance(bare, command[:min(len(command), len(bare))])))
			}
		}
	}
	switch listed := q.listedFor(s); {
	case !named && !q.unrun && slices.Contains(listed, s.Text):
	case len(bare) == 1 && named && strings.EqualFold(bare, "v") && len(s.Call.Words) == 2:
		found = append(found, q.respell(s, "--version", 1.2))
	case len(bare) <= 3 && long && named && !slices.Contains(listed, s.Text[1:]) && len(slips(s.Text, candidates, 1)) == 0: // ls --la
		found = append(found, q.respell(s, s.Text[1:], 1.1))
	case len(bare) <= 2 && !long, len(bare) == 3 && !long && !named && !slices.Contains(candidates, "-"+s.Text): // a cluster
	case q.unrun && !named && len(bare) < 5:
	case !long && !slices.Contains(candidates, "-"+s.Text) && slices.Contains(slices.Concat(listed, words().CommonFlags), "-"+s.Text):
		found = append(found, q.respell(s, "-"+s.Text, 0.6))
	default:
		if !q.unrun {
			candidates = slices.Concat(candidates, listed)
		}
		chosen := q.choose(s, candidates, named)
		if len(chosen) == 0 && !long && !q.unrun { // two faults: a dash and a slip
			for _, m := range favoured(slips("-"+s.Text, candidates, plainSlip), nil) {
				chosen = append(chosen, q.respell(s, m.text, m.cost+0.5))
			}
		}
		if len(chosen) == 0 && named {
			for _, m := range favoured(slips(s.Text, words().CommonFlags, plainSlip), nil) {
				chosen = append(chosen, q.respell(s, m.text, m.cost+0.5))
			}
		}
		found = append(found, chosen...)
	}
	return found
}

// name mends an operand or a value that names something other than a file: a branch, a script, a choice.
func (q *inquiry) name(s slot) (found []proposal) {
	if s.Index < 0 || s.Text == "" || s.Glob || s.Kind == grammar.Doomed || s.Kind == grammar.New || s.Kind == grammar.Phrase {
		return nil
	}
	var unnamed []string
	if s.Kind == grammar.Unknown && s.Operand {
		unnamed = words().Complaints.Command
	}
	doubted, named := q.doubted(s, unnamed)
	if !doubted {
		return nil
	}
	candidates, listed := q.known(s)
	if slices.Contains(candidates, s.Text) || s.Kind != grammar.Script && inventory.Exists(q.line.Path(s.Word, s.Dir)) && s.Kind != grammar.Class {
		return nil
	}
	switch {
	case q.unrun && !listed, q.unrun && s.Kind == grammar.Module && !named:
		return nil
	case s.Kind == grammar.Ref || s.Kind == grammar.RefOrPath:
		found = q.revision(s, candidates, named)
	case s.Kind == grammar.Module && slices.Contains(words().PythonPrograms, s.Text):
		return nil // it is not installed
	case s.Kind == grammar.Class && slices.Contains(candidates, strings.TrimSuffix(s.Text, ".class")):
		return []proposal{q.respell(s, strings.TrimSuffix(s.Text, ".class"), 0.3)}
	case s.Kind == grammar.Module && slices.Contains(candidates, moduleOf(s.Text)), s.Kind == grammar.Module && strings.HasSuffix(s.Text, ".py"):
		return []proposal{q.respell(s, moduleOf(s.Text), 0.3)}
	case !named && !listed:
		found = q.choose(s, q.listedFor(s), false)
	case listed || s.Kind == grammar.Unknown || s.Kind == grammar.Text:
		found = q.choose(s, candidates, named)
	}
	if s.Operand && named && !q.unrun && slices.Contains(s.Tool.Flags(), "--"+s.Text) { // git commit amend
		found = append(found, q.respell(s, "--"+s.Text, 1))
	}
	return found
}

func moduleOf(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".")
}

var refName = pattern(`[^~^:@.][^~^:@.]*(?:\.[^~^:@.]+)*`)

// revision mends the names in an expression such as mian..HEAD~2.
func (q *inquiry) revision(s slot, refs []string, named bool) []proposal {
	for _, at := range refName().FindAllStringIndex(s.Text, -1) {
		name := s.Text[at[0]:at[1]]
		if slices.Contains(refs, name) || strings.Trim(name, "0123456789abcdef") == "" || strings.HasPrefix(name, "{") {
			continue
		}
		if name == s.Text {
			return q.choose(s, refs, named)
		}
		if near := nearest(name, refs); len(near) > 0 && named && s.Raw == s.Text { // typed bare, so ~ and ^ need no quotes
			span := cmdline.Span{Start: s.Start + at[0], End: s.Start + at[1]}
			return []proposal{q.edit(s.Call, span, q.line.Quote(near[0].text), near[0].cost, "%s → %s", name, near[0].text)}
		}
	}
	return nil
}

// respaced mends a missing, stray or shifted space after one of some names: gitstatus, gi t, gi tstatus.
func (q *inquiry) respaced(s slot, names []string) (found []proposal) {
	try := func(span cmdline.Span, first, second string, cost float64) {
		if !slices.Contains(names, first) {
			return
		}
		p := q.edit(s.Call, span, strings.TrimSpace(first+" "+second), cost, "a space was out of place")
		again := q.about(p.line)
		sound := func(other slot) bool { return other.Start == span.Start+len(first)+1 && again.sound(other) }
		if second == "" || slices.ContainsFunc(again.slots, sound) {
			found = append(found, p)
		}
	}
	for at := 1; at < len(s.Raw); at++ {
		try(s.Span, s.Raw[:at], s.Raw[at:], 0.55)
		if s.Raw[at] == '-' && at+2 < len(s.Raw) { // git-status
			try(s.Span, s.Raw[:at], s.Raw[at+1:], 0.5)
		}
	}
	if next, more := q.next(s); more && next.Start == s.End+1 {
		both, span := s.Raw+next.Raw, cmdline.Span{Start: s.Start, End: next.End}
		try(span, both, "", 0.5)
		for _, at := range []int{len(s.Raw) - 2, len(s.Raw) - 1, len(s.Raw) + 1, len(s.Raw) + 2} {
			if at > 0 && at < len(both) {
				try(span, both[:at], both[at:], 0.15)
			}
		}
	}
	return found
}
