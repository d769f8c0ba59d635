package mcp

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

// The limits keep a result small enough for an agent to read whole. Those in the schemas must agree with them.
const (
	defaultContextChars = 8000
	maxDiagnostics      = 30
	maxMessageChars     = 500
	maxCommandChars     = 200 // of a diagnostic's command

	defaultSearchLimit = 20
	maxSearchLimit     = 100
	maxPastLineChars   = 1000
	maxPastOutputChars = 400
)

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

func (s *server) getContext(_ context.Context, _ call, args contextArguments) (contextResult, error) {
	var result contextResult
	t, err := s.view.Terminal(args.TerminalID)
	switch {
	case err == nil:
		describe := s.Assistant.Context(t, cmp.Or(max(args.MaxChars, 0), defaultContextChars))
		result.TerminalID = t.ID()
		result.Context = describe().Markdown
	case args.TerminalID != "":
		return result, err
	default:
		result.Context = "No terminal of the user's is linked: " + err.Error()
	}
	all := s.view.Problems()
	for _, d := range all[:min(len(all), maxDiagnostics)] {
		result.Diagnostics = append(result.Diagnostics, s.fromDiagnostic(d))
	}
	result.MoreDiagnostics = len(all) - len(result.Diagnostics)
	return result, nil
}

var severityNames = map[record.Severity]string{record.Error: "error", record.Warning: "warning"}

func (s *server) fromDiagnostic(d problems.Diagnostic) diagnostic {
	file := d.Path
	if relative, err := filepath.Rel(s.Workspace.Root(), file); err == nil {
		file = relative
	}
	// These are masked before they are shortened, since half a secret is not recognised.
	masked := s.Guard.Masked(record.Command{Line: d.CommandLine, Output: d.Message})
	return diagnostic{
		File: file, Line: d.Line, Severity: cmp.Or(severityNames[d.Severity], "note"),
		Message: clip.Chars(maxMessageChars).Clip(masked.Output),
		Command: clip.Chars(maxCommandChars).Clip(masked.Line),
	}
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

func (s *server) searchHistory(ctx context.Context, _ call, args searchArguments) (searchResult, error) {
	limit := min(cmp.Or(max(args.Limit, 0), defaultSearchLimit), maxSearchLimit)
	commands, err := s.view.SearchHistory(ctx, history.Query{Text: args.Query, Failed: args.Failed, Limit: limit})
	var result searchResult
	for _, c := range commands {
		result.Commands = append(result.Commands, pastCommand{
			Command: clip.Chars(maxPastLineChars).Clip(c.Line), Output: clip.Chars(maxPastOutputChars).Clip(c.Output),
			Cwd: c.Cwd, ExitCode: c.ExitCode, When: c.StartedAt.UTC().Format(time.RFC3339), ByAgent: c.ByAgent,
		})
	}
	return result, err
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

func (s *server) getFixes(ctx context.Context, _ call, args fixesArguments) (fixesResult, error) {
	command, fixes, err := s.view.Fixes(ctx, args.CommandID)
	result := fixesResult{Command: command.Line}
	for _, f := range fixes {
		converted := fix{Command: f.Line, URL: f.URI, Description: f.Description, Relevance: f.Relevance.String()}
		result.Fixes = append(result.Fixes, converted)
	}
	if err != nil || !args.Explain {
		return result, err
	}
	question, err := s.Assistant.Explain(assist.Topic{CommandID: command.ID})
	if err != nil {
		return result, err
	}
	result.Explanation, err = question.Send(ctx, nil)
	return result, err
}
