package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
)

func policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Show how the commands of agents are judged",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(policyCheckCommand())
	return cmd
}

func policyCheckCommand() *cobra.Command {
	var asJSON bool
	var shell string
	cmd := &cobra.Command{
		Use:   "check [flags] COMMAND",
		Short: "Show a line's level of risk and the rules behind it, without running it",
		Long: "Judge a line as if an agent asked to run it in this directory, under your settings.\n" +
			"One argument is a shell line; several are words. Nothing is run.",
		Example: `  termlsp policy check 'make && git push --force'
  termlsp policy check --json --shell fish 'ls; pwd'`,
		RunE: func(_ *cobra.Command, args []string) error {
			line := lineOf(args, shell)
			if strings.TrimSpace(line) == "" {
				return errors.New("give a command to judge, as in: termlsp policy check 'git push'")
			}
			cwd, err := os.Getwd()
			if err != nil {
				return err
			}
			analyzer := app.New(app.Options{Settings: userSettings()}).Analyzer
			verdict := analyzer.Assess(policy.Request{Line: line, Shell: shell, Cwd: cwd})
			if asJSON {
				return printJSON(wire.FromAssessment(verdict))
			}
			showVerdict(newPrinter(os.Stdout), verdict)
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print only {risk, requiresConfirmation, reasons}")
	cmd.Flags().StringVar(&shell, "shell", "bash", "the shell that would read the line")
	return cmd
}

func showVerdict(p printer, verdict record.Assessment) {
	switch risk := verdict.Risk.String(); {
	case verdict.Risk == record.Blocked:
		p.line("%s: never runs", p.paint(red, risk))
	case verdict.RequiresConfirmation:
		p.line("%s: needs your yes", p.paint(yellow, risk))
	default:
		p.line("%s: runs without asking", p.paint(green, risk))
	}
	for _, reason := range verdict.Reasons {
		p.line("  %s", reason)
	}
}
