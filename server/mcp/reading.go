package mcp

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/agent"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/record"
)

func (s *server) addReading(tools *sdk.Server) {
	addTool(s, tools, &sdk.Tool{
		Name: "list_terminals", Annotations: readOnly(),
		Description: "List your terminals with what runs in them, and the user's own in this workspace.",
	}, s.list)
	addTool(s, tools, &sdk.Tool{
		Name: "get_context", Annotations: readOnly(),
		Description: "See what the user has just run in their own terminal, with its output, what browser tabs have logged, and the source lines " +
			"that commands in this workspace have complained about. Use it when they speak of an error that you have not seen.",
	}, s.context)
	addTool(s, tools, &sdk.Tool{
		Name: "search_history", Annotations: readOnly(),
		Description: "Search the commands that have run in this workspace, newest first: to learn how it is built, tested or started.",
	}, s.search)
	addTool(s, tools, &sdk.Tool{
		Name: "get_fixes", Annotations: readOnly(),
		Description: "Get the commands that would probably mend a failed one, best first. Nothing is run.",
	}, s.fixes)
}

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

type terminalList struct {
	Terminals []terminalInfo `json:"terminals,omitempty"`
}

func (s *server) list(context.Context, *sdk.CallToolRequest, struct{}) (_ *sdk.CallToolResult, list terminalList, _ error) {
	for _, description := range s.view.Terminals() {
		list.Terminals = append(list.Terminals, fromDescription(description))
	}
	return nil, list, nil
}

type contextArguments struct {
	TerminalID string `json:"terminalId,omitempty" jsonschema:"by default the one that the user ran a command in last"`
	MaxChars   int    `json:"maxChars,omitempty" jsonschema:"8000 by default"`
}

type diagnostic struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Command  string `json:"command"`
}

type contextResult struct {
	TerminalID      string       `json:"terminalId,omitempty"`
	Context         string       `json:"context"`
	Diagnostics     []diagnostic `json:"diagnostics,omitempty"`
	MoreDiagnostics int          `json:"moreDiagnostics,omitempty"`
}

func (s *server) context(_ context.Context, _ *sdk.CallToolRequest, a contextArguments) (_ *sdk.CallToolResult, result contextResult, _ error) {
	const most = 30
	t, err := s.view.Terminal(a.TerminalID)
	switch {
	case err == nil:
		result.TerminalID, result.Context = t.ID(), s.Assistant.Context(t, cmp.Or(max(a.MaxChars, 0), 8000))().Markdown
	case a.TerminalID != "":
		return nil, result, err
	default:
		result.Context = "No terminal of the user's is linked: " + err.Error()
	}
	for _, d := range s.view.Problems() {
		if len(result.Diagnostics) == most {
			result.MoreDiagnostics++
			continue
		}
		if relative, err := filepath.Rel(s.Workspace.Root(), d.Path); err == nil {
			d.Path = relative
		}
		severity := map[record.Severity]string{record.Error: "error", record.Warning: "warning"}[d.Severity]
		masked := s.Guard.Masked(record.Command{Line: d.CommandLine, Output: d.Message})
		result.Diagnostics = append(result.Diagnostics,
			diagnostic{d.Path, d.Line, cmp.Or(severity, "note"), clip.Chars(500).Clip(masked.Output), clip.Chars(200).Clip(masked.Line)})
	}
	return nil, result, nil
}

type searchArguments struct {
	Query  string `json:"query,omitempty" jsonschema:"words that must all be in the command or its stored output"`
	Failed bool   `json:"failed,omitempty" jsonschema:"only those that failed"`
	Limit  int    `json:"limit,omitempty" jsonschema:"20 by default, 100 at most"`
}

type pastCommand struct {
	Command  string `json:"command"`
	Cwd      string `json:"cwd"`
	ExitCode *int   `json:"exitCode,omitempty"`
	When     string `json:"when"`
	ByAgent  bool   `json:"byAgent,omitempty"`
	Output   string `json:"output,omitempty"`
}

type searchResult struct {
	Commands []pastCommand `json:"commands,omitempty"`
}

func (s *server) search(ctx context.Context, _ *sdk.CallToolRequest, a searchArguments) (_ *sdk.CallToolResult, result searchResult, _ error) {
	query := history.Query{Text: a.Query, Failed: a.Failed, Limit: min(cmp.Or(max(a.Limit, 0), 20), 100)}
	commands, err := s.view.SearchHistory(ctx, query)
	for _, c := range commands {
		when := c.StartedAt.UTC().Format(time.RFC3339)
		result.Commands = append(result.Commands,
			pastCommand{clip.Chars(1000).Clip(c.Line), c.Cwd, c.ExitCode, when, c.ByAgent, clip.Chars(400).Clip(c.Output)})
	}
	return nil, result, err
}

type fixesArguments struct {
	CommandID string `json:"commandId,omitempty" jsonschema:"by default the user's own last failure"`
	Explain   bool   `json:"explain,omitempty" jsonschema:"also have the user's configured model explain the output, as after a timeout"`
}

type fix struct {
	Command     string `json:"command,omitempty"`
	URL         string `json:"url,omitempty"`
	Description string `json:"description"`
	Relevance   string `json:"relevance"`
}

type fixesResult struct {
	Command     string `json:"command"`
	Fixes       []fix  `json:"fixes,omitempty"`
	Explanation string `json:"explanation,omitempty" jsonschema:"a model's opinion, and no part of the output"`
}

func (s *server) fixes(ctx context.Context, _ *sdk.CallToolRequest, a fixesArguments) (_ *sdk.CallToolResult, result fixesResult, _ error) {
	command, fixes, err := s.view.Fixes(ctx, a.CommandID)
	result.Command = command.Line
	for _, f := range fixes {
		result.Fixes = append(result.Fixes, fix{f.Line, f.URI, f.Description, f.Relevance.String()})
	}
	if a.Explain && err == nil {
		var question *assist.Question
		if question, err = s.Assistant.Explain(assist.Topic{CommandID: command.ID}); err == nil {
			result.Explanation, err = question.Send(ctx, nil)
		}
	}
	return nil, result, err
}
