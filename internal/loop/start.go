package loop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/problems/narrow"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// This file finds the terminal for a line.

// start types a line in the command's own terminal, or else in another that waits in its directory. With none, it
// runs the line in a terminal of its own.
func (l *Loop) start(ctx context.Context, command record.Command, next request) error {
	if next.line != command.Line && !policy.Typeable(next.line) {
		return record.Refuse(record.Disabled, "the line holds control or invisible characters, so it is not typed")
	}
	next.plain = record.Command{Cwd: command.Cwd, Line: next.line}
	l.catchUp()
	if err := l.stopOwn(); err != nil {
		return err
	}
	if l.isRunning(next.plain) {
		return record.Refuse(record.Busy, "%s is still running", analysis.Title(next.line))
	}
	next.origin = l.originOf(command)
	next.environment = l.environmentOf(command.ID)
	execute := l.mayRun(command, next.line) && !next.onlyTypes
	isLendable := !slices.Contains(next.environment, cmdline.Unseen) && !usesDirenv(command.Cwd)
	mayRunAlone := execute && isLendable && command.ParentID == "" && !l.Settings.For(command.Cwd).Run.Forbidden
	var refusal error
	for _, t := range l.terminalsFor(command) {
		// Another shell lacks what the user has set in this one, so there the line is only typed.
		lacksVariables := t.ID() != command.TerminalID && hasOwnVariables(next.environment)
		if lacksVariables && mayRunAlone {
			continue
		}
		err := l.typeInto(ctx, t, command, next, execute && !lacksVariables)
		if err == nil || errors.Is(err, record.ErrUnanswered) || ctx.Err() != nil {
			return err
		}
		if refusal == nil {
			refusal = err
		}
	}
	if mayRunAlone {
		return l.runAlone(command, next)
	}
	if refusal == nil {
		refusal = record.Refuse(record.TerminalNotFound,
			"the command's terminal has closed, and no other is at a prompt in %s", command.Cwd)
	}
	if !isLendable {
		return fmt.Errorf("%w, and no other shell would have its variables", refusal)
	}
	return refusal
}

// catchUp waits until the loop knows what the user does. It hears of a command's end only once that has been analysed.
func (l *Loop) catchUp() {
	const timeout = 2 * time.Second
	l.Analyzer.Drain(timeouts.Limit(timeout))
}

// hasOwnVariables reports whether a shell had exports of the user's, or was in a virtual environment.
func hasOwnVariables(environment []string) bool {
	return slices.ContainsFunc(environment, func(variable string) bool {
		path, isPath := strings.CutPrefix(variable, "PATH=")
		first, _, _ := strings.Cut(path, string(os.PathListSeparator))
		return !isPath || files.Head(filepath.Join(first, "..", "pyvenv.cfg"), 1) != ""
	})
}

// usesDirenv reports whether a directory has variables that only a prompt would load.
func usesDirenv(dir string) bool {
	return files.Head(filepath.Join(dir, ".envrc"), 1) != "" || dir != filepath.Dir(dir) && usesDirenv(filepath.Dir(dir))
}

// stopOwn ends any run in the sidecar's own terminal, where the user cannot press Ctrl-C. A fix may be writing a file,
// so it is refused instead.
func (l *Loop) stopOwn() error {
	l.mu.Lock()
	own := l.own
	at := slices.IndexFunc(l.runs, func(r *run) bool { return own != nil && r.TerminalID == own.ID() && !r.Ended() })
	var stopped run
	if at >= 0 {
		stopped = *l.runs[at]
	}
	l.mu.Unlock()
	switch {
	case at < 0:
	case stopped.request.isFix:
		return record.Refuse(record.Busy, "%s is still running", analysis.Title(stopped.Line))
	default:
		own.Close()
		l.Closed(own.ID())
	}
	return nil
}

// startTimeout is how long a line that has been typed is expected to start.
const startTimeout = 2 * time.Second

func (l *Loop) isRunning(again record.Command) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	isIt := func(r *run) bool { return !r.Ended() && (r.Repeats(again) || r.request.plain.Repeats(again)) }
	return slices.ContainsFunc(l.runs, isIt) || l.isStarting() && l.requested.plain.Repeats(again)
}

// isStarting is called with the loop locked.
func (l *Loop) isStarting() bool {
	return l.requested != nil && time.Since(l.requested.at) < startTimeout
}

func (l *Loop) environmentOf(commandID string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := l.run(commandID); r != nil {
		return r.environment
	}
	return nil
}

// terminalsFor lists the terminals that may take a command's line, its own first.
func (l *Loop) terminalsFor(command record.Command) (candidates []*core.Terminal) {
	own := l.Core.TerminalOf(command.ID)
	if own != nil && !command.IsLog() {
		candidates = append(candidates, own)
	}
	for _, t := range l.Core.Terminals() {
		info := t.Info()
		readsAlike := command.IsLog() || shellint.Name(info.Shell) == command.Shell
		if t != own && !info.Agent && !t.IsTab() && info.State == record.Prompt && info.Cwd == command.Cwd && readsAlike {
			candidates = append(candidates, t)
		}
	}
	return candidates
}

// typeInto gives a shell that has only just ended a command the time to show its prompt.
func (l *Loop) typeInto(ctx context.Context, t *core.Terminal, of record.Command, next request, execute bool) error {
	const promptTimeout, retryInterval = 500 * time.Millisecond, 10 * time.Millisecond
	suggestion := terminal.Suggestion{Line: next.line, Dir: of.Cwd, ParentID: of.ParentID, Execute: execute}
	if dir := t.Info().Cwd; of.ParentID == "" { // The shell may have moved, if only by that very line.
		if moved, ok := narrow.InDir(of.Shell, dir, of.Cwd, next.line); ok {
			suggestion.Line = moved
			suggestion.Dir = dir
		}
	}
	next.line = suggestion.Line
	for deadline := time.Now().Add(promptTimeout); ; time.Sleep(retryInterval) {
		l.expect(&next)
		err := t.Type(suggestion).Err(ctx)
		if err == nil || errors.Is(err, record.ErrUnanswered) {
			return err
		}
		l.expect(nil)
		if record.ReasonOf(err) != record.Busy || len(t.Running()) > 0 || time.Now().After(deadline) {
			return err
		}
	}
}

// expect notes the line that is about to start, or with nil that none is.
func (l *Loop) expect(next *request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requested = next
	if next != nil {
		next.at = time.Now()
	}
}

// runAlone runs a line where nobody sees it. With nothing to read, a question fails, and a test runner does not go on
// to watch.
func (l *Loop) runAlone(command record.Command, next request) error {
	const cols, rows = 120, 30
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer nothing.Close()
	spawn := terminal.Spawn{Line: next.line, Stdin: nothing, Env: map[string]string{"PAGER": "cat", "GIT_PAGER": "cat"}}
	for _, variable := range next.environment {
		name, value, _ := strings.Cut(variable, "=")
		spawn.Env[name] = value
	}
	options := terminal.Options{
		Name: "termlsp rerun", Cwd: command.Cwd, Cols: cols, Rows: rows, Incognito: command.Incognito, Announced: true,
	}
	if shellint.Name(shellint.DefaultProgram()) != command.Shell && command.Shell != "" {
		if options.Shell, err = terminal.FindShell(command.Shell); err != nil {
			return record.Refuse(record.SpawnFailed, "no terminal is free, and %s is not on the editor's PATH", command.Shell)
		}
	}
	t, err := l.Core.Create(options, spawn)
	if err != nil {
		return err
	}
	l.mu.Lock()
	l.own = t
	l.mu.Unlock()
	l.expect(&next)
	t.Local.Start()
	return nil
}
