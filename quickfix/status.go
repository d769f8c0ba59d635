package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// A shell gives these statuses for a command that it could not start.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// wasStopped reports whether a status is that of a command which was stopped from outside.
func wasStopped(status int) bool {
	switch status {
	case 130, 137, 141, 143: // These are 128 plus SIGINT, SIGKILL, SIGPIPE and SIGTERM.
		return true
	case 146, 148: // These are 128 plus SIGTSTP, on macOS and on Linux.
		return true
	}
	return false
}

// predicates are the programs whose status 1 means "no", and not a fault.
var predicates = strings.Fields("grep egrep fgrep zgrep rg ag pgrep pidof diff cmp test [ which type command false expr")

// Harmless reports whether a failure needs no help: it was stopped on purpose, or is an ordinary "no".
func Harmless(command record.Command) bool {
	switch {
	case !command.Failed() || wasStopped(*command.ExitCode):
		return true
	case *command.ExitCode != 1:
		return false
	case strings.TrimSpace(command.Output) == "" || strings.HasSuffix(command.Output, "^C"):
		return true
	}
	programs := Programs(command)
	if len(programs) == 0 {
		return false
	}
	last := programs[len(programs)-1]
	fields := strings.Fields(command.Line)
	startsWithTest := slices.Contains(predicates, programs[0]) && strings.Contains(command.Line, "&&")
	endsWithGitTest := last == "git" && (slices.Contains(fields, "diff") || slices.Contains(fields, "grep"))
	return slices.Contains(predicates, last) || startsWithTest || endsWithGitTest
}

// MayHideFailure reports whether a command's status could be that of a later part of its line.
func MayHideFailure(command record.Command) bool {
	return command.Output != "" && strings.ContainsAny(command.Line, "|;")
}
