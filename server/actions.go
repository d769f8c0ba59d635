package server

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/termlsp/termlsp/internal/loop"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
)

const quickFixKind = "quickfix"

// automaticTrigger is LSP's word that the editor asks by itself, to know whether to show a light bulb.
const automaticTrigger = 2

type editorCommand struct {
	Title     string `json:"title"`
	Command   string `json:"command"`
	Arguments []any  `json:"arguments,omitzero"`
}

type codeAction struct {
	Title       string            `json:"title"`
	Kind        string            `json:"kind"`
	Diagnostics []wire.Diagnostic `json:"diagnostics,omitzero"`
	IsPreferred bool              `json:"isPreferred,omitzero"`
	Edit        object            `json:"edit,omitzero"`
	Command     editorCommand     `json:"command,omitzero"`
}

type codeActionParams struct {
	TextDocument folder     `json:"textDocument"`
	Range        wire.Range `json:"range"`
	Context      struct {
		Only        []string `json:"only"`
		TriggerKind int      `json:"triggerKind"`
	} `json:"context"`
}

// commandNames are those that executeCommand takes for the verbs that act on a command.
var commandNames = map[loop.Verb]string{
	loop.Autofix:     wire.CommandAutofix,
	loop.RerunTest:   wire.CommandRerunTest,
	loop.RerunFailed: wire.CommandRerunFailed,
	loop.Rerun:       wire.CommandRerun,
	loop.Mend:        wire.CommandMend,
	loop.Explain:     wire.CommandExplain,
	loop.ShowOutput:  wire.CommandOutput,
	loop.Dismiss:     wire.CommandClear,
}

func (s *server) codeAction(p codeActionParams) (work[[]any], error) {
	if only := p.Context.Only; len(only) > 0 && !slices.Contains(only, quickFixKind) && !slices.Contains(only, "") {
		return func(context.Context) ([]any, error) { return nil, nil }, nil
	}
	place := loop.Place{
		Path: s.sourceFile(p.TextDocument.URI), First: p.Range.Start.Line + 1, Last: p.Range.End.Line + 1,
		Cursor: func(line string) int { return s.client.encoding.Offset(line, p.Range.Start.Character) },
	}
	if place.Last > place.First && p.Range.End.Character == 0 { // A selection of whole lines ends at the next one's start.
		place.Last--
	}
	versions := s.versionsNow()
	list := s.Loop.ActionsAt(place)
	return func(ctx context.Context) ([]any, error) {
		found, err := list(ctx)
		actions := wire.Each(found, func(action loop.Action) codeAction { return s.fromAction(action, versions) })
		if p.Context.TriggerKind != automaticTrigger { // These fit every line, so they would light a bulb on each.
			actions = append(actions, s.pageActions()...)
		}
		return s.inClientsForm(actions), err
	}, nil
}

// inClientsForm makes bare commands of the actions, for an editor that takes nothing else.
func (s *server) inClientsForm(actions []codeAction) (all []any) {
	for _, action := range actions {
		switch {
		case s.client.takesActions:
			all = append(all, action)
		case action.Edit == nil:
			all = append(all, action.Command)
		case s.client.appliesEdits:
			apply := editorCommand{Title: action.Title, Command: wire.CommandApplyEdit, Arguments: []any{action.Edit}}
			all = append(all, apply)
		}
	}
	return all
}

func (s *server) fromAction(action loop.Action, versions map[string]int) codeAction {
	converted := codeAction{Title: printable(action.Title), Kind: quickFixKind, IsPreferred: action.IsPreferred}
	if len(action.Diagnostics) > 0 {
		converted.Diagnostics = wire.Each(action.Diagnostics, s.diagnostic)
	}
	command := editorCommand{Command: commandNames[action.Verb], Arguments: []any{action.CommandID}}
	switch {
	case action.Verb == loop.ApplyEdit:
		converted.Edit = s.workspaceEdit(action.Edit, versions)
		return converted
	case action.Fix.Kind == record.EditorCommand:
		command = editorCommand{}
		_ = json.Unmarshal(action.Fix.Action, &command) // It was decoded once when its provider sent it.
	case action.Verb == loop.ApplyFix:
		command = editorCommand{Command: wire.CommandFix, Arguments: []any{action.Fix.ID}}
	case action.ProblemID != "":
		command.Arguments = append(command.Arguments, action.ProblemID)
	}
	command.Title = converted.Title
	converted.Command = command
	return converted
}
