package loop

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/problems/narrow"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// Rerun runs a command again. "" is the last check, or else the last failure.
func (l *Loop) Rerun(ctx context.Context, commandID string) error {
	command, found := l.lastCheck()
	if commandID != "" || !found {
		var err error
		if command, err = l.Analyzer.Recall(commandID); err != nil && commandID == "" {
			return record.Refuse(record.CommandNotFound, "no build, test or linter has run in this workspace yet")
		} else if err != nil {
			return err
		}
	}
	switch {
	case command.IsPage():
		return record.Refuse(record.Disabled, "that is a page, not a command; reload it in its tab")
	case command.IsLog():
		return record.Refuse(record.Disabled, "that is a log, not a command; run its tests from their marks")
	}
	return l.start(ctx, command, request{line: command.Line})
}

// RerunTest runs the test of one of a command's problems, or with all every test of its runner that still fails.
// With no command, it takes the newest that has a failed test.
func (l *Loop) RerunTest(ctx context.Context, commandID, problemID string, all bool) error {
	if commandID == "" {
		test, found := l.newestFailedTest()
		if !found {
			return record.Refuse(record.CommandNotFound, "no test has failed in this workspace")
		}
		commandID = test.CommandID
		problemID = test.ID
	}
	command, problem, err := l.Problem(commandID, problemID)
	if err != nil {
		return err
	}
	failed := []record.Location{problem.Location}
	if all {
		failed = l.failedWith(command, problem.Subject.Checker)
	}
	line, ok := narrow.Tests(command, failed)
	if !ok {
		return record.Refuse(record.Disabled, "it is not known how %s would select a test", analysis.Title(command.Line))
	}
	return l.start(ctx, command, request{line: line})
}

func (l *Loop) newestFailedTest() (test problems.Diagnostic, found bool) {
	for _, command := range slices.Backward(l.Board.Checks()) {
		for _, d := range l.Board.Shown(command.ID) {
			if d.Test != "" {
				return d, true
			}
		}
	}
	return test, false
}

// Autofix has the tool that has found a problem fix its file.
func (l *Loop) Autofix(ctx context.Context, commandID, problemID string) error {
	command, problem, err := l.Problem(commandID, problemID)
	if err != nil {
		return err
	}
	line, ok := narrow.Fix(command, problem.Location)
	if !ok {
		return record.Refuse(record.Disabled, "no tool has offered to fix that problem")
	}
	if l.Board.IsUnsaved(problem.Path) { // The editor's copy would then overwrite the fix, or be lost.
		return record.Refuse(record.Busy, "save the file first, since %s changes it on disk", problem.Tool)
	}
	return l.start(ctx, command, request{line: line, isFix: true})
}

// mayRun reports whether a line that was made of a command runs by itself. Any other is only typed.
func (l *Loop) mayRun(command record.Command, line string) bool {
	return (command.Trusted || command.Vouched) && l.Analyzer.Allows(line, command.Shell, command.Cwd)
}

// start types a line in the command's own terminal, or else in another that waits in its directory. With none, it
// runs the line in a terminal of its own.
func (l *Loop) start(ctx context.Context, command record.Command, next request) error {
	if next.line != command.Line && !policy.Typeable(next.line) {
		return record.Refuse(record.Disabled, "the line holds control or invisible characters, so it is not typed")
	}
	if l.isRunning(command.Cwd, next.line) {
		return record.Refuse(record.Busy, "%s is still running", analysis.Title(next.line))
	}
	next.origin = l.originOf(command)
	next.environment = l.environmentOf(command.ID)
	execute := l.mayRun(command, next.line)
	var refusal error
	for _, t := range l.terminalsFor(command) {
		err := l.typeInto(ctx, t, command, next, execute)
		if err == nil || errors.Is(err, record.ErrUnanswered) || ctx.Err() != nil {
			return err
		}
		if refusal == nil {
			refusal = err
		}
	}
	if execute && command.ParentID == "" && !l.Settings.For(command.Cwd).Run.Forbidden {
		return l.runAlone(command, next)
	}
	if refusal == nil {
		refusal = record.Refuse(record.TerminalNotFound,
			"the command's terminal has closed, and no other is at a prompt in %s", command.Cwd)
	}
	return refusal
}

// startTimeout is how long a line that has been typed is expected to start.
const startTimeout = 2 * time.Second

func (l *Loop) isRunning(dir, line string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	again := record.Command{Cwd: dir, Line: line}
	return slices.ContainsFunc(l.runs, func(r *run) bool { return !r.Ended() && r.Repeats(again) }) ||
		l.isStarting() && l.requested.line == line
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

// runAlone runs a line where nobody sees it, in place of any that still runs there. With nothing to read, a question
// fails and a test runner does not go on to watch.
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
		if options.Shell, err = exec.LookPath(command.Shell); err != nil {
			return record.Refuse(record.SpawnFailed, "no terminal is free, and %s is not on the editor's PATH", command.Shell)
		}
	}
	t, err := l.Core.Create(options, spawn)
	if err != nil {
		return err
	}
	l.mu.Lock()
	last := l.own
	l.own = t
	l.mu.Unlock()
	if last != nil {
		last.Close()
	}
	l.expect(&next)
	t.Local.Start()
	return nil
}
