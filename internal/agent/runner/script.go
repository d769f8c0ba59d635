package runner

import (
	"cmp"
	"context"
	"strconv"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// Statements splits a script for [Runner.Script], as a shell reads it. An empty shell is the default one.
func Statements(script, shell string) ([]string, error) {
	return policy.Statements(script, shellint.Name(cmp.Or(shell, DefaultShell())))
}

// Script runs a script's statements one by one, up to the first that does not succeed or ends the shell.
func (r *Runner) Script(
	ctx context.Context, request Request, statements []string, onText func(string),
) (runs []record.Run, err error) {
	scriptID := cmp.Or(request.ID, "script-"+terminal.NewID())
	statementID := func(index int) string { return scriptID + "#" + strconv.Itoa(index+1) }
	for i, statement := range statements {
		request.ID = statementID(i)
		request.Line = statement
		request.isOfScript = true
		request.continuesScript = i > 0
		await := r.Start(request)
		run, err := await(ctx, Wait{Yield: request.Yield, UntilIdle: true, OnText: onText})
		runs = append(runs, run)
		if err != nil || run.Status != record.Finished || run.Command.ExitCode == nil || run.Command.Failed() {
			return runs, err
		}
		// The script stops if this statement has ended the shell. But if the next one has a run already, the script
		// is a repeat whose shell may have ended later, and it goes on to collect the runs that it had.
		_, terminalErr := r.options.Core.Terminal(run.TerminalID)
		shellEnded := terminalErr != nil
		if shellEnded && !r.Knows(statementID(i+1)) {
			return runs, nil
		}
		if onText != nil && run.Command.Output != "" {
			onText("\n")
		}
		request.preferredTerminal = run.TerminalID
		if request.Cwd != "" && run.Command.EndCwd != "" {
			request.Cwd = run.Command.EndCwd
		}
	}
	return runs, nil
}
