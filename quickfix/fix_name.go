package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// name mends an operand or a value that names something other than a file: a branch, a script, a choice.
func (q *inquiry) name(s slot) (found []proposal) {
	if s.Index < 0 || s.Text == "" || s.Glob || s.Kind == grammar.DeleteTarget || s.Kind == grammar.New || s.Kind == grammar.Phrase {
		return nil
	}
	var unnamed []string
	if s.Operand && s.Kind != grammar.Text {
		unnamed = words().Complaints.Command
	}
	doubted, named := q.doubted(s, unnamed)
	if !doubted || q.isSpeaker(s) {
		return nil
	}
	candidates, listed := q.known(s)
	noFile := s.Kind == grammar.Script || s.Kind == grammar.Class || s.Kind == grammar.Module
	if slices.Contains(candidates, s.Text) || !noFile && inventory.Exists(q.line.Path(s.Word, s.Dir)) {
		return nil
	}
	switch {
	case named && strings.Contains(s.Text, "::"):
		return q.testName(s)
	case q.unrun && !listed, q.unrun && s.Kind == grammar.Module && !named:
		return nil
	case s.Kind == grammar.Ref || s.Kind == grammar.RefOrPath:
		found = q.revision(s, candidates, named)
	case s.Kind == grammar.Module && slices.Contains(words().PythonPrograms, s.Text):
		return nil // it is not installed
	case s.Kind == grammar.Class && slices.Contains(candidates, strings.TrimSuffix(s.Text, ".class")):
		return []proposal{q.respell(s, strings.TrimSuffix(s.Text, ".class"), 0.3).backed(byDisk)}
	case s.Kind == grammar.Module && slices.Contains(candidates, moduleOf(s.Text)), s.Kind == grammar.Module && strings.HasSuffix(s.Text, ".py"):
		return []proposal{q.respell(s, moduleOf(s.Text), 0.3).backed(byGrammar)}
	case !named && !listed:
		found = q.choose(s, q.listedFor(s), false)
	case listed || s.Kind == grammar.Unknown || s.Kind == grammar.Text:
		found = q.choose(s, candidates, named)
	}
	if named && !q.unrun && q.lacksDashes(s) {
		found = append(found, q.respell(s, "--"+s.Text, 1).backed(byGrammar))
	}
	return found
}

// isSpeaker reports whether a word is a command that has run, and is named only because it signs its messages.
func (q *inquiry) isSpeaker(s slot) bool {
	free := s.Kind == grammar.Unknown || s.Kind == grammar.Text
	return free && q.output.signedBy(s.Text) && (q.isSentElsewhere(s) || q.installed(s.Text))
}

// lacksDashes reports whether an operand may be meant as a flag of its tool, as in `git commit amend`.
func (q *inquiry) lacksDashes(s slot) bool {
	isFlag := s.Operand && slices.Contains(s.Tool.Flags(), "--"+s.Text)
	return isFlag && !q.output.signedBy(s.Text) && !q.isSentElsewhere(s)
}

var definition = pattern(`(?:def|class) (\w+)`)

// testName mends a part of file::class::function.
func (q *inquiry) testName(s slot) (found []proposal) {
	parts, file := strings.Split(s.Text, "::"), s
	file.Text = parts[0]
	at, matches := 0, q.respelled(file, inventory.IsFile)
	var defined []string
	for _, match := range definition().FindAllStringSubmatch(files.Text(q.line.Path(file.Word, s.Dir)), -1) {
		defined = append(defined, match[1])
	}
	if wrong := slices.IndexFunc(parts[1:], func(name string) bool { return !slices.Contains(defined, name) }); defined != nil && wrong >= 0 {
		at, matches = wrong+1, favoured(nearest(parts[wrong+1], defined), nil)
	}
	for _, m := range matches {
		parts[at] = m.text
		found = append(found, q.guessAt(s, match{strings.Join(parts, "::"), m.cost}, byDisk))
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
			p := q.edit(s.Call, span, q.line.Quote(near[0].text), near[0].cost, "%s → %s", name, near[0].text)
			whole := s.Text[:at[0]] + near[0].text + s.Text[at[1]:]
			p.guesses = []guess{{text: whole, loose: isLoose(name, near[0].text)}}
			return []proposal{p.backed(byDisk)}
		}
	}
	return nil
}
