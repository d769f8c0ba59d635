package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/record"
)

func (s *server) addRunning(tools *sdk.Server) {
	addTool(s, tools, &sdk.Tool{
		Name: "run_command",
		Description: "Run a shell command in a lasting terminal, and get its exact output and exit code. cd, export and " +
			"virtualenvs hold between calls; pagers and editors are off. Any text is fine, heredocs too. It is ended after " +
			"30 s unless you give timeoutMs, or yieldMs, which leaves it running. Risky commands are put to the user first.",
	}, s.run)
	addTool(s, tools, &sdk.Tool{
		Name: "wait_for_command", Annotations: readOnly(),
		Description: "Read a command's output, after waiting until it ends, asks for input, prints a pattern, or yieldMs pass. " +
			"Give the cursor of the last result to get only what is new.",
	}, s.wait)
	addTool(s, tools, &sdk.Tool{
		Name: "send_input",
		Description: "Type into a command that is waiting for input, and get what it prints next. " +
			"Passwords are refused: ask the user to type them.",
	}, s.send)
	addTool(s, tools, &sdk.Tool{
		Name:        "stop_command",
		Description: "Stop a running command with Ctrl-C, and end all its processes if that does not.",
	}, s.stop)
	addTool(s, tools, &sdk.Tool{
		Name: "open_terminal",
		Description: "Open a separate terminal with its own directory and variables, to name in run_command. " +
			"Rarely needed: run_command opens another by itself while one is busy.",
	}, s.open)
	addTool(s, tools, &sdk.Tool{
		Name:        "close_terminal",
		Description: "Close one of your terminals, as one closes a window. Its command is stopped; daemons stay.",
	}, s.close)
}

func readOnly() *sdk.ToolAnnotations { return &sdk.ToolAnnotations{ReadOnlyHint: true} }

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

func (s *server) result(ctx context.Context, run record.Run) (*sdk.CallToolResult, *runResult, error) {
	result := &runResult{
		Status: string(run.Status), Message: run.Message, FallbackReason: string(run.Fallback), SecretInput: run.SecretInput,
		RequestID: run.RequestID, TerminalID: run.TerminalID, Ended: run.Ended.String(), LeftRunning: run.Left.String(),
	}
	if !run.Over() {
		result.Cursor = run.Cursor
	}
	if command := run.Command; command != nil {
		result.ExitCode, result.Output, result.Truncated = command.ExitCode, command.Output, command.OmittedBytes > 0
		if command.EndCwd != command.Cwd {
			result.Cwd = command.EndCwd
		}
		if command.Failed() {
			result.CommandID = command.ID
			result.Fix = s.view.SureFix(ctx, *command)
		}
	}
	if run.Status != record.Denied && run.Status != record.Failed {
		return nil, result, nil
	}
	return &sdk.CallToolResult{IsError: true}, result, nil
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

func (s *server) run(ctx context.Context, call *sdk.CallToolRequest, a runArguments) (*sdk.CallToolResult, *runResult, error) {
	if strings.TrimSpace(a.Command) == "" {
		return nil, nil, errors.New("command is empty")
	} else if _, err := s.view.Terminal(a.TerminalID); a.TerminalID != "" && err != nil {
		return nil, nil, err
	}
	request := runner.Request{
		ID: a.RequestID, Line: a.Command, Reason: a.Reason, TerminalID: a.TerminalID, Cwd: a.Cwd,
		Timeout: milliseconds(a.TimeoutMs), Yield: milliseconds(a.YieldMs),
	}
	if question, err := s.Runner.Preview(request); err == nil && !s.Runner.Knows(a.RequestID) { // else the run says why
		var ask *sdk.CallToolResult
		if ask, request.Confirm = s.questions.confirmation(call, question); ask != nil {
			return ask, nil, nil
		}
	}
	await := s.Runner.Start(request)
	run, err := await(ctx, runner.Wait{Yield: request.Yield, Redact: s.Guard.Masked})
	if err != nil {
		return nil, nil, err
	}
	return s.result(ctx, run)
}

type waitArguments struct {
	RequestID string `json:"requestId"`
	Pattern   string `json:"pattern,omitempty" jsonschema:"an RE2 pattern to wait for in the output after the cursor"`
	Cursor    int64  `json:"cursor,omitempty"`
	YieldMs   int    `json:"yieldMs,omitempty" jsonschema:"the longest to wait; 10000 by default"`
}

func (s *server) wait(ctx context.Context, _ *sdk.CallToolRequest, a waitArguments) (_ *sdk.CallToolResult, _ *runResult, err error) {
	wait := runner.Wait{Yield: cmp.Or(milliseconds(a.YieldMs), 10*time.Second), Cursor: a.Cursor, Redact: s.Guard.Masked}
	if a.Pattern != "" {
		if wait.Pattern, err = regexp.Compile("(?m)" + a.Pattern); err != nil {
			return nil, nil, fmt.Errorf("pattern is no RE2 pattern: %w", err)
		}
	}
	run, err := s.Runner.Wait(ctx, a.RequestID, wait)
	if err != nil {
		return nil, nil, err
	}
	return s.result(ctx, run)
}

type sendArguments struct {
	RequestID string `json:"requestId"`
	Text      string `json:"text,omitempty"`
	Key       string `json:"key,omitempty" jsonschema:"pressed after the text: enter (the default), none, space, tab, escape, up, down, left, right, ctrl-c or ctrl-d"`
	YieldMs   int    `json:"yieldMs,omitempty" jsonschema:"the longest to wait afterwards; 5000 by default"`
}

func (s *server) send(ctx context.Context, call *sdk.CallToolRequest, a sendArguments) (*sdk.CallToolResult, *runResult, error) {
	input := runner.Input{RequestID: a.RequestID, Text: a.Text, Key: cmp.Or(a.Key, "enter")}
	if a.Key == "" { // which is the line end already
		input.Text = strings.TrimRight(a.Text, "\r\n")
	}
	question, err := s.Runner.PreviewInput(input)
	if err != nil {
		return nil, nil, err
	}
	var ask *sdk.CallToolResult
	if ask, input.Confirm = s.questions.confirmation(call, question); ask != nil {
		return ask, nil, nil
	}
	run, err := s.Runner.Wait(ctx, a.RequestID, runner.Wait{Yield: time.Nanosecond})
	if err == nil {
		err = s.Runner.Send(ctx, input)
	}
	if err == nil {
		run, err = s.Runner.Wait(ctx, a.RequestID, runner.Wait{Yield: cmp.Or(milliseconds(a.YieldMs), 5*time.Second), Cursor: run.Cursor, Redact: s.Guard.Masked})
	}
	if err != nil {
		return nil, nil, err
	}
	return s.result(ctx, run)
}

type stopArguments struct {
	RequestID string `json:"requestId"`
	Cursor    int64  `json:"cursor,omitempty" jsonschema:"to get only the output since"`
}

func (s *server) stop(ctx context.Context, call *sdk.CallToolRequest, a stopArguments) (*sdk.CallToolResult, *runResult, error) {
	wait, err := s.Runner.Interrupt(a.RequestID)
	if err != nil {
		return nil, nil, err
	}
	wait()
	return s.wait(ctx, call, waitArguments{RequestID: a.RequestID, Cursor: a.Cursor})
}

type openArguments struct {
	Name  string `json:"name,omitempty"`
	Cwd   string `json:"cwd,omitempty"`
	Shell string `json:"shell,omitempty" jsonschema:"bash, zsh, fish or pwsh"`
}

func (s *server) open(ctx context.Context, _ *sdk.CallToolRequest, a openArguments) (*sdk.CallToolResult, *terminalInfo, error) {
	t, err := s.Runner.Open(ctx, a.Name, a.Shell, a.Cwd)
	if err != nil {
		return nil, nil, err
	}
	return nil, new(fromDescription(s.view.Describe(t))), nil
}

type closeArguments struct {
	TerminalID string `json:"terminalId"`
}

type closed struct {
	Closed      bool   `json:"closed"`
	Ended       string `json:"ended,omitempty" jsonschema:"the processes of the command that was still running"`
	LeftRunning string `json:"leftRunning,omitempty" jsonschema:"those of them that were spared, or could not be ended"`
}

func (s *server) close(_ context.Context, _ *sdk.CallToolRequest, a closeArguments) (*sdk.CallToolResult, closed, error) {
	t, err := s.view.OwnTerminal(a.TerminalID)
	if err != nil {
		return nil, closed{}, err
	}
	ended, left := s.Runner.CloseTerminal(t)
	return nil, closed{Closed: true, Ended: ended.String(), LeftRunning: left.String()}, nil
}
