// Package wire holds the types of termlsp's protocol, version 1. docs/protocol.md is generated
// from them, comments included.
package wire

import (
	"encoding/json"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// Version is the protocol's version.
const Version = 1

// Terminal describes a terminal.
type Terminal struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// `managed`: the server owns the PTY. `observed`: the editor does. `wrapped`: `termlsp shell` or `termlsp run`
	// does.
	// `tab`: it is a browser's, and each page is a command whose line is its address.
	Kind  string `json:"kind"`
	Shell string `json:"shell"`
	// The shell's directory, as last reported.
	Cwd string `json:"cwd"`
	// The shell's process, for a managed terminal.
	PID int `json:"pid,omitzero"`
	// Whether it is an agent's own.
	Agent bool `json:"agent,omitzero"`
	// Whether commands are being marked. It turns true at the first prompt.
	Integrated bool `json:"integrated"`
	// `starting`, `prompt`, `running` or `exited`. It is `prompt` only from the B mark on, so a
	// shell without integration stays `running`.
	State string `json:"state"`
	// The shell's own, when it has ended by itself.
	ExitCode      *int   `json:"exitCode,omitzero"`
	LastCommandID string `json:"lastCommandId,omitzero"`
}

// Command is one submitted input, so a paste of several lines is one command.
type Command struct {
	ID         string `json:"id"`
	TerminalID string `json:"terminalId"`
	// As typed, after history and abbreviation expansion.
	CommandLine string `json:"commandLine"`
	// Absolute, at the command's start.
	Cwd string `json:"cwd"`
	// null when unknown, and while it runs.
	ExitCode *int `json:"exitCode"`
	// As displayed: no escapes, wraps joined, no spaces at line ends, no line end at the end.
	Output string `json:"output"`
	// Whether the middle of the output is missing. A line marks the gap.
	Truncated    bool  `json:"truncated"`
	OmittedBytes int64 `json:"omittedBytes"`
	// RFC 3339.
	StartedAt string `json:"startedAt"`
	// RFC 3339; absent while it runs.
	EndedAt    string `json:"endedAt,omitzero"`
	DurationMs int64  `json:"durationMs"`
	// Whether its marks carried this terminal's nonce, so that no output can have forged them.
	Trusted bool `json:"trusted"`
	// `user` or `agent`.
	Origin string `json:"origin"`
	// For a nested shell, the command that started it.
	ParentID string `json:"parentId,omitzero"`
	// For a nested or remote shell, its host.
	Host string `json:"host,omitzero"`
}

// Fix is a suggestion for a command.
type Fix struct {
	ID        string `json:"id"`
	CommandID string `json:"commandId"`
	// `terminalCommand`, `opener` or `editorCommand`.
	Kind        string `json:"kind"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// `high`, `medium` or `low`.
	Relevance string `json:"relevance"`
	// `rule`, `ai` or `provider`.
	Source          string `json:"source"`
	TerminalCommand string `json:"terminalCommand,omitzero"`
	// True only for one simple command that has no `{placeholder}`, is not of high risk, installs
	// nothing and was not copied from the output. A built-in fix must also be of high relevance.
	ShouldExecute *bool `json:"shouldExecute,omitzero"`
	// What an `opener` opens.
	URI string `json:"uri,omitzero"`
	// The LSP Command of an `editorCommand`, as its provider gave it.
	Command json.RawMessage `json:"command,omitzero"`
}

// FromTerminal converts a terminal's description.
func FromTerminal(t record.Terminal) Terminal {
	return Terminal{
		ID: t.ID, Name: t.Name, Kind: string(t.Kind), Shell: t.Shell, Cwd: t.Cwd, PID: t.PID,
		Agent: t.Agent, Integrated: t.Integrated,
		State: string(t.State), ExitCode: t.ExitCode, LastCommandID: t.LastCommandID,
	}
}

const timeFormat = "2006-01-02T15:04:05.000Z07:00"

// FromCommand converts a command.
func FromCommand(c record.Command) Command {
	command := Command{
		ID: c.ID, TerminalID: c.TerminalID, CommandLine: c.Line, Cwd: c.Cwd, ExitCode: c.ExitCode, Output: c.Output,
		Truncated: c.OmittedBytes > 0, OmittedBytes: c.OmittedBytes, StartedAt: c.StartedAt.UTC().Format(timeFormat),
		DurationMs: time.Since(c.StartedAt).Milliseconds(), Trusted: c.Trusted,
		Origin: "user", ParentID: c.ParentID, Host: c.Host,
	}
	if c.ByAgent {
		command.Origin = "agent"
	}
	if !c.EndedAt.IsZero() {
		command.EndedAt = c.EndedAt.UTC().Format(timeFormat)
		command.DurationMs = c.EndedAt.Sub(c.StartedAt).Milliseconds()
	}
	return command
}

// FromFix converts a fix.
func FromFix(f record.Fix) Fix {
	fix := Fix{
		ID: f.ID, CommandID: f.CommandID, Kind: string(f.Kind), Title: f.Title, Description: f.Description,
		Relevance: f.Relevance.String(), Source: string(f.Source),
		TerminalCommand: f.Line, URI: f.URI, Command: f.Action,
	}
	if f.Kind == record.TerminalCommand {
		fix.ShouldExecute = &f.ShouldExecute
	}
	return fix
}

// Each converts a list.
func Each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
