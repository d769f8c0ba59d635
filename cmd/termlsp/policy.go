package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/agent/grants"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/server/wire"
)

func policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Show how the commands of agents are judged, and what you have allowed",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(policyCheckCommand(), policyGrantsCommand(), policyRevokeCommand())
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
			a := app.New(app.Options{Role: app.AgentSidecar, Settings: userSettings()})
			defer a.Close()
			verdict := a.Runner.Assess(line, cwd, shell)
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

func policyGrantsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "grants",
		Short: "List the commands that you have allowed for a run of a server, or for always",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			all, err := grants.List()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(map[string]any{"grants": append([]grants.Grant{}, all...)})
			}
			showGrants(newPrinter(os.Stdout), all)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print only {grants: [{id, scope, command, cwd, grantedAt, pid?}]}")
	return cmd
}

func showGrants(p printer, all []grants.Grant) {
	if len(all) == 0 {
		p.line("There are no grants.")
	}
	for _, grant := range all {
		scope := "always"
		if grant.Scope == record.ThisRun {
			scope = fmt.Sprintf("until server %d ends", grant.PID)
		}
		since := grant.GrantedAt.Local().Format(time.DateOnly)
		p.line("%s  %s, since %s, in %s", p.paint(bold, render.Printable(grant.ID)), scope, since, render.Printable(grant.Cwd))
		for line := range strings.SplitSeq(grant.Command, "\n") {
			p.line("  %s", render.Printable(line))
		}
	}
}

func policyRevokeCommand() *cobra.Command {
	var everything bool
	cmd := &cobra.Command{
		Use:   "revoke {ID... | --all}",
		Short: "Take grants back, at once, so that their commands ask again",
		RunE: func(_ *cobra.Command, ids []string) error {
			if everything == (len(ids) > 0) {
				return errors.New("give either ids from `termlsp policy grants`, or --all")
			}
			if everything {
				all, err := grants.List()
				if err != nil {
					return err
				}
				for _, grant := range all {
					ids = append(ids, grant.ID)
				}
			}
			return grants.Revoke(ids)
		},
	}
	cmd.Flags().BoolVar(&everything, "all", false, "revoke every grant")
	return cmd
}
