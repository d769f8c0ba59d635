package runner

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/shellint"
)

// This file carries an agent's exports and directory from one run to the next, and keeps all else of a run, such as
// `set -e` or `exit`, from the next.

// settleTimeout is how long a run's result waits for the shell's next prompt, before which the shell reports.
const settleTimeout = 2 * time.Second

// shellState is what a slot's shell has reported. The zero value is that of a shell which reports nothing.
type shellState struct {
	shellint.State
	files        shellint.AgentFiles
	ownOptions   []string  // The start-up files have turned these on.
	exportsSince int       // It has had the exports up to this version.
	asked        time.Time // Its latest run was asked for at this time.
}

func (s *shellState) reports() bool { return s.Exports != nil }

// takeState reads a state that a shell has written, and removes the file, since it may hold secrets.
func takeState(file string) (state shellint.State, found bool) {
	data, _ := os.ReadFile(file) // Then there is no state.
	if state, found = shellint.ReadState(data); found {
		os.Remove(file)
		maps.DeleteFunc(state.Exports, func(name, _ string) bool { return !syntax.ValidName(name) })
	}
	return state, found
}

// skipReport takes a report of what the runner itself has done to the shell.
func (s *shellState) skipReport() {
	if state, found := takeState(s.files.State); found {
		s.State = state
	}
}

// takeReport notes what has changed in a slot's shell since its last report, and says whether there is a new one.
func (r *Runner) takeReport(s *slot, t *core.Terminal) bool {
	state, found := takeState(s.state.files.State)
	if !found {
		return false
	}
	s.secrets.noteLastCommand(t)
	passed := r.settingsFor(state.Dir).PassEnv
	s.exports.note(s.state.Exports, state.Exports, s.state.asked, func(name, value string) bool {
		return !Withheld(name, passed) || slices.Contains(s.secrets.setByAgent, name+"="+value)
	})
	s.state.State = state
	return true
}

// catchUp gives a shell at its prompt the exports that it lacks and the run's directory, and takes from it the options
// and the terminal's modes of earlier runs.
func (e *execution) catchUp(ctx context.Context, p place, t *core.Terminal) error {
	if !p.state.reports() {
		return nil
	}
	e.runner.takeReport(p.slot, t)
	p.state.asked = e.state.EnqueuedAt
	dialect := p.dialect()
	script := ""
	if !e.request.continuesScript {
		script = dialect.TurnOff(p.state.Options, p.state.ownOptions)
	}
	set, unset, version := p.exports.lacking(p.state.Exports, p.state.exportsSince)
	script += dialect.Unset(unset) + dialect.Export(set)
	if jobs.Of(t.Info().PID).IsLeftRaw() {
		script += "command stty sane\n"
	}
	// The shell moves first, since a hook such as direnv's sets a directory's variables only before a prompt.
	if mayMove := p.pooled || !e.request.Isolated; mayMove && p.dir != t.Info().Cwd {
		script += dialect.Script(":", p.dir, nil)
	}
	if script != "" {
		if err := e.runner.runUnrecorded(ctx, t, dialect, script); err != nil {
			return err
		}
		p.state.skipReport()
	}
	p.state.exportsSince = version
	return nil
}

// apartFiles are those in which a shell that runs one line alone writes its state.
type apartFiles struct {
	before string
	after  shellint.AgentFiles
}

// reporting returns the lines that make a shell which runs one line alone write its state.
func (e *execution) reporting(dialect shellint.Dialect) (string, error) {
	scratch, err := e.runner.scratch.Path()
	if err != nil || !dialect.Reports() || e.request.Isolated {
		return "", err
	}
	stem := filepath.Join(scratch, e.token)
	e.apart = apartFiles{before: stem + ".before", after: shellint.AgentFiles{State: stem + ".after", Jobs: stem + ".jobs"}}
	e.temporary = slices.Concat(e.temporary, stateFiles(e.apart.before), stateFiles(e.apart.after.State))
	e.temporary = append(e.temporary, e.apart.after.Jobs)
	return dialect.Reporting(e.apart.before, e.apart.after), nil
}

// stateFiles lists what a shell makes as it writes its state to a file.
func stateFiles(file string) []string { return []string{file, file + shellint.NamesSuffix} }

// settle notes the exports and the directory that a command has left.
func (e *execution) settle(p place, t *core.Terminal, command *record.Command) {
	if p.borrowed {
		return
	}
	if p.hasShell() && p.state.reports() && !e.awaitReport(p, t, command) {
		return
	}
	before, _ := takeState(e.apart.before)
	after, found := takeState(e.apart.after.State)
	if found {
		p.adopted.add(e.apart.after.Jobs)
		p.exports.note(before.Exports, after.Exports, e.state.EnqueuedAt, func(name, _ string) bool {
			_, isForOneRun := e.request.Env[name]
			return !isForOneRun
		})
		command.EndCwd = after.Dir
	} else if p.hasShell() && p.state.reports() && t.Info().State == record.Exited {
		command.EndCwd = p.state.Dir
	}
	if p.pooled && e.isLeftBehind() {
		command.EndCwd = command.Cwd
	}
}

// isLeftBehind reports whether the agent has gone on to other commands while this one ran, as beside a server. Its cd
// must then not move those that follow.
func (e *execution) isLeftBehind() bool {
	e.mu.Lock()
	leftAt := e.leftAt
	e.mu.Unlock()
	r := e.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	return !leftAt.IsZero() && r.lastAsked.After(leftAt)
}

// awaitReport waits for the shell to come back from a command, and takes its report. It reports false if the shell
// has not come back as itself, so that its variables are not the command's work.
func (e *execution) awaitReport(p place, t *core.Terminal, command *record.Command) bool {
	unread := p.state.files.Unread
	wasTypedInto := e.closeInput()
	if command.ExitCode == nil {
		os.Remove(unread)
		return false
	}
	if wasTypedInto {
		t.Write([]byte(shellint.EndOfInput)) // A shell that has ended needs none.
	}
	ctx, cancel := context.WithTimeout(e.runner.ctx, timeouts.Limit(settleTimeout))
	defer cancel()
	isAtPrompt := waitForPrompt(ctx, t) == nil
	if isAtPrompt {
		os.Remove(unread)
	}
	if !e.runner.takeReport(p.slot, t) && isAtPrompt { // The command has removed the hooks, as an rc file may.
		dialect := p.dialect()
		p.unprepared = e.runner.runUnrecorded(ctx, t, dialect, dialect.Hooks(p.state.files)) != nil
		e.runner.takeReport(p.slot, t)
	}
	return true
}

// mayEndShell reports whether a line could end the shell that runs it, by `exit`, or by `set -e` and a failure. It
// is also true of one that sets a trap for the shell's exit, which is meant for the line's end.
func mayEndShell(line, shell string) (ends bool) {
	language := syntax.LangBash
	if shell == "zsh" {
		language = syntax.LangZsh
	}
	file, err := syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(line), "")
	if err != nil {
		return false
	}
	onlyDefines := !slices.ContainsFunc(file.Stmts, func(statement *syntax.Stmt) bool {
		_, isFunction := statement.Cmd.(*syntax.FuncDecl)
		return !isFunction
	})
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.CallExpr:
			ends = ends || callEndsShell(node.Args)
		}
		return !ends && !onlyDefines
	})
	return ends
}

func callEndsShell(args []*syntax.Word) bool {
	var words []string
	for _, arg := range args {
		words = append(words, arg.Lit())
	}
	for len(words) > 1 && (words[0] == "builtin" || words[0] == "command") {
		words = words[1:]
	}
	if len(words) == 0 {
		return false
	}
	switch words[0] {
	case "exit":
		return true
	case "set", "setopt":
		return slices.ContainsFunc(words[1:], turnsOnErrExit)
	case "trap":
		return slices.Contains(words[1:], "EXIT")
	}
	return false
}

func turnsOnErrExit(word string) bool {
	isFlag := strings.HasPrefix(word, "-") && strings.Contains(word, "e")
	return isFlag || strings.EqualFold(strings.ReplaceAll(word, "_", ""), "errexit")
}
