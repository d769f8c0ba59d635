package quickfix

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// fit is how well a call's arguments suit a program that was guessed for it. It is what tells a typo
// from a real program that is not installed: `mc ls store` is one key from mv, but names no file.
type fit int

const (
	fitNone      fit = iota // The program would refuse them.
	fitPossible             // They say nothing either way.
	fitPlausible            // They would suit it, and others too: a file that exists, or a short flag.
	fitProven               // They are its own: a subcommand in its project, a target, or a script in its language.
	fitRepeated             // The same program has worked with the same first argument.
)

// cost is what a program with this fit pays, or gains, among its rivals.
func (f fit) cost() float64 {
	switch f {
	case fitNone:
		return penaltyMisfit
	case fitPlausible:
		return -bonusPlausibleFit
	case fitProven, fitRepeated:
		return -bonusProvenFit
	}
	return 0
}

func (f fit) support() support {
	switch f {
	case fitRepeated:
		return byHistory
	case fitProven, fitPlausible:
		return byGrammar
	}
	return unsupported
}

// fitIf returns f if a condition holds, and else fitNone.
func fitIf(condition bool, f fit) fit {
	if condition {
		return f
	}
	return fitNone
}

// programFit judges the arguments of the program that starts at an offset. With lenient, an argument
// that holds one typo of its own counts as if it were right.
func (a *analyzer) programFit(start int, lenient bool) fit {
	at := slices.IndexFunc(a.slots, func(s slot) bool { return s.Start == start && s.Kind == grammar.Program })
	if at < 0 {
		return fitNone
	}
	program := a.slots[at]
	arguments := slices.DeleteFunc(a.slotsOf(program.Call), func(s slot) bool { return s.Index <= program.Index })
	best := a.operandCountFit(program, arguments)
	if best == fitNone {
		return fitNone
	}
	for _, s := range arguments {
		isSubcommand := s.Kind == grammar.Subcommand
		each := a.argumentFit(s)
		if each == fitNone {
			switch {
			case (lenient || isSubcommand) && a.hasOneTypo(s):
				each = fitPlausible
			case lenient && isSubcommand && inProject(s.Tool.Root(), s.Dir):
				each = fitPossible // It may be a plugin, or an alias that is defined elsewhere.
			default:
				return fitNone
			}
		}
		best = max(best, each)
		if isSubcommand || s.Program.Start != start {
			break // A fault in what follows says nothing about the program's name.
		}
	}
	if a.workedBefore(program) {
		return fitRepeated
	}
	return best
}

// restFit judges what follows the subcommand, script or target at an offset, for a line whose
// program was left out. Operands of which none is known to be right belong to some other program.
func (a *analyzer) restFit(start int) fit {
	at := slices.IndexFunc(a.slots, func(s slot) bool { return s.Start == start })
	if at < 0 {
		return fitNone
	}
	result := fitPossible
	for _, s := range a.slotsOf(a.slots[at].Call) {
		if s.Start <= start {
			continue
		}
		each := a.argumentFit(s)
		if s.Kind == grammar.MultiwordText && !s.Operand { // This is the message of `commit -m`.
			each = fitPlausible
		}
		if each >= fitPlausible && s.Kind != grammar.Unknown {
			return each
		}
		if s.Operand || each == fitNone {
			result = fitNone
		}
	}
	return result
}

// operandCountFit judges whether a program is given enough to work on.
func (a *analyzer) operandCountFit(program slot, arguments []slot) fit {
	tool := grammar.Find(program.Text)
	if tool == nil {
		return fitPossible
	}
	given := 0
	for _, s := range arguments {
		switch {
		case s.Text == "--help" || s.Text == "--version":
			return fitPlausible
		case s.Glob, !s.Literal, s.Is(grammar.DestinationDir, grammar.MultiwordText):
			given += tool.MinOperands // It may stand for any number of them.
		case s.Operand:
			given++
		}
	}
	switch {
	case tool.Filter && a.hasInput(program):
		return fitPlausible
	case given < tool.MinOperands:
		return fitNone
	case given == 0 && tool.TakesNoOperand():
		return fitPlausible
	case len(arguments) == 0 && len(tool.Commands) == 0 && inProject(tool, program.Dir): // This is a bare make.
		return fitPlausible
	}
	return fitPossible
}

// hasInput reports whether a pipe or a redirection feeds a slot's call.
func (a *analyzer) hasInput(s slot) bool {
	before := strings.TrimRight(a.line.Text[:s.Call.Start], " \t\n&")
	piped := strings.HasSuffix(before, "|") && !strings.HasSuffix(before, "||")
	return piped || strings.Contains(a.line.Raw(s.Call.Statement), "<")
}

// inProject reports whether dir is in a project of a tool, as it is in git's below a .git.
func inProject(tool *grammar.Tool, dir string) bool {
	return tool.Marker != "" && inventory.Above(dir, strings.Fields(tool.Marker)...) != ""
}

// hasTypicalForm reports whether the grammar has a pattern for the operands of a slot's tool.
func hasTypicalForm(s slot) bool { return s.Tool != nil && s.Tool.TypicalOperand != "" }

// isTypical reports whether an operand matches that pattern.
func isTypical(s slot) bool {
	return s.Operand && hasTypicalForm(s) && regexp.MustCompile(s.Tool.TypicalOperand).MatchString(s.Text)
}

// argumentFit judges one argument.
func (a *analyzer) argumentFit(s slot) fit {
	if isTypical(s) {
		return fitPlausible
	}
	if !s.Literal || s.Glob || s.Text == "-" {
		return fitPossible
	}
	switch s.Kind {
	case grammar.Flag:
		return a.flagFit(s)
	case grammar.Subcommand:
		if !inProject(s.Tool.Root(), s.Dir) {
			return fitIf(a.isValid(s), fitPlausible)
		}
		isScript := s.Tool.Scripts != "" && slices.Contains(a.scripts(s.Dir), s.Text)
		return fitIf(isScript || a.isValid(s), fitProven)
	case grammar.Program, grammar.Target, grammar.Script, grammar.Class, grammar.Remote, grammar.Ref, grammar.RefOrPath:
		return fitIf(a.isValid(s), fitProven)
	case grammar.Module:
		return max(fitPossible, fitIf(a.isValid(s), fitProven))
	case grammar.ExtraOperand:
		return fitNone
	case grammar.Unknown:
		return max(fitPossible, fitIf(s.Tool != nil && a.isValid(s), fitPlausible))
	case grammar.FreeText, grammar.MultiwordText, grammar.NewPath, grammar.DestinationDir, grammar.PackagedProgram:
		return fitPossible
	}
	return a.fileFit(s)
}

func (a *analyzer) fileFit(s slot) fit {
	file := a.pathOf(s)
	switch {
	case !inventory.Exists(file):
		mayBeRemote := strings.Contains(s.Text, ":")
		return fitIf(mayBeRemote || a.mayBeMadeEarlier(s), fitPossible)
	case s.Is(grammar.Dir, grammar.Workdir):
		return fitIf(inventory.IsDir(file), fitPlausible)
	case s.Kind == grammar.File:
		return fitIf(!inventory.IsDir(file), fitPlausible)
	case s.Kind == grammar.Source && words().Interpreters[filepath.Ext(file)] != nil:
		return fitIf(interprets(s.Tool.Name, filepath.Ext(file)), fitProven)
	}
	return fitPlausible
}

func (a *analyzer) flagFit(s slot) fit {
	long := strings.HasPrefix(s.Text, "--")
	switch {
	case long && slices.Contains(words().CommonFlags, s.Text):
		return fitPossible
	case !long && s.Tool.KnowsLetters():
		return fitIf(s.Tool.HasLetters(s.Text), fitPlausible)
	case len(s.Text) == len("-x"):
		return fitPossible // Most programs have most letters.
	case slices.Contains(a.flagsFor(s), s.Text):
		return fitPlausible
	case !long:
		return fitIf(s.Tool == nil || len(s.Tool.Commands) == 0, fitPossible)
	}
	return fitIf(len(a.flagsInProgramFile(s)) == 0, fitPossible)
}

// hasOneTypo reports whether an argument is one clear typo away from a word that would fit.
func (a *analyzer) hasOneTypo(s slot) bool {
	return s.Kind != grammar.Program && slices.ContainsFunc(a.fixWord(s), func(p proposal) bool {
		return p.cost < maxOneTypoCost && !p.hasWeakGuess()
	})
}

// workedBefore reports whether a line that succeeded started with this program and its first argument, if any.
func (a *analyzer) workedBefore(program slot) bool {
	argument, _ := a.next(program)
	return slices.ContainsFunc(a.workedCalls(), func(call *cmdline.Call) bool {
		var first cmdline.Word
		if len(call.Words) > 1 {
			first = call.Words[1]
		}
		startsLine := call.Words[0].Start == 0
		return startsLine && call.Words[0].Raw == program.Raw && first.Raw == argument.Raw
	})
}
