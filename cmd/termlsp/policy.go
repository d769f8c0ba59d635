package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
	"github.com/termlsp/termlsp/shellint"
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
			line := strings.Join(args, "")
			if len(args) > 1 {
				line = shellint.Join(shellint.Name(shell), args)
			}
			if strings.TrimSpace(line) == "" {
				return errors.New("give a command to judge, as in: termlsp policy check 'git push'")
			}
			cwd, err := os.Getwd()
			if err != nil {
				return err
			}
			home, _ := os.UserHomeDir() // without one, the usual places of homes still count
			rules := policy.Rules(userSettings().For(cwd).Policy)
			verdict := policy.Assess(policy.Request{Line: line, Shell: shell, Cwd: cwd, Home: home, Rules: rules})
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
	shade, outcome := green, "runs without asking"
	switch {
	case verdict.Risk == record.Blocked:
		shade, outcome = red, "never runs"
	case verdict.RequiresConfirmation:
		shade, outcome = yellow, "needs your yes"
	}
	p.line("%s: %s", p.paint(shade, verdict.Risk.String()), outcome)
	for _, reason := range verdict.Reasons {
		p.line("  %s", reason)
	}
}
