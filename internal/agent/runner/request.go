package runner

import (
	"maps"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Request asks for a command to be run. All but Line may be left out.
type Request struct {
	ID, Line, Reason string
	TerminalID       string
	Cwd, Shell       string
	Env              map[string]string
	// Timeout is how long the command may run before it is stopped. If it is 0, run.timeoutMs holds, or with a
	// Yield there is no limit.
	Timeout time.Duration
	// Yield says that the caller will stop waiting after this time, and leave the command running. Start only lifts
	// run.timeoutMs for it. The wait is ended by [Wait.Yield], to which [Request.Wait] copies it.
	Yield time.Duration
	// Isolated runs the command in a subshell, if the shell has one, so that its cd and variables do not last.
	Isolated bool
	// Piped runs the command as a plain process with the shell's exports, and so on pipes in place of a terminal.
	Piped bool
	// Confirm asks a person. With nobody to ask, the answer is no.
	Confirm record.Confirmer

	// preferredTerminal is the terminal that has the variables of a script's earlier statements.
	preferredTerminal string
	// isOfScript says that the line is a script's statement, whose `exit` ends the script. With continuesScript it
	// is not the first, and keeps the options of those before it.
	isOfScript, continuesScript bool
}

// lineWithEnv returns the line with its variables before it, since they too decide what it does.
func (r Request) lineWithEnv() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		text.WriteString(name + "=" + shellint.Quote(agentShell, r.Env[name]) + " ")
	}
	return text.String() + r.Line
}

// Wait returns how the request's first answer is waited for. A caller that has set no limit may not know that the
// command is a server.
func (r Request) Wait() Wait {
	return Wait{Yield: r.Yield, UntilIdle: true, UntilServing: r.Timeout == 0 && r.Yield == 0}
}

// timeout returns how long the command may run, or 0 for no limit.
func (r Request) timeout(settings config.Run) time.Duration {
	if r.Timeout > 0 || r.Yield > 0 {
		return r.Timeout
	}
	return time.Duration(settings.TimeoutMs) * time.Millisecond
}

// CheckEnv looks for a variable whose name or value a shell could not take.
func CheckEnv(env map[string]string) (bad string, found bool) {
	for name, value := range env {
		if !syntax.ValidName(name) || strings.Contains(value, "\x00") {
			return name, true
		}
	}
	return "", false
}

// environ lists variables as NAME=value, in the order of their names.
func environ(env map[string]string) (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, name+"="+env[name])
	}
	return entries
}
