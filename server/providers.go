package server

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/quickfix/rule"
	"github.com/termlsp/termlsp/server/wire"
)

func (s *server) register(p wire.RegisterParams) error {
	if !s.extended.Load() {
		return record.Refuse(record.Disabled,
			"a provider could not be asked: the client did not announce experimental.termlsp")
	}
	matcher, err := matcherOf(p)
	if err != nil {
		return err
	}
	resolve := func(ctx context.Context, command record.Command, match rule.Match) ([]record.Fix, error) {
		params := wire.ResolveParams{
			ID: p.ID, CommandID: command.ID, CommandLine: command.Line, CommandLineMatch: match.CommandLine,
		}
		if match.Output != nil {
			params.OutputMatch = &wire.OutputMatch{RegexMatch: match.Output, OutputLines: match.OutputLines}
		}
		var answer wire.Resolved
		err := s.conn.Call(wire.QuickFixResolve, params)(ctx, &answer)
		fixes := wire.Each(answer.Fixes, fromProvided)
		return slices.DeleteFunc(fixes, func(fix record.Fix) bool { return fix.Kind == "" }), err
	}
	return s.Analyzer.Register(analysis.Provider{ID: p.ID, Matcher: matcher, Resolve: resolve})
}

func matcherOf(p wire.RegisterParams) (matcher rule.Matcher, err error) {
	matcher.Exit = cmp.Or(p.Exit, "error")
	if !slices.Contains([]string{"error", "success", "any"}, matcher.Exit) {
		return matcher, rpc.BadParams("exit must be error, success or any")
	}
	matcher.CommandLine, err = regexp.Compile(p.CommandLineMatcher)
	if err != nil {
		return matcher, rpc.BadParams("commandLineMatcher is no RE2 pattern: %v", err)
	}
	output := p.OutputMatcher
	switch {
	case output == nil:
		return matcher, nil
	case output.Anchor != "" && output.Anchor != "top" && output.Anchor != "bottom":
		return matcher, rpc.BadParams("outputMatcher.anchor must be top or bottom")
	case output.Offset < 0:
		return matcher, rpc.BadParams("outputMatcher.offset must not be negative")
	case output.Length < 0 || output.Length > rule.MaxLength:
		return matcher, rpc.BadParams("outputMatcher.length must be from 1 to %d", rule.MaxLength)
	}
	matcher.Output, err = regexp.Compile(output.LineMatcher)
	if err != nil {
		return matcher, rpc.BadParams("outputMatcher.lineMatcher is no RE2 pattern: %v", err)
	}
	matcher.FromTop = output.Anchor == "top"
	matcher.Offset = output.Offset
	matcher.Length = cmp.Or(output.Length, rule.MaxLength)
	return matcher, nil
}

// fromProvided converts a provider's fix. One with nothing to do gets no kind.
func fromProvided(p wire.ProvidedFix) record.Fix {
	fix := record.Fix{Source: record.FromProvider, Relevance: record.ParseRelevance(p.Relevance)}
	var action editorCommand
	switch {
	case p.TerminalCommand != "":
		fix.Kind = record.TerminalCommand
		fix.Line = p.TerminalCommand
		fix.Title = cmp.Or(p.Title, p.TerminalCommand)
		fix.NeedsReview = p.ShouldExecute != nil && !*p.ShouldExecute
	case p.URI != "":
		fix.Kind = record.Opener
		fix.URI = p.URI
		fix.Title = cmp.Or(p.Title, "Open "+p.URI)
	case json.Unmarshal(p.Command, &action) == nil && action.Command != "":
		fix.Kind = record.EditorCommand
		fix.Action = p.Command
		fix.Title = cmp.Or(p.Title, action.Title, action.Command)
	}
	fix.Title = printable(fix.Title)
	fix.Description = printable(p.Description)
	return fix
}

// printable makes text safe for a menu or a terminal: a provider may have copied it from the output.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}

func (s *server) unregister(p wire.ProviderParams) error {
	s.Analyzer.Unregister(p.ID)
	return nil
}
