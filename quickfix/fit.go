package quickfix

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// fit is how well a call's arguments suit a program that was guessed for it. It is what tells a
// slip from a real program that is not installed: `mc ls store` is one key from mv, but names no file.
type fit int

const (
	misfit    fit = iota // the program would refuse them
	possible             // they say nothing either way
	plausible            // they would suit it, and others too: a file that exists, or a short flag
	proven               // they are its own: a subcommand in its project, a target, or a script in its language
	repeated             // the same program has worked with the same first argument
)

// fitAt judges the arguments of the program that starts at an offset. With lenient, an argument
// that holds a plain slip of its own counts as if it were right.
func (q *inquiry) fitAt(start int, lenient bool) fit {
	at := slices.IndexFunc(q.slots, func(s slot) bool { return s.Start == start && s.Kind == grammar.Program })
	if at < 0 {
		return misfit
	}
	program := q.slots[at]
	arguments := slices.DeleteFunc(q.slotsOf(program.Call), func(s slot) bool { return s.Index <= program.Index })
	best := q.shapeFit(program, arguments)
	for _, s := range arguments {
		each := q.argumentFit(s)
		if each == misfit && (lenient || s.Kind == grammar.Subcommand) && q.nearlyRight(s) {
			each = plausible
		}
		if each == misfit && lenient && s.Kind == grammar.Subcommand && inProject(s.Tool.Root(), s.Dir) {
			each = possible // It may be a plugin, or an alias that is defined elsewhere.
		}
		if each == misfit || best == misfit {
			return misfit
		}
		best = max(best, each)
		if s.Kind == grammar.Subcommand || s.Program.Start != start {
			break // A fault in what follows is no longer the program's name.
		}
	}
	if best != misfit && q.workedBefore(program) {
		return repeated
	}
	return best
}

// restFit judges what follows the subcommand, script or target at an offset, for a line whose
// program was left out. Operands of which none is known to be right belong to some other program.
func (q *inquiry) restFit(start int) fit {
	at := slices.IndexFunc(q.slots, func(s slot) bool { return s.Start == start })
	if at < 0 {
		return misfit
	}
	best := possible
	for _, s := range q.slotsOf(q.slots[at].Call) {
		if s.Start <= start {
			continue
		}
		each := q.argumentFit(s)
		if s.Kind == grammar.Phrase && !s.Operand { // This is the message of `commit -m`.
			each = plausible
		}
		if each >= plausible && s.Kind != grammar.Unknown {
			return each
		}
		if s.Operand || each == misfit {
			best = misfit
		}
	}
	return best
}

// shapeFit judges the number of a program's operands, and what it is run on.
func (q *inquiry) shapeFit(program slot, arguments []slot) fit {
	tool := grammar.Find(program.Text)
	if tool == nil {
		return possible
	}
	given := 0
	for _, s := range arguments {
		switch {
		case s.Text == "--help" || s.Text == "--version":
			return plausible
		case s.Glob, !s.Literal, s.Kind == grammar.Into, s.Kind == grammar.Phrase:
			given += tool.Needs // It may stand for any number of them.
		case s.Operand:
			given++
		}
	}
	fed := tool.Filter && q.hasInput(program)
	switch {
	case given < tool.Needs && !fed:
		return misfit
	case fed, given == 0 && tool.TakesNoOperand():
		return plausible
	case len(arguments) == 0 && len(tool.Commands) == 0 && inProject(tool, program.Dir): // This is a bare make.
		return plausible
	}
	return possible
}

// hasInput reports whether a pipe or a redirection feeds a slot's call.
func (q *inquiry) hasInput(s slot) bool {
	before := strings.TrimRight(q.line.Text[:s.Call.Start], " \t\n&")
	piped := strings.HasSuffix(before, "|") && !strings.HasSuffix(before, "||")
	return piped || strings.Contains(q.line.Raw(s.Call.Statement), "<")
}

func inProject(tool *grammar.Tool, dir string) bool {
	return tool.Marker != "" && inventory.Above(dir, strings.Fields(tool.Marker)...) != ""
}

// isTypical reports whether an operand has the form that its tool's usually have.
func isTypical(s slot) bool {
	return s.Operand && s.Tool != nil && s.Tool.Like != "" && regexp.MustCompile(s.Tool.Like).MatchString(s.Text)
}

func (q *inquiry) argumentFit(s slot) fit {
	if isTypical(s) {
		return plausible
	}
	if !s.Literal || s.Glob || s.Text == "-" {
		return possible
	}
	switch s.Kind {
	case grammar.Flag:
		return q.flagFit(s)
	case grammar.Subcommand:
		if inProject(s.Tool.Root(), s.Dir) {
			return fitIf(q.sound(s) || s.Tool.Scripts != "" && slices.Contains(q.scripts(s.Dir), s.Text), proven)
		}
		return fitIf(q.sound(s), plausible)
	case grammar.Program, grammar.Target, grammar.Script, grammar.Class, grammar.Remote, grammar.Ref, grammar.RefOrPath:
		return fitIf(q.sound(s), proven)
	case grammar.Module:
		return max(possible, fitIf(q.sound(s), proven))
	case grammar.Surplus:
		return misfit
	case grammar.Unknown:
		return max(possible, fitIf(s.Tool != nil && q.sound(s), plausible))
	case grammar.Text, grammar.Phrase, grammar.New, grammar.Into, grammar.Packaged:
		return possible
	}
	return q.fileFit(s)
}

func fitIf(right bool, then fit) fit {
	if right {
		return then
	}
	return misfit
}

func (q *inquiry) fileFit(s slot) fit {
	file := q.line.Path(s.Word, s.Dir)
	switch {
	case !inventory.Exists(file):
		return fitIf(strings.Contains(s.Text, ":") || q.madeEarlier(s), possible)
	case s.Kind == grammar.Dir || s.Kind == grammar.Workdir:
		return fitIf(inventory.IsDir(file), plausible)
	case s.Kind == grammar.File:
		return fitIf(!inventory.IsDir(file), plausible)
	case s.Kind == grammar.Source && words().Interpreters[filepath.Ext(file)] != nil:
		return fitIf(reads(s.Tool.Name, filepath.Ext(file)), proven)
	}
	return plausible
}

func (q *inquiry) flagFit(s slot) fit {
	long := strings.HasPrefix(s.Text, "--")
	switch {
	case long && slices.Contains(words().CommonFlags, s.Text):
		return possible
	case !long && s.Tool != nil && s.Tool.Letters != "":
		return fitIf(s.Tool.HasLetters(s.Text), plausible)
	case len(s.Text) == len("-x"):
		return possible // Most programs have most letters.
	case slices.Contains(q.flags(s), s.Text):
		return plausible
	case !long:
		return fitIf(s.Tool == nil || len(s.Tool.Commands) == 0, possible)
	}
	return fitIf(len(q.flagsInFile(s)) == 0, possible)
}

// nearlyRight reports whether a word holds one plain slip.
func (q *inquiry) nearlyRight(s slot) bool {
	return s.Kind != grammar.Program && slices.ContainsFunc(q.wrongWord(s), func(p proposal) bool {
		return p.cost < plainSlip && !p.isLoose()
	})
}

// workedBefore reports whether a line that succeeded started with this program and its first argument.
func (q *inquiry) workedBefore(program slot) bool {
	start := []string{program.Raw}
	if first, found := q.next(program); found {
		start = append(start, first.Raw)
	}
	return slices.ContainsFunc(q.Worked, func(line string) bool {
		fields := strings.Fields(line)
		return slices.Equal(fields[:min(len(fields), 2)], start)
	})
}
