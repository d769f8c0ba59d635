package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/history"
)

// The limits keep a result small enough for an agent to read whole. Those in the schemas must agree with them.
const (
	defaultContextChars = 8000

	defaultSearchLimit = 20
	maxSearchLimit     = 100
	maxPastLineChars   = 1000
	maxPastOutputChars = 400
)

type contextArguments struct {
	TerminalID string `json:"terminalId,omitempty" jsonschema:"by default the one that the user ran a command in last"`
	MaxChars   int    `json:"maxChars,omitempty" jsonschema:"8000 by default"`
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
	result.Diagnostics = s.fromDiagnostics(all)
	result.MoreDiagnostics = len(all) - len(result.Diagnostics)
	return result, nil
}

func (r contextResult) text() string {
	if len(r.Diagnostics) == 0 {
		return r.Context
	}
	listed := listDiagnostics(r.Diagnostics, diagnostic.headline)
	return join("\n", r.Context, "Problems that stand:", listed, andMore(r.MoreDiagnostics))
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

func (r searchResult) text() string {
	var entries []string
	for _, c := range r.Commands {
		facts := []string{c.When, c.Cwd}
		if c.ExitCode != nil {
			facts = append(facts, fmt.Sprint("exit ", *c.ExitCode))
		}
		if c.ByAgent {
			facts = append(facts, "by an agent")
		}
		entries = append(entries, join("\n", "$ "+c.Command+"  ["+join("; ", facts...)+"]", c.Output))
	}
	return cmp.Or(strings.Join(entries, "\n"), "No command matches.")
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

func (r fixesResult) text() string {
	lines := []string{"$ " + r.Command}
	for _, f := range r.Fixes {
		lines = append(lines, cmp.Or(f.Command, f.URL)+"  ["+join("; ", f.Relevance, f.Description)+"]")
	}
	if len(r.Fixes) == 0 {
		lines = append(lines, "No fix is known.")
	}
	if r.Explanation != "" {
		lines = append(lines, "A model's opinion: "+r.Explanation)
	}
	return strings.Join(lines, "\n")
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
