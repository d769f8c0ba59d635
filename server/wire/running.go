package wire

import (
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// Methods that the client sends to run commands.
const (
	// Judges a command line, and runs nothing.
	CommandAssess = "command/assess"
	// Runs a command, if `run.enabled` and the policy let it. Cancelling the request ends the command; the error's
	// `data` is then the Run.
	CommandRun = "command/run"
	// Runs a bash or zsh script's statements one by one, up to the first that does not succeed. Their ids are
	// `requestId#1` and so on.
	CommandRunScript = "command/runScript"
	// Waits until a run is over, waits for input, prints a pattern, or `yieldMs` have passed.
	CommandWait = "command/wait"
	// Interrupts a run as Ctrl-C would. What outstays that gets SIGTERM, and at last SIGKILL.
	CommandInterrupt = "command/interrupt"
	// Counts this server's runs.
	ServerMetrics = "server/metrics"
)

// Methods that the server sends about running commands.
const (
	// Asks the person whether a command, a plan or an action in the browser may run: one of this client's, or of a
	// `termlsp mcp` in its workspace.
	CommandConfirm = "command/confirm"
)

// AssessParams give a command line.
type AssessParams struct {
	Command string `json:"command" need:"true"`
	Cwd     string `json:"cwd,omitzero"`
	// By default bash.
	Shell string `json:"shell,omitzero"`
}

// Assessment is the policy's verdict.
type Assessment struct {
	// `low`, `medium`, `high` or `blocked`.
	Risk                 string   `json:"risk"`
	RequiresConfirmation bool     `json:"requiresConfirmation"`
	Reasons              []string `json:"reasons"`
}

// RunOptions say where and how long to run.
type RunOptions struct {
	// Left out: one of the client's own agent terminals, never a person's.
	TerminalID string `json:"terminalId,omitzero"`
	// Left out: where the last `cd` led.
	Cwd string `json:"cwd,omitzero"`
	// By default `$SHELL`, or bash if that is fish, Nushell or PowerShell.
	Shell string `json:"shell,omitzero"`
	// Variables for this command alone.
	Env map[string]string `json:"env,omitzero"`
	// Ends the command. By default `run.timeoutMs`.
	TimeoutMs int `json:"timeoutMs,omitzero" range:"0,2147483647"`
	// Ends only the wait, and lifts the default timeout.
	YieldMs *int `json:"yieldMs,omitzero" range:"0,2147483647"`
	// A repeated one gives the first run, never a second.
	RequestID string `json:"requestId,omitzero"`
	// Why, for the person who confirms and for the audit log.
	Reason             string `json:"reason,omitzero"`
	PartialResultToken Token  `json:"partialResultToken,omitzero"`
}

// RunParams give a command.
type RunParams struct {
	Command string `json:"command" need:"true"`
	RunOptions
}

// ScriptParams give a script.
type ScriptParams struct {
	Script string `json:"script" need:"true"`
	RunOptions
}

// WaitParams say what to wait for.
type WaitParams struct {
	RequestID string `json:"requestId" need:"true"`
	// Left out: no limit.
	YieldMs *int `json:"yieldMs,omitzero" range:"0,2147483647"`
	// A pattern to find in the output after the cursor; `^` and `$` match at each line.
	Pattern string `json:"pattern,omitzero"`
	// An earlier Run's, to get only the output since.
	Cursor int64 `json:"cursor,omitzero"`
}

// RequestParams name a run.
type RequestParams struct {
	RequestID string `json:"requestId" need:"true"`
}

// Run is a request to run a command, and what has come of it.
type Run struct {
	RequestID  string `json:"requestId"`
	TerminalID string `json:"terminalId,omitzero"`
	// `exited`, `running`, `waitingForInput`, `timedOut`, `denied` or `failed`.
	Status string `json:"status"`
	// Absent until it starts; with the output so far while it runs.
	Command    *Command   `json:"command,omitzero"`
	Assessment Assessment `json:"assessment"`
	// `timeout`, `disabled`, `policy`, `interactive`, `busy`, `noIntegration` or `noPty`.
	FallbackReason string `json:"fallbackReason,omitzero"`
	// Why it was denied, failed or timed out, and whether its shell has ended, for people.
	Message string  `json:"message,omitzero"`
	Timings Timings `json:"timings"`
	// How much output there has been.
	Cursor int64 `json:"cursor"`
	// Whether it waits for a password, which is the person's to type.
	SecretInput bool `json:"secretInput,omitzero"`
	// The processes that an interrupt, a cancel or a timeout has ended; at most 64, oldest first.
	Ended []EndedProcess `json:"ended,omitzero"`
	// Those that it has spared, such as a tmux server, or could not end; at most 64, oldest first.
	LeftRunning []EndedProcess `json:"leftRunning,omitzero"`
}

// EndedProcess is a process that termlsp has ended, or has left running.
type EndedProcess struct {
	PID int `json:"pid"`
	// The program's, without its arguments.
	Name string `json:"name"`
	// Whether it took SIGKILL, so that it may not have saved its work.
	Killed bool `json:"killed,omitzero"`
}

// Timings are in RFC 3339. Each is absent until it has happened.
type Timings struct {
	EnqueuedAt  string `json:"enqueuedAt"`
	StartedAt   string `json:"startedAt,omitzero"`
	FirstByteAt string `json:"firstByteAt,omitzero"`
	EndedAt     string `json:"endedAt,omitzero"`
}

// RunsResult lists runs.
type RunsResult struct {
	Runs []Run `json:"runs"`
}

// ConfirmParams describe a command that needs a yes.
type ConfirmParams struct {
	RequestID  string     `json:"requestId"`
	Command    string     `json:"command"`
	Cwd        string     `json:"cwd"`
	Assessment Assessment `json:"assessment"`
	Reason     string     `json:"reason,omitzero"`
	// The answer may have `remember`.
	MayRemember bool `json:"mayRemember,omitzero"`
}

// Approval is the person's answer.
type Approval struct {
	Approved bool `json:"approved"`
	// `run` or `always`, to allow this very command in this directory for this run of the server that asks, or from now
	// on. Send it only if the person has chosen it.
	Remember string `json:"remember,omitzero"`
}

// Metrics count the runs that are over.
type Metrics struct {
	Runs         int            `json:"runs"`
	Statuses     map[string]int `json:"statuses"`
	Fallbacks    map[string]int `json:"fallbacks"`
	FallbackRate float64        `json:"fallbackRate"`
	TimeoutRate  float64        `json:"timeoutRate"`
	MeanRunMs    float64        `json:"meanRunMs"`
	// What to do about the commonest cause of a fallback.
	Advice string `json:"advice,omitzero"`
}

// FromAssessment converts a verdict.
func FromAssessment(a record.Assessment) Assessment {
	return Assessment{a.Risk.String(), a.RequiresConfirmation, a.Reasons}
}

// FromRun converts a run.
func FromRun(r record.Run) Run {
	stamp := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.UTC().Format(timeFormat)
	}
	run := Run{
		RequestID: r.RequestID, TerminalID: r.TerminalID, Status: string(r.Status),
		Assessment:     FromAssessment(r.Assessment),
		FallbackReason: string(r.Obstacle), Message: r.Message, Cursor: r.Cursor, SecretInput: r.SecretInput,
		Timings: Timings{EnqueuedAt: stamp(r.EnqueuedAt), EndedAt: stamp(r.EndedAt)},
	}
	for _, process := range r.Ended {
		run.Ended = append(run.Ended, EndedProcess(process))
	}
	for _, process := range r.Left {
		run.LeftRunning = append(run.LeftRunning, EndedProcess(process))
	}
	if r.Command != nil {
		run.Command = new(FromCommand(*r.Command))
		run.Timings.StartedAt = stamp(r.Command.StartedAt)
		run.Timings.FirstByteAt = stamp(r.Command.FirstOutputAt)
	}
	return run
}
