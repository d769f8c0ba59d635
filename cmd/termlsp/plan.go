package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/console"
	"github.com/termlsp/termlsp/internal/console/plan"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/server/wire"
)

// planJob starts or continues a plan in a directory. arg is what the command line gives: a request, a file or an id.
type planJob func(ctx context.Context, engine plan.Engine, dir, arg string) (*plan.State, error)

func planCommand() *cobra.Command {
	var ui consoleUI
	cmd := &cobra.Command{
		Use:   "plan REQUEST",
		Short: "Turn a request into a plan that you can read before it runs",
		Long: "Have the model write a plan of commands and console scripts. " +
			"It is rated by the policy, shown, and run once you say yes.",
		Example: `  termlsp plan "start the app, and list the errors of its home page"
  termlsp plan run deploy.json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New(`give a request, as in: termlsp plan "run the tests and the linter"`)
			}
			return ui.followPlan(ui.draftPlan, strings.Join(args, " "), plan.Succeeded)
		},
	}
	ui.attach(cmd, "print only {id, status, steps}")
	cmd.AddCommand(
		ui.planSubcommand("run FILE", "Run a plan from a JSON file", runPlanFile, plan.Succeeded),
		ui.planSubcommand("resume ID", "Go on with a plan from where it stopped", resumePlan, plan.Succeeded),
		ui.planSubcommand("rollback ID", "Undo the steps of a plan that say how", rollBackPlan, plan.RolledBack),
		&cobra.Command{
			Use:   "list",
			Short: "List the plans that are kept",
			Args:  cobra.NoArgs,
			Run:   func(*cobra.Command, []string) { ui.listPlans() },
		},
	)
	return cmd
}

func (ui *consoleUI) planSubcommand(use, short string, job planJob, wanted plan.Status) *cobra.Command {
	return &cobra.Command{
		Use:   use,
		Short: short,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("write termlsp plan %s; a request in words goes in quotes", use)
			}
			return ui.followPlan(job, args[0], wanted)
		},
	}
}

func (ui *consoleUI) draftPlan(ctx context.Context, engine plan.Engine, dir, request string) (*plan.State, error) {
	ui.showNote("asking the model for a plan")
	state, err := engine.Draft(ctx, request, dir)
	if err != nil {
		return nil, err
	}
	return state, engine.Run(ctx, state)
}

func resumePlan(ctx context.Context, engine plan.Engine, _, id string) (*plan.State, error) {
	return engine.Resume(ctx, id)
}

func rollBackPlan(ctx context.Context, engine plan.Engine, _, id string) (*plan.State, error) {
	return engine.Rollback(ctx, id)
}

func runPlanFile(ctx context.Context, engine plan.Engine, dir, name string) (*plan.State, error) {
	written, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	source, _ := filepath.Abs(name) // It fails only without a working directory, and there is one.
	state, err := engine.Prepare(written, dir, source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return state, engine.Run(ctx, state)
}

// followPlan shows a plan's progress, and then its outcome. The exit code is 0 if it ends with the wanted status.
func (ui *consoleUI) followPlan(job planJob, arg string, wanted plan.Status) error {
	ctx, stop := untilSignalled()
	defer stop()
	return ui.withConsole(ctx, func(c *console.Console) error {
		state, err := job(ctx, c.Plans(ui.confirm, ui.showProgress), c.Dir(), arg)
		switch {
		case state == nil && ctx.Err() != nil:
			return exitStatus(interrupted)
		case state == nil:
			return err
		case ui.json:
			ui.showJSON(wire.FromPlan(state))
		case state.Status == plan.Declined:
			ui.show(ui.errs, "", "Nothing was run. To run it later: termlsp plan resume "+state.ID)
		case state.Status != plan.Pending:
			ui.errs.line("")
			ui.show(ui.out, "", state.Report())
		}
		if err != nil {
			ui.showError(err)
		}
		return statusOf(ctx, err == nil && state.Status == wanted)
	})
}

func (ui *consoleUI) listPlans() {
	rows := []any{}
	for _, entry := range console.PlanStore().List() {
		about := cmp.Or(entry.Request, entry.Source, entry.Reason.Intent)
		saved := entry.SavedAt.Format(time.DateTime)
		row := value.Fields("id", entry.ID, "status", entry.Status, "saved", saved, "about", about, "cwd", entry.Dir)
		rows = append(rows, row)
	}
	if ui.json {
		ui.showJSON(rows)
	} else {
		ui.showValue(rows)
	}
}
