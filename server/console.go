package server

import (
	"context"
	"errors"

	"github.com/termlsp/termlsp/internal/console"
	"github.com/termlsp/termlsp/internal/console/plan"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/server/wire"
)

func (s *server) evaluate(p wire.EvaluateParams) (work[wire.Evaluation], error) {
	onText, err := s.progress(p.PartialResultToken)
	return func(ctx context.Context) (wire.Evaluation, error) {
		caller := console.Caller{Confirm: s.confirm, OnText: onText, OnPlan: s.notifyProgress}
		result, err := s.Console.Evaluate(ctx, p.Script, caller)
		if err != nil {
			return wire.Evaluation{}, rpc.BadParams("script: %v", err)
		}
		return wire.Evaluation{Value: result.Value, Errors: wire.Each(result.Errors, error.Error)}, nil
	}, err
}

func (s *server) notifyProgress(event plan.Event) {
	if event.Text == "" || s.conn.Backlog() < maxFullBacklog {
		s.notify(wire.PlanDidProgress, wire.PlanProgress{
			PlanID: event.PlanID, StepID: event.Step.ID, Status: string(event.Step.Status), Text: event.Text,
		})
	}
}

// planning answers with the plan that some work has left.
func (s *server) planning(do func(context.Context, plan.Engine) (*plan.State, error)) work[wire.Plan] {
	return func(ctx context.Context) (wire.Plan, error) {
		state, err := do(ctx, s.Console.Plans(s.confirm, s.notifyProgress))
		_, isRefusal := errors.AsType[*record.Refusal](err)
		switch {
		case state != nil && ctx.Err() != nil:
			return wire.Plan{}, rpc.Cancelled(wire.FromPlan(state))
		case isRefusal:
			return wire.Plan{}, err
		case err != nil:
			return wire.Plan{}, record.Refuse(record.BadPlan, "%v", err)
		}
		return wire.FromPlan(state), nil
	}
}

func (s *server) newPlan(p wire.PlanParams, run bool) (work[wire.Plan], error) {
	written := p.Plan.RawMessage
	dir := s.Workspace.Absolute(p.Cwd)
	if (p.Request == "") == (len(written) == 0) {
		return nil, rpc.BadParams("give exactly one of request and plan")
	}
	return s.planning(func(ctx context.Context, engine plan.Engine) (state *plan.State, err error) {
		if p.Request != "" {
			state, err = engine.Draft(ctx, p.Request, dir)
		} else {
			state, err = engine.Prepare(written, dir, "")
		}
		if err == nil && run {
			err = engine.Run(ctx, state)
		}
		return state, err
	}), nil
}

func (s *server) createPlan(p wire.PlanParams) (work[wire.Plan], error) { return s.newPlan(p, false) }

func (s *server) runPlan(p wire.PlanParams) (work[wire.Plan], error) { return s.newPlan(p, true) }

func (s *server) resumePlan(p wire.PlanIDParams) (work[wire.Plan], error) {
	return s.planning(func(ctx context.Context, engine plan.Engine) (*plan.State, error) {
		return engine.Resume(ctx, p.ID)
	}), nil
}

func (s *server) rollBackPlan(p wire.PlanIDParams) (work[wire.Plan], error) {
	return s.planning(func(ctx context.Context, engine plan.Engine) (*plan.State, error) {
		return engine.Rollback(ctx, p.ID)
	}), nil
}
