package server

import (
	"context"
	"time"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/server/wire"
)

func (s *server) assess(p wire.AssessParams) (wire.Assessment, error) {
	return wire.FromAssessment(s.Runner.Assess(p.Command, s.Workspace.Absolute(p.Cwd), p.Shell)), nil
}

// confirm asks the client.
func (s *server) confirm(ctx context.Context, question record.Confirmation) record.Answer {
	params := wire.ConfirmParams{
		RequestID: question.RequestID, Command: question.Line, Cwd: question.Cwd, Reason: question.Reason,
		Assessment: wire.FromAssessment(question.Assessment), MayRemember: question.MayGrant,
	}
	var approval wire.Approval
	if !s.extended.Load() || s.conn.Call(wire.CommandConfirm, params)(ctx, &approval) != nil {
		return record.Unasked
	}
	if scope := record.Answer(approval.Remember); approval.Approved && scope.Lasts() {
		return scope
	}
	return record.AnswerOf(approval.Approved)
}

// yield converts yieldMs. The runner takes 0 for no limit, so a 0 that was given becomes the shortest time.
func yield(milliseconds *int) time.Duration {
	if milliseconds == nil {
		return 0
	}
	return max(time.Duration(*milliseconds)*time.Millisecond, time.Nanosecond)
}

func (s *server) runRequest(p wire.RunOptions) (request runner.Request, onText func(string), err error) {
	if name, bad := runner.CheckEnv(p.Env); bad {
		return request, nil, rpc.BadParams("env cannot hold the variable %q", name)
	}
	if p.TerminalID != "" {
		if _, err := s.Core.Terminal(p.TerminalID); err != nil && !s.Runner.Knows(p.RequestID) {
			return request, nil, err
		}
	}
	onText, err = s.progress(p.PartialResultToken)
	return runner.Request{
		ID: p.RequestID, Reason: p.Reason, TerminalID: p.TerminalID, Cwd: p.Cwd, Shell: p.Shell, Env: p.Env,
		Timeout: time.Duration(p.TimeoutMs) * time.Millisecond, Yield: yield(p.YieldMs), Confirm: s.confirm,
	}, onText, err
}

func (s *server) run(p wire.RunParams) (work[wire.Run], error) {
	request, onText, err := s.runRequest(p.RunOptions)
	if err != nil {
		return nil, err
	}
	request.Line = p.Command
	await := s.Runner.Start(request)
	return func(ctx context.Context) (wire.Run, error) {
		wait := request.Wait()
		wait.OnText = onText
		run, err := await(ctx, wait)
		if ctx.Err() != nil {
			err = rpc.Cancelled(wire.FromRun(run))
		}
		return wire.FromRun(run), err
	}, nil
}

func (s *server) runScript(p wire.ScriptParams) (work[wire.RunsResult], error) {
	request, onText, err := s.runRequest(p.RunOptions)
	if err != nil {
		return nil, err
	}
	statements, err := runner.Statements(p.Script, p.Shell)
	if err != nil {
		return nil, rpc.BadParams("script: %v", err)
	}
	return func(ctx context.Context) (wire.RunsResult, error) {
		runs, err := s.Runner.Script(ctx, request, statements, onText)
		result := wire.RunsResult{Runs: wire.Each(runs, wire.FromRun)}
		if ctx.Err() != nil {
			err = rpc.Cancelled(result)
		}
		return result, err
	}, nil
}

func (s *server) wait(p wire.WaitParams) (work[wire.Run], error) {
	pattern, err := runner.CompilePattern(p.Pattern)
	if err != nil {
		return nil, rpc.BadParams("%v", err)
	}
	wait := runner.Wait{Yield: yield(p.YieldMs), Pattern: pattern, Cursor: p.Cursor}
	return func(ctx context.Context) (wire.Run, error) {
		run, err := s.Runner.Wait(ctx, p.RequestID, wait)
		return wire.FromRun(run), err
	}, nil
}

func (s *server) interrupt(p wire.RequestParams) (work[wire.Run], error) {
	wait, err := s.Runner.Interrupt(p.RequestID)
	return func(context.Context) (wire.Run, error) { return wire.FromRun(wait()), nil }, err
}

func (s *server) metrics(none) (wire.Metrics, error) {
	summary := s.Runner.Summary()
	return wire.Metrics{
		Runs: summary.Runs, Statuses: byName(summary.Statuses), Fallbacks: byName(summary.Fallbacks),
		FallbackRate: summary.FallbackRate(), TimeoutRate: summary.TimeoutRate(),
		MeanRunMs: summary.MeanRunTime().Seconds() * 1000, Advice: summary.Advice(),
	}, nil
}

func byName[K ~string](counts map[K]int) map[string]int {
	named := map[string]int{}
	for key, count := range counts {
		named[string(key)] = count
	}
	return named
}
