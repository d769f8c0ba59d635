package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/console"
	"github.com/termlsp/termlsp/internal/console/syntax"
)

func consoleCommand() *cobra.Command {
	var ui consoleUI
	var script string
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Work on terminals and browser tabs in one small language",
		Long: "Run commands in several terminals, and read and drive browser tabs. " +
			"Without -c it reads from a prompt, or a script from standard input. `help` lists the language.",
		Example: `  termlsp console -c 'open api; open web; run @all "git status -s" | get output'
  termlsp console --headless -c 'open "localhost:3000"; extract ".price" | sort desc'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("command") {
				if isTerminal(os.Stdin) {
					return ui.repl()
				}
				piped, err := io.ReadAll(os.Stdin)
				if err != nil {
					return fmt.Errorf("cannot read the script: %w", err)
				}
				script = string(piped)
			}
			ctx, stop := untilSignalled()
			defer stop()
			return ui.withConsole(ctx, func(c *console.Console) error { return ui.evaluate(ctx, c, script) })
		},
	}
	cmd.Flags().StringVarP(&script, "command", "c", "", "run this script, and end")
	ui.attach(cmd, "print only the last value, as JSON")
	return cmd
}

// evaluate shows what comes of a script. Its error is only an exit status.
func (ui *consoleUI) evaluate(ctx context.Context, c *console.Console, script string) error {
	result, err := c.Evaluate(ctx, script, ui.caller())
	if err != nil {
		ui.showError(err)
		return exitStatus(ownFailure)
	}
	if ui.json {
		ui.showJSON(result.Value)
	}
	// A syntax error comes this way if the script read as a sentence, and there was no model to plan it.
	if _, isInvalid := errors.AsType[*syntax.Error](errors.Join(result.Errors...)); isInvalid {
		return exitStatus(ownFailure)
	}
	return statusOf(ctx, len(result.Errors) == 0)
}

// statusOf returns the exit status for work that has succeeded or not, and may have been interrupted.
func statusOf(ctx context.Context, succeeded bool) error {
	switch {
	case succeeded:
		return nil
	case ctx.Err() != nil:
		return exitStatus(interrupted)
	}
	return exitStatus(1)
}
