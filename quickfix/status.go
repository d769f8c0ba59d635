package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// answerers are the programs whose status 1 means "no", not a fault.
var answerers = strings.Fields("grep egrep fgrep zgrep rg ag pgrep pidof diff cmp test [ which type command false expr")

// Harmless reports whether a failure needs no help: it was stopped on purpose, or is an ordinary "no".
func Harmless(command record.Command) bool {
	switch {
	case !command.Failed() || stopped(*command.ExitCode):
		return true
	case *command.ExitCode != 1:
		return false
	case strings.TrimSpace(command.Output) == "" || strings.HasSuffix(command.Output, "^C"):
		return true
	}
	programs, words := Programs(command), strings.Fields(command.Line)
	if len(programs) == 0 {
		return false
	}
	last := programs[len(programs)-1]
	return slices.Contains(answerers, last) || slices.Contains(answerers, programs[0]) && strings.Contains(command.Line, "&&") ||
		last == "git" && (slices.Contains(words, "diff") || slices.Contains(words, "grep"))
}

// MayHideFailure reports whether a command's status could be that of a later part of its line.
func MayHideFailure(command record.Command) bool {
	return command.Output != "" && strings.ContainsAny(command.Line, "|;")
}
