package server

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
)

const quickFixKind = "quickfix"

type editorCommand struct {
	Title     string `json:"title"`
	Command   string `json:"command"`
	Arguments []any  `json:"arguments,omitzero"`
}

type codeAction struct {
	Title       string            `json:"title"`
	Kind        string            `json:"kind"`
	Diagnostics []wire.Diagnostic `json:"diagnostics,omitzero"`
	Command     editorCommand     `json:"command"`
}

type codeActionParams struct {
	TextDocument folder     `json:"textDocument"`
	Range        wire.Range `json:"range"`
	Context      struct {
		Only []string `json:"only"`
	} `json:"context"`
}

// commandNames are those that executeCommand takes for the verbs that act on a command.
var commandNames = map[analysis.Verb]string{
	analysis.Rerun:      wire.CommandRerun,
	analysis.Explain:    wire.CommandExplain,
	analysis.ShowOutput: wire.CommandOutput,
	analysis.Dismiss:    wire.CommandClear,
}

func (s *server) codeAction(p codeActionParams) (work[[]codeAction], error) {
	firstLine := p.Range.Start.Line + 1
	lastLine := p.Range.End.Line + 1
	if lastLine > firstLine && p.Range.End.Character == 0 { // A selection of whole lines ends at the next one's start.
		lastLine--
	}
	var subjects []analysis.Subject
	if only := p.Context.Only; len(only) == 0 || slices.Contains(only, quickFixKind) || slices.Contains(only, "") {
		subjects = s.Analyzer.SubjectsAt(s.sourceFile(p.TextDocument.URI), firstLine, lastLine)
	}
	return func(ctx context.Context) (converted []codeAction, _ error) {
		for _, subject := range subjects {
			actions, err := s.Analyzer.Actions(ctx, subject)
			if err != nil {
				return nil, err
			}
			for _, action := range actions {
				converted = append(converted, s.fromAction(subject, action))
			}
		}
		return converted, nil
	}, nil
}

func (s *server) fromAction(subject analysis.Subject, action analysis.Action) codeAction {
	var command editorCommand
	switch {
	case action.Fix.Kind == record.EditorCommand:
		_ = json.Unmarshal(action.Fix.Action, &command) // It was decoded once when its provider sent it.
	case action.Verb == analysis.ApplyFix:
		command = editorCommand{Command: wire.CommandFix, Arguments: []any{action.Fix.ID}}
	default:
		command = editorCommand{Command: commandNames[action.Verb], Arguments: []any{subject.Command.ID}}
	}
	command.Title = action.Title
	converted := codeAction{Title: action.Title, Kind: quickFixKind, Command: command}
	if len(subject.Diagnostics) > 0 {
		converted.Diagnostics = wire.Each(subject.Diagnostics, s.diagnostic)
	}
	return converted
}
