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
		Only []string `json:"only"`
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

func (s *server) codeAction(p codeActionParams) (work[[]codeAction], error) {
	if only := p.Context.Only; len(only) > 0 && !slices.Contains(only, quickFixKind) && !slices.Contains(only, "") {
		return func(context.Context) ([]codeAction, error) { return nil, nil }, nil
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
	return func(ctx context.Context) ([]codeAction, error) {
		actions, err := list(ctx)
		return wire.Each(actions, func(action loop.Action) codeAction { return s.fromAction(action, versions) }), err
	}, nil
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

// workspaceEdit names the version of each open file, if the editor takes that, so that it refuses an edit which the
// user has overtaken.
func (s *server) workspaceEdit(edit record.Edit, versions map[string]int) object {
	var paths []string
	edits := map[string][]wire.TextEdit{}
	for _, change := range edit.Changes {
		if edits[change.Path] == nil {
			paths = append(paths, change.Path)
		}
		edits[change.Path] = append(edits[change.Path], s.client.encoding.TextEdit(change))
	}
	changes := object{}
	var documentChanges []object
	for _, path := range paths {
		document := object{"uri": s.address(path), "version": nil}
		if version, isOpen := versions[path]; isOpen {
			document["version"] = version
		}
		changes[s.address(path)] = edits[path]
		documentChanges = append(documentChanges, object{"textDocument": document, "edits": edits[path]})
	}
	if s.client.documentChanges {
		return object{"documentChanges": documentChanges}
	}
	return object{"changes": changes}
}
