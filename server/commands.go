package server

import (
	"context"
	"crypto/rand"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/quickfix/rule"
	"github.com/termlsp/termlsp/server/wire"
)

type executeParams struct {
	Command   string `json:"command" need:"true"`
	Arguments []any  `json:"arguments"`
}

// executeCommand takes the id of a command or a fix as its one argument, or else acts on the last failure.
func (s *server) executeCommand(p executeParams) (work[none], error) {
	var id string
	if len(p.Arguments) > 0 {
		text, isText := p.Arguments[0].(string)
		if !isText {
			return nil, rpc.BadParams("arguments[0] must be the id of a command or a fix")
		}
		id = text
	}
	switch p.Command {
	case wire.CommandFix:
		return func(ctx context.Context) (none, error) { return nil, s.fix(ctx, id) }, nil
	case wire.CommandRerun:
		return afterReceipt(s.Analyzer.Rerun(id))
	case wire.CommandExplain:
		return nil, s.explainInBackground(id)
	case wire.CommandOutput:
		text, err := s.Analyzer.Transcript(id)
		if err == nil {
			err = s.showPage("output", ".log", text)
		}
		return nil, err
	case wire.CommandClear:
		s.Analyzer.Dismiss(id)
		return nil, nil
	}
	return nil, rpc.BadParams("command must be one of %s", strings.Join(wire.EditorCommands(), ", "))
}

// fix applies a fix, or with "" the best one for the last failure.
func (s *server) fix(ctx context.Context, id string) error {
	fix, err := s.Analyzer.Fix(ctx, id)
	if err != nil {
		return err
	}
	if fix.Kind != record.Opener {
		return s.Analyzer.Apply(fix.ID, fix.ShouldExecute).Err(ctx)
	}
	if !rule.Openable(fix.URI) && path(fix.URI) == "" {
		return record.Refuse(record.Disabled, "only web pages and files are opened, and this is %.100q", fix.URI)
	}
	s.showDocument(object{"uri": fix.URI, "external": rule.Openable(fix.URI)}, "open "+fix.URI)
	return nil
}

// explainInBackground returns at once, and shows the explanation when the model has given it.
func (s *server) explainInBackground(id string) error {
	command, err := s.Analyzer.Recall(id)
	if err != nil {
		return err
	}
	question, err := s.Assistant.Explain(assist.Topic{CommandID: command.ID})
	if err == nil {
		err = question.CheckModel()
	}
	if err != nil {
		return err
	}
	s.inBackground(func(ctx context.Context) {
		endProgress := s.beginProgress(ctx, "Explaining "+analysis.Title(command.Line))
		defer endProgress()
		markdown, err := question.Send(ctx, nil)
		if err == nil {
			line := analysis.Title(s.Guard.Mask(command.Line))
			err = s.showPage("explanation", ".md", "    $ "+line+"\n\n"+strings.TrimSpace(markdown)+"\n")
		}
		if err != nil && ctx.Err() == nil {
			s.showMessage(protocol.MessageTypeError, err.Error())
		}
	})
	return nil
}

// beginProgress shows that work is under way, if the editor can, and returns what ends that.
func (s *server) beginProgress(ctx context.Context, title string) (end func()) {
	if !s.client.progress {
		return func() {}
	}
	ctx, cancel := context.WithTimeout(ctx, editorTimeout)
	defer cancel()
	token := "termlsp-" + rand.Text()
	if s.conn.Call("window/workDoneProgress/create", object{"token": token})(ctx, nil) != nil {
		return func() {}
	}
	s.conn.Notify(wire.Progress, object{"token": token, "value": object{"kind": "begin", "title": title}})
	return func() { s.conn.Notify(wire.Progress, object{"token": token, "value": object{"kind": "end"}}) }
}
