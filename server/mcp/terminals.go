package mcp

import (
	"context"

	"github.com/termlsp/termlsp/internal/agent"
)

type terminalInfo struct {
	TerminalID string `json:"terminalId"`
	Name       string `json:"name"`
	Owner      string `json:"owner" jsonschema:"agent, user, or browser for a tab"`
	Cwd        string `json:"cwd"`
	State      string `json:"state"`
	RequestID  string `json:"requestId,omitempty" jsonschema:"of your command that runs there"`
}

func fromDescription(d agent.Description) terminalInfo {
	return terminalInfo{
		TerminalID: d.ID, Name: d.Name, Owner: d.Owner, Cwd: d.Cwd, State: string(d.State), RequestID: d.RequestID,
	}
}

type listResult struct {
	Terminals []terminalInfo `json:"terminals,omitempty"`
}

func (s *server) listTerminals(context.Context, call, struct{}) (listResult, error) {
	var result listResult
	for _, description := range s.view.Terminals() {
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

func (s *server) closeTerminal(_ context.Context, _ call, args closeArguments) (closeResult, error) {
	t, err := s.view.OwnTerminal(args.TerminalID)
	if err != nil {
		return closeResult{}, err
	}
	ended, left := s.Runner.CloseTerminal(t)
	return closeResult{Closed: true, Ended: ended.String(), LeftRunning: left.String()}, nil
}
