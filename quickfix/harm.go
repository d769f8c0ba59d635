package quickfix

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/quickfix/cmdline"
	"github.com/termlsp/termlsp/quickfix/grammar"
	"github.com/termlsp/termlsp/quickfix/inventory"
)

// feedsDeletion reports whether a word helps to choose what the line deletes: the directory of
// `cd x && rm *`, `find x -delete` or `ls x | xargs rm`. Such a word is never guessed.
func (q *inquiry) feedsDeletion(s slot) bool {
	return slices.ContainsFunc(q.slots, func(other slot) bool {
		reached := other.Call.Statement == s.Call.Statement || s.Call.Moves() && other.Start > s.Start
		return reached && deletes(other)
	})
}

func deletes(s slot) bool {
	if s.Kind == grammar.Flag {
		return slices.Contains(words().DeletingFlags, s.Text)
	}
	runs := s.Kind == grammar.Program || s.Kind == grammar.Subcommand || s.Program.Text == "find"
	return s.Kind == grammar.Doomed || runs && slices.Contains(words().Deleting, filepath.Base(s.Text))
}

// overwrites reports whether a fix would replace what a file holds. That needs a second look,
// since a part of the line is a guess.
func (q *inquiry) overwrites(p proposal) bool {
	fix := q.about(p.line)
	return slices.ContainsFunc(fix.slots, func(s slot) bool {
		file := fix.line.Path(s.Word, s.Dir)
		switch {
		case s.Kind == grammar.Flag:
			return slices.Contains([]string{"sed", "perl"}, s.Program.Text) && inPlace().MatchString(s.Text)
		case s.Kind == grammar.RefOrPath && s.Tool.Name == "git checkout":
			return !slices.Contains(q.refs(s.Dir), s.Text) && (s.Glob || inventory.Exists(file))
		case s.Kind != grammar.New && s.Kind != grammar.Into, appendedTo(s):
			return false
		case s.Index >= 0 && !s.Operand && strings.Contains(q.line.Text, " "+s.Raw): // gcc -o, as it was typed
			return false
		}
		return hasContents(file) || slices.ContainsFunc(fix.slotsOf(s.Call), func(source slot) bool {
			return source.Kind == grammar.Path && hasContents(filepath.Join(file, filepath.Base(source.Text)))
		})
	})
}

var inPlace = pattern(`^-[a-zA-Z]*i|^--in-place`)

func appendedTo(s slot) bool {
	if s.Program.Text == "tee" {
		return slices.ContainsFunc(s.Call.Words, func(word cmdline.Word) bool { return word.Text == "-a" })
	}
	return slices.ContainsFunc(s.Call.Redirects, func(r cmdline.Redirect) bool { return r.Target.Span == s.Span && strings.HasSuffix(r.Op, ">>") })
}

func hasContents(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
