package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/agent"
	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/record"
)

// How long a tool waits if the agent does not say. The schemas must agree with these.
const (
	// defaultRunYield is less than any client gives a tool.
	defaultRunYield   = 25 * time.Second
	defaultWaitYield  = 10 * time.Second
	defaultInputYield = 5 * time.Second
)

// milliseconds keeps an agent's number within what a Duration can hold.
func milliseconds(count int) time.Duration {
	return time.Duration(min(max(count, 0), 1<<31)) * time.Millisecond
}

// awaitResult waits for a run, and converts it.
func (s *server) awaitResult(
	ctx context.Context, c call, await runner.Await, wait runner.Wait, selection agent.Selection,
) (*runResult, error) {
	progress := startProgress(ctx, c)
	defer progress.stop()
	wait.OnPoll = progress.show
	wait.Redact = s.Guard.Masked
	wait.Whole = true
	run, err := await(ctx, wait)
	if err != nil {
		return nil, err
	}
	return s.fromRun(ctx, run, selection), nil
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
	TimeoutMs  int    `json:"timeoutMs,omitempty" jsonschema:"wait this long for its end, and then kill it"`
	YieldMs    int    `json:"yieldMs,omitempty" jsonschema:"return after this long, and leave the command running"`
	TTY        *bool  `json:"tty,omitempty" jsonschema:"false runs it on pipes, with no input"`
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
		Piped: args.TTY != nil && !*args.TTY,
	}
	// Nobody is asked about a repeat, nor about a request that cannot be placed: its run says why.
	if question, err := s.Runner.Preview(request); err == nil && !s.Runner.Knows(args.RequestID) {
		if server := s.view.AlreadyRunning(args.Command, question.Cwd); server != "" && args.TerminalID == "" {
			const advice = "; nothing was run: use that one, or start a second in a terminal from open_terminal"
			return &runResult{
				Status: string(record.Failed), FallbackReason: string(record.ObstacleBusy), Message: server + advice,
				RequestID: args.RequestID,
			}, nil
		}
		request.Confirm, err = s.questions.confirmer(ctx, c, question)
		if err != nil {
			return nil, err
		}
	}
	wait := request.Wait()
	if request.Timeout == 0 {
		wait.Yield = cmp.Or(wait.Yield, defaultRunYield)
	}
	return s.awaitResult(ctx, c, s.Runner.Start(request), wait, agent.Selection{})
}

type waitArguments struct {
	RequestID  string `json:"requestId,omitempty"`
	TerminalID string `json:"terminalId,omitempty" jsonschema:"in place of requestId: the command there, the user's too"`
	Pattern    string `json:"pattern,omitempty" jsonschema:"an RE2 pattern to wait for in the output after the cursor"`
	Cursor     int64  `json:"cursor,omitempty"`
	YieldMs    int    `json:"yieldMs,omitempty" jsonschema:"the longest to wait; 10000 by default"`
	Grep       string `json:"grep,omitempty" jsonschema:"an RE2 pattern; gives the lines of the whole output that match"`
	Lines      string `json:"lines,omitempty" jsonschema:"FROM-TO; gives those lines of the whole output"`
}

func (s *server) waitForCommand(ctx context.Context, c call, args waitArguments) (*runResult, error) {
	pattern, err := runner.CompilePattern(args.Pattern)
	if err != nil {
		return nil, err
	}
	selection, err := agent.Select(args.Grep, args.Lines)
	if err != nil {
		return nil, err
	}
	await, err := s.findRun(args.RequestID, args.TerminalID)
	if err != nil {
		return nil, err
	}
	wait := runner.Wait{Yield: milliseconds(args.YieldMs), Pattern: pattern, Cursor: args.Cursor, UntilIdle: true}
	if selection.IsSet() {
		wait.Cursor = 0
		wait.WithCleared = true
	}
	if selection.IsSet() && pattern == nil { // The agent wants to read what there is.
		wait.Yield = cmp.Or(wait.Yield, time.Nanosecond)
	}
	wait.Yield = cmp.Or(wait.Yield, defaultWaitYield)
	return s.awaitResult(ctx, c, await, wait, selection)
}

// findRun returns how to wait for the run with an id, or else for the latest command in a terminal.
func (s *server) findRun(requestID, terminalID string) (runner.Await, error) {
	if requestID != "" {
		return s.earlierRun(requestID), nil
	}
	if terminalID == "" {
		return nil, errors.New("give a requestId or a terminalId")
	}
	t, err := s.view.Terminal(terminalID)
	if err != nil {
		return nil, err
	}
	if own := s.Runner.Latest(t); own != "" {
		return s.earlierRun(own), nil
	}
	return func(ctx context.Context, wait runner.Wait) (record.Run, error) { return s.view.Watch(ctx, t, wait) }, nil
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
		input.Text = beforeEnter(args.Text)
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
	wait := runner.Wait{Yield: yield, Cursor: before.Cursor, UntilIdle: true}
	return s.awaitResult(ctx, c, await, wait, agent.Selection{})
}

// beforeEnter drops a text's last line end, since the key gives that. After an indented line it stays, so that the
// key ends the block in a REPL.
func beforeEnter(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	trimmed := strings.TrimRight(text, "\r\n")
	lastLine := trimmed[strings.LastIndexByte(trimmed, '\n')+1:]
	if trimmed != text && lastLine != trimmed && strings.TrimLeft(lastLine, " \t") != lastLine {
		return trimmed + "\n"
	}
	return trimmed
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
