package runner

import (
	"cmp"
	"context"
	"strconv"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Script runs a script's statements one by one, up to the first that does not succeed or ends the shell.
func (r *Runner) Script(ctx context.Context, request Request, statements []string, onText func(string)) (runs []record.Run, err error) {
	base := cmp.Or(request.ID, "script-"+terminal.NewID())
	for i, statement := range statements {
		request.ID, request.Line = base+"#"+strconv.Itoa(i+1), statement
		result, err := r.Start(request)(ctx, Wait{Yield: request.Yield, OnText: onText})
		if runs = append(runs, result); err != nil || result.Status != record.Finished || result.Command.ExitCode == nil || result.Command.Failed() {
			return runs, err
		}
		if _, gone := r.core.Terminal(result.TerminalID); gone != nil && !r.Knows(base+"#"+strconv.Itoa(i+2)) {
			return runs, nil
		}
		if onText != nil && result.Command.Output != "" {
			onText("\n")
		}
		if request.preferred = result.TerminalID; request.Cwd != "" && result.Command.EndCwd != "" {
			request.Cwd = result.Command.EndCwd
		}
	}
	return runs, nil
}
