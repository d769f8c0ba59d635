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

func planCommand() *cobra.Command {
	var d desk
	cmd := &cobra.Command{
		Use:   "plan REQUEST",
		Short: "Turn a request into a plan that you can read before it runs",
		Long:  "Have the model write a plan of commands and console scripts. It is rated by the policy, shown, and run once you say yes.",
		Example: `  termlsp plan "start the app, and list the errors of its home page"
  termlsp plan run deploy.json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New(`give a request, as in: termlsp plan "run the tests and the linter"`)
			}
			return d.follow(func(ctx context.Context, engine plan.Engine, dir string) (*plan.State, error) {
				d.showNote("asking the model for a plan")
				state, err := engine.Draft(ctx, strings.Join(args, " "), dir)
				if err != nil {
					return nil, err
				}
				return state, engine.Run(ctx, state)
			})
		},
	}
	d.addFlags(cmd, "print only {id, status, steps}")
	sub := func(use, short string, do func(ctx context.Context, engine plan.Engine, dir, arg string) (*plan.State, error)) {
		cmd.AddCommand(&cobra.Command{Use: use, Short: short, RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("write termlsp plan %s; a request in words goes in quotes", use)
			}
			return d.follow(func(ctx context.Context, engine plan.Engine, dir string) (*plan.State, error) {
				return do(ctx, engine, dir, args[0])
			})
		}})
	}
	sub("run FILE", "Run a plan from a JSON file", runPlanFile)
	sub("resume ID", "Go on with a plan from where it stopped", func(ctx context.Context, engine plan.Engine, _, id string) (*plan.State, error) {
		return engine.Resume(ctx, id)
	})
	sub("rollback ID", "Undo the steps of a plan that say how", func(ctx context.Context, engine plan.Engine, _, id string) (*plan.State, error) {
		state, err := engine.Rollback(ctx, id)
		d.wanted = plan.RolledBack
		return state, err
	})
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the plans that are kept", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) { d.listPlans() }})
	return cmd
}

func runPlanFile(ctx context.Context, engine plan.Engine, dir, name string) (*plan.State, error) {
	written, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	source, _ := filepath.Abs(name) // the working directory is known
	state, err := engine.Prepare(written, dir, source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return state, engine.Run(ctx, state)
}

// follow shows a plan's progress, and then its outcome.
func (d *desk) follow(do func(ctx context.Context, engine plan.Engine, dir string) (*plan.State, error)) error {
	ctx, stop := untilSignalled()
	defer stop()
	return d.work(ctx, func(c *console.Console) error {
		state, err := do(ctx, c.Plans(d.confirm, d.showProgress), c.Dir())
		switch {
		case state == nil && ctx.Err() != nil:
			return exitStatus(interrupted)
		case state == nil:
			return err
		case d.json:
			d.show(d.out, "", value.JSON(wire.FromPlan(state)))
		case state.Status == plan.Declined:
			d.show(d.errs, "", "Nothing was run. To run it later: termlsp plan resume "+state.ID)
		case state.Status != plan.Pending:
			d.errs.line("")
			d.show(d.out, "", state.Report())
		}
		if err != nil {
			d.showError(err)
		}
		return statusOf(ctx, err == nil && state.Status == cmp.Or(d.wanted, plan.Succeeded))
	})
}

func (d *desk) listPlans() {
	d.out, d.errs = newPrinter(os.Stdout), newPrinter(os.Stderr)
	rows := []any{}
	for _, entry := range console.PlanStore().List() {
		about := cmp.Or(entry.Request, entry.Source, entry.Reason.Intent)
		rows = append(rows, value.Fields("id", entry.ID, "status", entry.Status, "saved", entry.SavedAt.Format(time.DateTime), "about", about, "cwd", entry.Dir))
	}
	if d.json {
		d.show(d.out, "", value.JSON(rows))
	} else {
		d.showValue(rows)
	}
}
