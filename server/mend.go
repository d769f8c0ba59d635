package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/termlsp/termlsp/internal/record"
)

// mendInBackground returns at once, and shows the patch when the model has given one that fits.
func (s *server) mendInBackground(commandID, problemID string) error {
	title, ask, err := s.Loop.Mend(commandID, problemID)
	if err != nil {
		return err
	}
	s.inBackground(func(ctx context.Context) {
		endProgress := s.beginProgress(ctx, "Mending "+title)
		diff, err := ask(ctx)
		endProgress()
		if err == nil {
			err = s.show(shown{name: "patch", extension: ".diff", text: diff})
		}
		if err == nil {
			err = s.offerPatch(ctx)
		}
		if err != nil && ctx.Err() == nil {
			s.showMessage(protocol.MessageTypeError, err.Error())
		}
	})
	return nil
}

// offerPatch asks whether to apply the patch that is on show. An editor that cannot ask has the code action.
func (s *server) offerPatch(ctx context.Context) error {
	const apply = "Apply"
	if !s.client.asks || !s.client.appliesEdits {
		s.showMessage(protocol.MessageTypeInfo, "to apply this patch, go back to the mark and pick its first code action")
		return nil
	}
	onShow, _ := s.Loop.Proposed() // If it no longer fits, a yes gets that error.
	question := object{
		"type": protocol.MessageTypeInfo, "message": "termlsp: apply the AI's patch?",
		"actions": []object{{"title": apply}, {"title": "Not now"}},
	}
	var answer *struct {
		Title string `json:"title"`
	}
	if err := s.conn.Call(protocol.MethodWindowShowMessageRequest, question)(ctx, &answer); err != nil {
		return err
	}
	if answer == nil || answer.Title != apply {
		return nil
	}
	if now, err := s.Loop.Proposed(); err == nil && !now.SaysTheSame(onShow) {
		return record.Refuse(record.Stale, "that was about an earlier patch, and a newer one is on show")
	}
	return s.applyPatch(ctx)
}

func (s *server) applyPatch(ctx context.Context) error {
	versions := s.versionsNow()
	edit, err := s.Loop.Proposed()
	if err != nil {
		return err
	}
	return s.applyEdit(ctx, edit.Title, s.workspaceEdit(edit, versions))
}
