package mcp

import (
	"context"
	"fmt"
	"strings"

	"github.com/termlsp/termlsp/internal/agent"
	"github.com/termlsp/termlsp/internal/record"
)

// maxOutputBytes bounds the output in one result. With its line of status that is within what Codex passes on uncut.
const maxOutputBytes = 9500

type runResult struct {
	Status         string `json:"status" jsonschema:"exited, running, waitingForInput, timedOut, denied or failed"`
	ExitCode       *int   `json:"exitCode,omitempty"`
	Output         string `json:"output"`
	Truncated      bool   `json:"truncated,omitempty" jsonschema:"a part of the output is left out, and a line marks where"`
	FullScreen     bool   `json:"fullScreen,omitempty" jsonschema:"the output is what a full-screen program shows now"`
	Picked         string `json:"picked,omitempty" jsonschema:"how many lines grep or lines has picked"`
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

	hasGuesses bool // get_fixes has something for it, though nothing sure.
}

// fromRun converts a run whose output is redacted. It shows the selection of that if one is set, and else its digest.
func (s *server) fromRun(ctx context.Context, run record.Run, selection agent.Selection) *runResult {
	result := &runResult{
		Status: string(run.Status), Message: run.Message, FallbackReason: string(run.Obstacle),
		SecretInput: run.SecretInput, RequestID: run.RequestID, TerminalID: run.TerminalID,
		Ended: run.Ended.String(), LeftRunning: run.Left.String(), FullScreen: run.Screen != "",
	}
	if !run.Over() {
		result.Cursor = run.Cursor
	}
	command := run.Command
	if command == nil {
		return result
	}
	result.ExitCode = command.ExitCode
	maxBytes := min(maxOutputBytes, s.Settings.For(command.Cwd).Run.MaxOutputBytes)
	if selection.IsSet() {
		result.Output, result.Picked = selection.Apply(command.Output, maxBytes)
		if command.OmittedBytes > 0 {
			result.Picked += fmt.Sprintf("; %d bytes of the output were not kept", command.OmittedBytes)
		}
		return result
	}
	var isWhole bool
	result.Output, isWhole = s.view.Digest(ctx, run, maxBytes)
	result.Truncated = !isWhole || command.OmittedBytes > 0
	if command.EndCwd != command.Cwd {
		result.Cwd = command.EndCwd
	}
	taken := s.view.PortTaken(*command)
	result.Message = join("; ", result.Message, taken)
	if command.Failed() {
		result.CommandID = command.ID
	}
	if command.Failed() && taken == "" {
		result.Fix, result.hasGuesses = s.view.SureFix(ctx, *command)
	}
	return result
}

// isError reports whether the command did not run to an end of its own. One that exits with a failure did.
func (r *runResult) isError() bool {
	return r.Status == string(record.Denied) || r.Status == string(record.Failed)
}

// text is the output and one line of status, which has only what the agent may need next.
func (r *runResult) text() string {
	isOver := record.Run{Status: record.Status(r.Status)}.Over()
	status := r.Status
	if r.Status == string(record.Finished) && r.ExitCode != nil {
		status = fmt.Sprint("exit ", *r.ExitCode)
	}
	parts := []string{join(": ", status, r.Message), r.Picked}
	add := func(isWanted bool, format string, args ...any) {
		if isWanted {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	handle := "requestId " + r.RequestID
	if r.RequestID == "" {
		handle = "terminalId " + r.TerminalID
	}
	add(r.FullScreen, "this is its screen")
	add(r.SecretInput, "it asks for a password, which only the user may type")
	add(r.Cwd != "", "now in %s", r.Cwd)
	add(r.Fix != "", "fix: %s", r.Fix)
	add(r.hasGuesses, "get_fixes has guesses for commandId %s", r.CommandID)
	add(r.Ended != "", "ended %s", r.Ended)
	add(r.LeftRunning != "", "left running %s", r.LeftRunning)
	add(r.Truncated, "wait_for_command with grep or lines reads the rest")
	add(r.Truncated || !isOver, "%s", handle)
	add(r.Cursor > 0, "cursor %d", r.Cursor)
	return join("\n", r.Output, "["+join("; ", parts...)+"]")
}

// join joins the texts that are not empty.
func join(separator string, texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, separator)
}
