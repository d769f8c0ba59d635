package server

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/server/wire"
)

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

func (s *server) applyEdit(ctx context.Context, label string, edit object) error {
	ctx, cancel := context.WithTimeout(ctx, editorTimeout)
	defer cancel()
	var result struct {
		Applied bool   `json:"applied"`
		Reason  string `json:"failureReason"`
	}
	err := s.conn.Call(protocol.MethodWorkspaceApplyEdit, object{"label": label, "edit": edit})(ctx, &result)
	if err == nil && !result.Applied {
		err = errors.New("the editor has not applied the edit. " + result.Reason)
	}
	return err
}

// applyGivenEdit hands an edit back to an editor that takes only commands from a code action.
func (s *server) applyGivenEdit(arguments []any) (func(context.Context) error, error) {
	var edit object
	if len(arguments) > 0 {
		edit, _ = arguments[0].(object)
	}
	if edit == nil {
		return nil, rpc.BadParams("arguments[0] must be the edit that a code action has given")
	}
	return func(ctx context.Context) error { return s.applyEdit(ctx, "termlsp", edit) }, nil
}
