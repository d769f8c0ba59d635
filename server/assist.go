package server

import (
	"context"

	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/server/wire"
)

func (s *server) provide(p wire.ProvideParams) (work[wire.FixesResult], error) {
	t, command, err := s.Core.Command(p.CommandID)
	return func(ctx context.Context) (wire.FixesResult, error) {
		result, err := s.Assistant.Result(ctx, t, command, p.AI)
		converted := wire.FixesResult{Fixes: wire.Each(result.Fixes, wire.FromFix)}
		if result.ModelError != nil {
			converted.AIError = result.ModelError.Error()
		}
		return converted, err
	}, err
}

func (s *server) apply(p wire.ApplyParams) (work[none], error) {
	return afterReceipt(s.Analyzer.Apply(p.FixID, p.Execute))
}

// progress returns the function that streams a reply to the client, or nil if it gave no token.
func (s *server) progress(token wire.Token) (func(string), error) {
	switch {
	case len(token) == 0 || string(token) == "null":
		return nil, nil
	case token[0] != '"' && token[0] != '-' && (token[0] < '0' || token[0] > '9'):
		return nil, rpc.BadParams("partialResultToken must be a string or a number")
	}
	return func(text string) {
		s.conn.Notify(wire.Progress, wire.ProgressParams{Token: token, Value: wire.Piece{Text: text}})
	}, nil
}

func (s *server) explanation(p wire.ExplainParams) (*assist.Question, error) {
	return s.Assistant.Explain(assist.Topic{TerminalID: p.TerminalID, CommandID: p.CommandID, Text: p.Text})
}

func (s *server) explain(p wire.ExplainParams) (work[wire.Explanation], error) {
	onText, err := s.progress(p.PartialResultToken)
	if err != nil {
		return nil, err
	}
	question, err := s.explanation(p)
	return func(ctx context.Context) (wire.Explanation, error) {
		markdown, err := question.Send(ctx, onText)
		return wire.Explanation{Markdown: markdown}, err
	}, err
}

func (s *server) ask(p wire.AskParams) (work[wire.Answer], error) {
	onText, err := s.progress(p.PartialResultToken)
	if err != nil {
		return nil, err
	}
	question, err := s.Assistant.Ask(p.TerminalID, p.Prompt, "")
	return func(ctx context.Context) (wire.Answer, error) {
		markdown, err := question.Send(ctx, onText)
		return wire.Answer{Markdown: markdown, Fixes: wire.Each(question.Suggestions(markdown), wire.FromFix)}, err
	}, err
}

func (s *server) preview(p wire.ExplainParams) (work[wire.Preview], error) {
	question, err := s.explanation(p)
	return func(context.Context) (wire.Preview, error) {
		return wire.Preview{Messages: messagesOf(question.Prompt())}, nil
	}, err
}

func (s *server) classify(p wire.ClassifyParams) (work[wire.Classification], error) {
	t, err := s.Core.Terminal(p.TerminalID)
	if p.TerminalID == "" {
		err = nil // With no terminal, the server's own PATH decides.
	}
	return func(ctx context.Context) (wire.Classification, error) {
		if s.Assistant.IsQuestion(ctx, t, p.Input) {
			return wire.Classification{Kind: "prompt"}, nil
		}
		return wire.Classification{Kind: "command"}, nil
	}, err
}
