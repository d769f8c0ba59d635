package quickfix

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// harms reports whether a proposal must not be offered at all, whichever mechanism made it.
func (q *inquiry) harms(p proposal) bool {
	mended := q.about(p.line)
	stakes := mended.stakes()
	switch {
	case stakes.Wipes, q.guessesWhatIsLost(p, mended), q.fetchesUnknown(p, mended), q.pullsOverRewrite(mended):
		return true
	case q.overwritesByGuess(p, mended):
		return true
	case !stakes.Destroys && !q.forces(mended):
		return false
	case p.printed: // Advice may press a deletion that was asked for, but not start another.
		namesMore := slices.ContainsFunc(q.newIn(mended), func(s slot) bool { return s.Kind != grammar.Flag })
		return !q.stakes().Destroys || namesMore
	}
	return p.isLoose() && !q.stakes().Destroys
}

// newIn lists the words of a mended line that were not typed.
func (q *inquiry) newIn(mended *inquiry) []slot {
	return slices.DeleteFunc(slices.Clone(mended.slots), func(s slot) bool {
		return slices.ContainsFunc(q.slots, func(typed slot) bool { return typed.Text == s.Text })
	})
}

// stakes is what the whole line would do.
func (q *inquiry) stakes() policy.Effects {
	return q.stakesOf(cmdline.Span{End: len(q.line.Text)}, q.command.Cwd)
}

// stakesOf is what a part of the line would do, by the policy's knowledge of tools and by its verbs.
func (q *inquiry) stakesOf(span cmdline.Span, dir string) policy.Effects {
	effects := q.effects(q.line.Raw(span), dir)
	onlyMoves := len(q.line.Calls) == 1 && q.line.Calls[0].Moves()
	effects.OnlyReads = effects.OnlyReads || onlyMoves
	if !effects.OnlyReads && !effects.Destroys {
		effects.Destroys = slices.ContainsFunc(q.slots, func(s slot) bool {
			return span.Start <= s.Start && s.End <= span.End && destroys(s)
		})
	}
	return effects
}

// namesAction reports whether a word says what is done, and not what it is done to.
func namesAction(s slot) bool {
	switch s.Kind {
	case grammar.Program, grammar.Packaged, grammar.Module, grammar.Source, grammar.Class,
		grammar.Subcommand, grammar.Script, grammar.Target, grammar.Flag:
		return true
	}
	return false
}

// destroys reports whether a word is a destroying verb. Any operand of an unknown kind may be a
// verb, and so may any text that is sent elsewhere, such as a query.
func destroys(s slot) bool {
	mayBeVerb := s.Kind == grammar.Unknown && s.Operand && !strings.ContainsAny(s.Text, "./")
	sent := s.Kind == grammar.Phrase || s.Kind == grammar.Text || strings.Contains(s.Text, " ")
	mayBeVerb = mayBeVerb || sent && worksElsewhere(s)
	switch {
	case s.Kind == grammar.DeleteTarget:
		return true
	case !namesAction(s) && !mayBeVerb:
		return false
	case s.Kind == grammar.Flag && (s.Text == "--rm" || strings.HasPrefix(s.Text, "--no-")):
		return false // A container that removes itself takes nothing else with it.
	}
	text := s.Text
	if namesAction(s) {
		text = filepath.Base(text)
	}
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words().Destroying, part) })
}

// guessesWhatIsLost reports whether a guessed word helps to choose what the line destroys or
// overwrites: the target itself, the input of `xargs rm`, or the directory of `cd x && rm *`.
func (q *inquiry) guessesWhatIsLost(p proposal, mended *inquiry) bool {
	for _, s := range mended.slots {
		guessed := slices.ContainsFunc(p.guesses, func(g guess) bool { return g.text == s.Text })
		if !guessed || namesAction(s) || s.Kind == grammar.Unknown && destroys(s) {
			continue
		}
		if (s.Kind == grammar.Ref || s.Kind == grammar.Remote) && s.Tool.Name != "git push" {
			continue // What git rebases onto, or pulls from, is left as it is.
		}
		reach := s.Call.Statement
		if s.Call.Moves() {
			reach.End = len(mended.line.Text)
		}
		if mended.stakesOf(reach, s.Call.Dir).Destroys || slices.Contains(q.overwritten(mended), s) {
			return true
		}
	}
	return false
}

// overwritesByGuess reports whether a guessed program would write over a file among its arguments,
// which the typed one might only have read: `mmv a b` is no `mv a b`.
func (q *inquiry) overwritesByGuess(p proposal, mended *inquiry) bool {
	for _, g := range p.guesses {
		// A flag such as sed's -i asks for it in so many words, unless it was meant for another tool.
		byIt := func(s slot) bool { return s.Program.Text == g.text && (s.Kind != grammar.Flag || g.untried) }
		if g.program && slices.ContainsFunc(q.overwritten(mended), byIt) {
			return true
		}
	}
	return false
}

// forces reports whether a mended line overrides a refusal or a check that the typed one did not.
func (q *inquiry) forces(mended *inquiry) bool {
	return slices.ContainsFunc(q.newIn(mended), func(s slot) bool {
		if s.Text == "-f" { // It is also short for "file" and "follow", but those are not added to get past an error.
			return s.Tool != nil && s.Tool.Name == "git add" || mended.head() == q.head()
		}
		return slices.ContainsFunc(words().Forcing, func(start string) bool {
			return s.Text == start || strings.Contains(start, "-") && strings.HasPrefix(s.Text, start)
		})
	})
}

// repeatsWork reports whether a proposal does again a part of the line that has already changed something.
func (q *inquiry) repeatsWork(p proposal) bool {
	if q.line.StrayParens { // The shell ran none of it.
		return false
	}
	return slices.ContainsFunc(q.line.Calls, func(call *cmdline.Call) bool {
		part := call.Statement
		from := min(p.from, part.Start)
		ran := part.End <= p.from || strings.ContainsAny(q.line.Text[from:part.Start], ";\n")
		kept := strings.Contains(p.line, q.line.Raw(part))
		return ran && kept && !call.Moves() && !q.stakesOf(part, call.Dir).OnlyReads
	})
}

// overwritten lists the words of a mended line by which it would replace what a file holds.
func (q *inquiry) overwritten(mended *inquiry) (found []slot) {
	for _, s := range mended.slots {
		ownOutput := s.Index >= 0 && !s.Operand && s.Kind == grammar.New && strings.Contains(q.line.Text, " "+s.Raw)
		if !ownOutput && mended.overwrites(s) { // What gcc -o names is meant to be replaced.
			found = append(found, s)
		}
	}
	return found
}

func (q *inquiry) overwrites(s slot) bool {
	file := q.line.Path(s.Word, s.Dir)
	switch {
	case s.Kind == grammar.Flag:
		return inPlace().MatchString(s.Program.Text + " " + s.Text)
	case s.Kind == grammar.RefOrPath && s.Tool.Name == "git checkout":
		return !slices.Contains(q.refs(s.Dir), s.Text) && (s.Glob || inventory.Exists(file))
	case s.Kind != grammar.New && s.Kind != grammar.Into, appendedTo(s):
		return false
	case s.Program.Text == "touch", s.Program.Text == "mkdir":
		return false
	}
	return hasContents(file) || slices.ContainsFunc(q.slotsOf(s.Call), func(source slot) bool {
		if source.Kind != grammar.Path || !inventory.IsDir(file) {
			return false
		}
		inside := filepath.Join(file, filepath.Base(source.Text))
		return source.Glob && len(q.entries(file)) > 0 || hasContents(inside) || len(q.entries(inside)) > 0
	})
}

// inPlace matches a program with the flag by which it changes its files for good.
var inPlace = pattern(`^(?:g?sed|perl|yq) (?:-[a-zA-Z]*i|--in-?place)|^ch(?:mod|own|grp) (?:-[a-z]*R|--recursive)`)

func appendedTo(s slot) bool {
	if s.Program.Text == "tee" {
		return slices.ContainsFunc(s.Call.Words, func(word cmdline.Word) bool { return word.Text == "-a" })
	}
	return slices.ContainsFunc(s.Call.Redirects, func(r cmdline.Redirect) bool {
		return r.Target.Span == s.Span && strings.HasSuffix(r.Op, ">>")
	})
}

func hasContents(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
