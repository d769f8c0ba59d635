package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/termlsp/termlsp/internal/agent"
	"github.com/termlsp/termlsp/internal/assist/clip"
)

type terminalInfo struct {
	TerminalID string   `json:"terminalId"`
	Name       string   `json:"name"`
	Owner      string   `json:"owner" jsonschema:"agent, user, or browser for a tab"`
	Cwd        string   `json:"cwd"`
	State      string   `json:"state"`
	RequestID  string   `json:"requestId,omitempty" jsonschema:"of your command that runs there"`
	Command    string   `json:"command,omitempty" jsonschema:"what runs there"`
	URLs       []string `json:"urls,omitempty" jsonschema:"the addresses that it has printed"`
	Problems   int      `json:"problems" jsonschema:"how many of this terminal's stand; see get_problems"`
}

func fromDescription(d agent.Description) terminalInfo {
	return terminalInfo{
		TerminalID: d.ID, Name: d.Name, Owner: d.Owner, Cwd: d.Cwd, State: string(d.State), RequestID: d.RequestID,
		Command: clip.Chars(maxCommandChars).Clip(d.Command.Line), URLs: d.Addresses, Problems: d.Problems,
	}
}

func (t terminalInfo) text() string {
	state := t.State
	if t.Command != "" {
		state = "running `" + t.Command + "`"
	}
	parts := []string{fmt.Sprintf("terminalId %s (%s's %q) in %s: %s", t.TerminalID, t.Owner, t.Name, t.Cwd, state)}
	if t.RequestID != "" {
		parts = append(parts, "requestId "+t.RequestID)
	}
	parts = append(parts, strings.Join(t.URLs, " "))
	if t.Problems > 0 {
		parts = append(parts, fmt.Sprint("problems: ", t.Problems))
	}
	return join("; ", parts...)
}

type listResult struct {
	Terminals []terminalInfo `json:"terminals,omitempty"`
}

func (r listResult) text() string {
	var lines []string
	for _, t := range r.Terminals {
		lines = append(lines, t.text())
	}
	return cmp.Or(strings.Join(lines, "\n"), "No terminal is open.")
}

func (s *server) listTerminals(context.Context, call, struct{}) (listResult, error) {
	var result listResult
	for _, description := range s.view.Terminals() {
		description.Addresses = s.view.OwnAddresses(description)
		result.Terminals = append(result.Terminals, fromDescription(description))
	}
	return result, nil
}

type openArguments struct {
	Name  string `json:"name,omitempty"`
	Cwd   string `json:"cwd,omitempty"`
	Shell string `json:"shell,omitempty" jsonschema:"such as bash, zsh, fish, nu or pwsh"`
}

func (s *server) openTerminal(ctx context.Context, _ call, args openArguments) (*terminalInfo, error) {
	t, err := s.Runner.Open(ctx, args.Name, args.Shell, args.Cwd)
	if err != nil {
		return nil, err
	}
	return new(fromDescription(s.view.Describe(t))), nil
}

type closeArguments struct {
	TerminalID string `json:"terminalId"`
}

type closeResult struct {
	Closed      bool   `json:"closed"`
	Ended       string `json:"ended,omitempty" jsonschema:"the processes of the command that was still running"`
	LeftRunning string `json:"leftRunning,omitempty" jsonschema:"those of them that were spared, or could not be ended"`
}

func (r closeResult) text() string {
	text := "closed"
	if r.Ended != "" {
		text += "; ended " + r.Ended
	}
	if r.LeftRunning != "" {
		text += "; left running " + r.LeftRunning
	}
	return text
}

func (s *server) closeTerminal(_ context.Context, _ call, args closeArguments) (closeResult, error) {
	t, err := s.view.OwnTerminal(args.TerminalID)
	if err != nil {
		return closeResult{}, err
	}
	ended, left := s.Runner.CloseTerminal(t)
	return closeResult{Closed: true, Ended: ended.String(), LeftRunning: left.String()}, nil
}
