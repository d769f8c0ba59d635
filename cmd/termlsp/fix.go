package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/wrapper"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/server/wire"
)

func fixCommand() *cobra.Command {
	var askModel, asJSON bool
	cmd := &cobra.Command{
		Use:   "fix [NUMBER]",
		Short: "List the fixes for the last command, or put one on the prompt",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			ctx, stop := untilSignalled()
			defer stop()
			client, err := wrapper.Connect(nil)
			if err != nil {
				return fmt.Errorf("%w; try `termlsp run COMMAND`", err)
			}
			found, err := client.Fixes(ctx, askModel)
			if found.AIError != "" {
				warn("no fixes from the model: " + found.AIError)
			}
			switch {
			case err != nil:
				return err
			case asJSON:
				fixes := wire.Each(found.Fixes, wire.FromFix)
				return printJSON(wire.FixesResult{Fixes: fixes, AIError: found.AIError})
			case len(args) == 0:
				return listFixes(found, askModel)
			}
			number, err := strconv.Atoi(args[0])
			isListed := err == nil && number >= 1 && number <= len(found.Fixes)
			if !isListed || found.Fixes[number-1].Kind != record.TerminalCommand {
				return fmt.Errorf("%q is not the number of a command that `termlsp fix` lists", args[0])
			}
			return client.Accept(ctx, found.Fixes[number-1], false)
		},
	}
	cmd.Flags().BoolVar(&askModel, "ai", false, "ask the model for fixes too")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print only {fixes}")
	return cmd
}

func listFixes(found wrapper.Fixes, askedModel bool) error {
	out := newPrinter(os.Stdout)
	if len(found.Fixes) == 0 {
		// The command is not named: it may be private, and this output is not.
		out.line("No fix for the last command.")
		if found.Unknown {
			out.line("%s", out.paint(dim, "`termlsp explain` asks the model."))
		} else if !askedModel {
			out.line("%s", out.paint(dim, "`termlsp fix --ai` asks the model."))
		}
		return exitStatus(1)
	}
	for i, fix := range found.Fixes {
		title := out.paint(bold, render.Printable(fix.Title))
		out.line("%d  %s  %s", i+1, title, out.paint(dim, render.Printable(fix.Description)))
	}
	if out.terminal {
		out.line("%s", out.paint(dim, "`termlsp fix NUMBER` puts one on the prompt."))
	}
	return nil
}
