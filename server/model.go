package server

import (
	"context"
	"crypto/rand"

	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/server/wire"
)

func (s *server) didChangeModel(p wire.ModelParams) error {
	var loan *assist.Loan
	if p.Model != nil {
		loan = &assist.Loan{Name: printable(p.Model.Name), ContextTokens: p.Model.ContextTokens, Ask: s.askEditorsModel}
	}
	s.Assistant.Borrow(loan)
	return nil
}

func (s *server) askEditorsModel(ctx context.Context, question prompt.Prompt, onText func(string)) (string, error) {
	token := "termlsp-" + rand.Text()
	s.replies.Store(token, onText)
	defer s.replies.Delete(token)
	var reply wire.Completion
	params := wire.CompleteParams{Messages: messagesOf(question), PartialResultToken: token}
	err := s.conn.Call(wire.ModelComplete, params)(ctx, &reply)
	return reply.Text, rpc.Received(err)
}

// didProgress takes a piece of a reply of the editor's model. It ignores any other progress, as LSP allows.
func (s *server) didProgress(p struct {
	Token any `json:"token"`
	Value any `json:"value"`
},
) error {
	token, _ := p.Token.(string)
	text, _ := member(p.Value, "text").(string)
	if onText, isAwaited := s.replies.Load(token); isAwaited {
		onText.(func(string))(text)
	}
	return nil
}

func messagesOf(question prompt.Prompt) []wire.Message {
	return []wire.Message{{Role: "system", Content: question.System}, {Role: "user", Content: question.User}}
}
