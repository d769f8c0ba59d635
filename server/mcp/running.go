package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/record"
)

// How long a tool waits if the agent does not say. The schemas must agree with these.
const (
	defaultWaitYield  = 10 * time.Second
	defaultInputYield = 5 * time.Second
)

// milliseconds keeps an agent's number within what a Duration can hold.
func milliseconds(count int) time.Duration {
	return time.Duration(min(max(count, 0), 1<<31)) * time.Millisecond
}

type runResult struct {
	Status         string `json:"status" jsonschema:"exited, running, waitingForInput, timedOut, denied or failed"`
	ExitCode       *int   `json:"exitCode,omitempty"`
	Output         string `json:"output"`
	Truncated      bool   `json:"truncated,omitempty" jsonschema:"a part of the output is left out, and a line marks where"`
	Message        string `json:"message,omitempty"`
	FallbackReason string `json:"fallbackReason,omitempty"`
	SecretInput    bool   `json:"secretInput,omitempty" jsonschema:"it waits for a password, which only the user may type"`
	Fix            string `json:"fix,omitempty" jsonschema:"a command that would probably mend the failure"`
	RequestID      string `json:"requestId"`
	TerminalID     string `json:"terminalId,omitempty"`
	CommandID      string `json:"commandId,omitempty" jsonschema:"given after a failure, for get_fixes"`
	Cwd            string `json:"cwd,omitempty" jsonschema:"given when the command has changed it"`
	Cursor         int64  `json:"cursor,omitempty"`
	Ended          string `json:"ended,omitempty" jsonschema:"the processes that a stop or a timeout has ended"`
	LeftRunning    string `json:"leftRunning,omitempty" jsonschema:"those that it has spared, or could not end"`
}

// isError reports whether the command did not run to an end of its own. One that exits with a failure did.
func (r *runResult) isError() bool {
	return r.Status == string(record.Denied) || r.Status == string(record.Failed)
}

// awaitResult waits for a run, and converts it.
func (s *server) awaitResult(ctx context.Context, await runner.Await, wait runner.Wait) (*runResult, error) {
	wait.Redact = s.Guard.Masked
	run, err := await(ctx, wait)
	if err != nil {
		return nil, err
	}
	result := &runResult{
		Status: string(run.Status), Message: run.Message, FallbackReason: string(run.Obstacle),
		SecretInput: run.SecretInput, RequestID: run.RequestID, TerminalID: run.TerminalID,
		Ended: run.Ended.String(), LeftRunning: run.Left.String(),
	}
	if !run.Over() {
		result.Cursor = run.Cursor
	}
	command := run.Command
	if command == nil {
		return result, nil
	}
	result.ExitCode = command.ExitCode
	result.Output = command.Output
	result.Truncated = command.OmittedBytes > 0
	if command.EndCwd != command.Cwd {
		result.Cwd = command.EndCwd
	}
	if command.Failed() {
		result.CommandID = command.ID
		result.Fix = s.view.SureFix(ctx, *command)
	}
	return result, nil
}

// earlierRun waits for a run that an earlier call has started, and leaves it running if this call is cancelled.
func (s *server) earlierRun(requestID string) runner.Await {
	return func(ctx context.Context, wait runner.Wait) (record.Run, error) {
		return s.Runner.Wait(ctx, requestID, wait)
	}
}

type runArguments struct {
	Command    string `json:"command" jsonschema:"the shell command"`
	Reason     string `json:"reason,omitempty" jsonschema:"a few words on why, shown to the user if they must confirm"`
	Cwd        string `json:"cwd,omitempty" jsonschema:"where to run this one; by default where the last cd led"`
	TimeoutMs  int    `json:"timeoutMs,omitempty" jsonschema:"end the command after this long"`
	YieldMs    int    `json:"yieldMs,omitempty" jsonschema:"return after this long, and leave the command running"`
	TerminalID string `json:"terminalId,omitempty" jsonschema:"a terminal from open_terminal, or one of the user's if they asked for that"`
	RequestID  string `json:"requestId,omitempty" jsonschema:"your own id; repeating one gives the first run, never a second"`
}

func (s *server) runCommand(ctx context.Context, c call, args runArguments) (*runResult, error) {
	if strings.TrimSpace(args.Command) == "" {
		return nil, errors.New("command is empty")
	}
	if args.TerminalID != "" {
		if _, err := s.view.Terminal(args.TerminalID); err != nil {
			return nil, err
		}
	}
	request := runner.Request{
		ID: args.RequestID, Line: args.Command, Reason: args.Reason, TerminalID: args.TerminalID, Cwd: args.Cwd,
		Timeout: milliseconds(args.TimeoutMs), Yield: milliseconds(args.YieldMs),
	}
	// Nobody is asked about a repeat, nor about a request that cannot be placed: its run says why.
	if question, err := s.Runner.Preview(request); err == nil && !s.Runner.Knows(args.RequestID) {
		request.Confirm, err = s.questions.confirmer(ctx, c, question)
		if err != nil {
			return nil, err
		}
	}
	return s.awaitResult(ctx, s.Runner.Start(request), runner.Wait{Yield: request.Yield})
}

type waitArguments struct {
	RequestID string `json:"requestId"`
	Pattern   string `json:"pattern,omitempty" jsonschema:"an RE2 pattern to wait for in the output after the cursor"`
	Cursor    int64  `json:"cursor,omitempty"`
	YieldMs   int    `json:"yieldMs,omitempty" jsonschema:"the longest to wait; 10000 by default"`
}

func (s *server) waitForCommand(ctx context.Context, _ call, args waitArguments) (*runResult, error) {
	pattern, err := runner.CompilePattern(args.Pattern)
	if err != nil {
		return nil, err
	}
	yield := cmp.Or(milliseconds(args.YieldMs), defaultWaitYield)
	wait := runner.Wait{Yield: yield, Pattern: pattern, Cursor: args.Cursor}
	return s.awaitResult(ctx, s.earlierRun(args.RequestID), wait)
}

type sendArguments struct {
	RequestID string `json:"requestId"`
	Text      string `json:"text,omitempty"`
	Key       string `json:"key,omitempty" jsonschema:"pressed after the text: enter (the default), none, space, tab, escape, up, down, left, right, ctrl-c or ctrl-d"`
	YieldMs   int    `json:"yieldMs,omitempty" jsonschema:"the longest to wait afterwards; 5000 by default"`
}

func (s *server) sendInput(ctx context.Context, c call, args sendArguments) (*runResult, error) {
	input := runner.Input{RequestID: args.RequestID, Text: args.Text, Key: args.Key}
	if args.Key == "" {
		input.Key = "enter"
		input.Text = strings.TrimRight(args.Text, "\r\n") // The key ends the line.
	}
	question, err := s.Runner.PreviewInput(input)
	if err != nil {
		return nil, err
	}
	input.Confirm, err = s.questions.confirmer(ctx, c, question)
	if err != nil {
		return nil, err
	}
	await := s.earlierRun(args.RequestID)
	before, err := await(ctx, runner.Wait{Yield: time.Nanosecond}) // This only reads the cursor.
	if err != nil {
		return nil, err
	}
	if err := s.Runner.Send(ctx, input); err != nil {
		return nil, err
	}
	yield := cmp.Or(milliseconds(args.YieldMs), defaultInputYield)
	return s.awaitResult(ctx, await, runner.Wait{Yield: yield, Cursor: before.Cursor})
}

type stopArguments struct {
	RequestID string `json:"requestId"`
	Cursor    int64  `json:"cursor,omitempty" jsonschema:"to get only the output since"`
}

func (s *server) stopCommand(ctx context.Context, c call, args stopArguments) (*runResult, error) {
	awaitEnd, err := s.Runner.Interrupt(args.RequestID)
	if err != nil {
		return nil, err
	}
	awaitEnd()
	return s.waitForCommand(ctx, c, waitArguments{RequestID: args.RequestID, Cursor: args.Cursor})
}
