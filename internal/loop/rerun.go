package loop

import (
	"context"
	"slices"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/problems/narrow"
	"github.com/termlsp/termlsp/internal/record"
)

// Rerun runs a command again. "" is the last check, or else the last failure.
func (l *Loop) Rerun(ctx context.Context, commandID string) error {
	l.catchUp()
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
	// With no command named, the user has not been shown the line.
	return l.start(ctx, command, request{line: command.Line, onlyTypes: commandID == "" && narrow.Ships(command)})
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
