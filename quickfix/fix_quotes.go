package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// maxJoined is how many words one name with spaces is looked for in.
const maxJoined = 6

// missingQuotes mends words that the shell split, expanded or choked on.
func (q *inquiry) missingQuotes() (found []proposal) {
	choked := q.chokedOnParens()
	split := choked || q.output.says("too many arguments", "string not in pwd", "too many args", "extra operand", "positional parameter") ||
		slices.ContainsFunc(q.slots, func(s slot) bool { return q.output.about(s) != 0 && !q.sound(s) })
	for _, call := range q.line.Calls {
		slots := q.slotsOf(call)
		for i, s := range slots {
			if split {
				found = slices.Concat(found, q.spacedName(slots[i:]), q.spacedPhrase(slots[i:], choked))
			}
			expanded := s.Glob && (q.output.says("no matches found: "+strings.ToLower(s.Text), "no matches for wildcard") && q.meantLiterally(s) ||
				q.output.says("paths must precede expression") && !s.Operand)
			if s.Literal && (expanded || choked && strings.ContainsAny(s.Raw, "()") && s.Raw == s.Text && s.Kind != grammar.Program) {
				p := q.edit(call, s.Span, q.line.Quote(s.Text), 0.7, "%s needs quotes", s.Text)
				found = append(found, p.backed(byGrammar))
			}
		}
	}
	// A line that still does not parse is no fix.
	return slices.DeleteFunc(found, func(p proposal) bool { return q.about(p.line).line.StrayParens })
}

var substituted = pattern(`\(([^\s()]+)`)

// chokedOnParens reports whether the shell took parentheses for syntax. Fish and PowerShell run
// what is in them, which is as meant unless they then miss that command.
func (q *inquiry) chokedOnParens() bool {
	if !q.line.StrayParens {
		return false
	}
	if q.output.says("unknown command", "not recognized") {
		return slices.ContainsFunc(substituted().FindAllStringSubmatch(q.line.Text, -1), func(match []string) bool {
			_, _, named := cutWord(q.output.text, match[1], false)
			return named && !q.installed(match[1])
		})
	}
	return q.output.says("syntax error", "parse error", "unknown file attribute", "no matches", "bad pattern")
}

// meantLiterally tells a pattern for the program, or a URL, from a wildcard that matched no file.
func (q *inquiry) meantLiterally(s slot) bool {
	return s.Kind == grammar.Text || s.Kind == grammar.Phrase || s.Kind == grammar.Unknown && !strings.Contains(s.Text, "*") || strings.Contains(s.Text, ":")
}

func (q *inquiry) joined(slots []slot) (word cmdline.Word, ok bool) {
	word = slots[0].Word
	for _, s := range slots[1:] {
		gap := q.line.Raw(cmdline.Span{Start: word.End, End: s.Start})
		if !s.Literal || gap == "" || strings.TrimSpace(gap) != "" {
			return word, false
		}
		word.Text, word.End = word.Text+gap+s.Text, s.End
	}
	return word, word.Literal
}

// spacedName joins the first words into the name of a file that exists.
func (q *inquiry) spacedName(slots []slot) []proposal {
	first := slots[0]
	if q.command.Host != "" || first.Kind == grammar.Flag || first.Kind == grammar.Subcommand || first.Kind == grammar.Program && q.runnable(first) {
		return nil
	}
	for count := min(len(slots), maxJoined); count > 1; count-- {
		word, ok := q.joined(slots[:count])
		if !ok {
			continue
		}
		whole := first
		whole.Word = word
		if inventory.Exists(q.line.Path(word, first.Dir)) {
			const why = "the name has a space, so it needs quotes"
			return []proposal{q.edit(first.Call, word.Span, q.line.Respell(word, word.Text), 0.1, why).backed(byDisk)}
		}
		if first.Kind == grammar.DeleteTarget || q.sound(first) {
			continue
		}
		for _, m := range q.respelled(whole, inventory.Exists) {
			if m.cost <= plainSlip {
				return []proposal{q.guessAt(whole, match{m.text, m.cost + 0.1}, byDisk)}
			}
		}
	}
	return nil
}

// spacedPhrase joins a message or a pattern with the words after it that name nothing.
func (q *inquiry) spacedPhrase(slots []slot, choked bool) []proposal {
	first, count := slots[0], 1
	if first.Kind != grammar.Phrase && (first.Kind != grammar.Text || !choked) || first.Raw != first.Text {
		return nil
	}
	end := len(slots)
	if first.Operand && first.Kind == grammar.Phrase && slots[end-1].Kind == grammar.Path && first.Call.Start == first.Call.Statement.Start {
		end-- // grep needs its file
	}
	for i := 1; i < end && slots[i].Operand; i++ {
		if q.sound(slots[i]) {
			continue
		}
		if choked || q.output.about(slots[i]) != 0 || count > 1 {
			count = i + 1
		}
	}
	word, ok := q.joined(slots[:count])
	if count == 1 || !ok {
		return nil
	}
	cost := 0.5
	if count == 2 && !choked {
		cost = 1.1 // a slip in a file's name is likelier
	}
	const why = "the words belong together, so they need quotes"
	return []proposal{q.edit(first.Call, word.Span, q.line.Quote(word.Text), cost, why).backed(byGrammar)}
}
