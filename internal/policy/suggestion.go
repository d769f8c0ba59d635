package policy

import (
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// Typeable reports whether a line shows all that it holds: no control, bidi or zero-width characters.
func Typeable(line string) bool {
	return utf8.ValidString(line) && strings.TrimSpace(line) != "" && !strings.ContainsFunc(line, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point)
	})
}

var placeholder = lazy.Regexp(`(?:^|[^$@^{%])\{[A-Za-z][\w /|-]*\}|<[A-Za-z][\w-]*(?: [\w-]+)*>|\[REDACTED\]`)

// HasPlaceholder reports whether a line has a blank, such as {file}, for a person to fill in.
func HasPlaceholder(line string) bool { return placeholder().MatchString(line) }

// MayRunUnseen reports whether a suggestion may run without a second look: it is one simple
// command, complete, not of high risk, needs no yes by the user's rules, installs nothing, and
// was not copied from the output, which anybody may have written.
func MayRunUnseen(request Request, output string) bool {
	line := request.Line
	if HasPlaceholder(line) || isCopied(line, output) || !isSimple(line, dialectOf(request.Shell)) {
		return false
	}
	j := examine(request)
	verdict := j.verdict()
	return verdict.Risk < record.HighRisk && !verdict.RequiresConfirmation && !j.installs && j.commands == 1
}

// Effects is what is at stake if a suggestion is the wrong one.
type Effects struct {
	OnlyReads  bool // It changes nothing.
	HighRisk   bool // It is of high risk, or worse.
	Destroys   bool // It deletes data, discards work or ends a process.
	Wipes      bool // What it destroys is the system, a home directory or a disk.
	Secret     bool // It may read a secret.
	Overwrites bool // It writes to a file that is there, or that only the shell can name.
}

// EffectsOf judges a line for its effects, whatever the user's rules allow.
func EffectsOf(request Request) Effects {
	effects := Effects{OnlyReads: true}
	j := examine(request)
	for found := range j.findings {
		effects.OnlyReads = effects.OnlyReads && found.rule.risk == record.LowRisk
		effects.HighRisk = effects.HighRisk || found.rule.risk >= record.HighRisk
		switch found.rule {
		case wipes:
			effects.Wipes = true
			effects.Destroys = true
		case writes:
			isUnnamed := !known(found.subject) || strings.ContainsAny(found.subject, "*?[")
			effects.Overwrites = effects.Overwrites || isUnnamed || slices.ContainsFunc(j.absolute(found.subject), isFile)
		case secret:
			effects.Secret = true
		case deletes, discards, kills:
			effects.Destroys = true
		}
	}
	return effects
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// isSimple reports whether a line is one simple command in the foreground.
func isSimple(line string, shell dialect) bool {
	if !shell.hasGrammar() {
		commands, ok := shell.words().split(line)
		return ok && len(commands) == 1
	}
	file, err := parse(line, shell)
	if err != nil || len(file.Stmts) != 1 {
		return false
	}
	statement := file.Stmts[0]
	_, call := statement.Cmd.(*syntax.CallExpr)
	return call && !statement.Background && !statement.Disown && !statement.Negated
}

// isCopied reports whether the output holds the line, whatever its spacing.
func isCopied(line, output string) bool {
	return strings.Contains(strings.Join(strings.Fields(output), " "), strings.Join(strings.Fields(line), " "))
}
