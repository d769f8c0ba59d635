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
	"github.com/termlsp/termlsp/internal/console/value"
)

func consoleCommand() *cobra.Command {
	var d desk
	var script string
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Work on terminals and browser tabs in one small language",
		Long:  "Run commands in several terminals, and read and drive browser tabs. Without -c it reads from a prompt, or a script from standard input. `help` lists the language.",
		Example: `  termlsp console -c 'open api; open web; run @all "git status -s" | get output'
  termlsp console --headless -c 'open "localhost:3000"; extract ".price" | sort desc'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if given := cmd.Flags().Changed("command"); !given && isTerminal(os.Stdin) {
				return d.converse()
			} else if !given {
				piped, err := io.ReadAll(os.Stdin)
				if script = string(piped); err != nil {
					return fmt.Errorf("cannot read the script: %w", err)
				}
			}
			ctx, stop := untilSignalled()
			defer stop()
			return d.work(ctx, func(c *console.Console) error { return d.evaluate(ctx, c, script) })
		},
	}
	cmd.Flags().StringVarP(&script, "command", "c", "", "run this script, and end")
	d.addFlags(cmd, "print only the last value, as JSON")
	return cmd
}

// evaluate shows what comes of a script. Its error is only an exit status.
func (d *desk) evaluate(ctx context.Context, c *console.Console, script string) error {
	result, err := c.Evaluate(ctx, script, d.caller())
	if err != nil {
		d.showError(err)
		return exitStatus(ownFailure)
	} else if d.json {
		d.show(d.out, "", value.JSON(result.Value))
	}
	if _, misread := errors.AsType[*syntax.Error](errors.Join(result.Errors...)); misread { // a sentence, with no model to read it
		return exitStatus(ownFailure)
	}
	return statusOf(ctx, len(result.Errors) == 0)
}

func statusOf(ctx context.Context, succeeded bool) error {
	if succeeded {
		return nil
	} else if ctx.Err() != nil {
		return exitStatus(interrupted)
	}
	return exitStatus(1)
}
