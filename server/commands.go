package server

import (
	"context"
	"crypto/rand"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/termlsp/termlsp/internal/core"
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
		var isText bool
		if id, isText = p.Arguments[0].(string); !isText {
			return nil, rpc.BadParams("arguments[0] must be the id of a command or a fix")
		}
	}
	switch p.Command {
	case wire.CommandFix:
		return func(ctx context.Context) (none, error) { return nil, s.fix(ctx, id) }, nil
	case wire.CommandRerun:
		return s.typed(s.core.Rerun(id))
	case wire.CommandExplain:
		return nil, s.explainAside(id)
	case wire.CommandOutput:
		text, err := s.core.Transcript(id)
		if err == nil {
			err = s.showPage("output", ".log", text)
		}
		return nil, err
	case wire.CommandClear:
		s.core.Dismiss(id)
		return nil, nil
	}
	return nil, rpc.BadParams("command must be one of %s", strings.Join(wire.EditorCommands(), ", "))
}

// typed has the editor type what the core could not.
func (s *server) typed(typing *core.Typing, err error) (work[none], error) {
	if typing == nil {
		return nil, err
	}
	return s.sendText(*typing)
}

// fix applies a fix, or with "" the best one for the last failure.
func (s *server) fix(ctx context.Context, id string) error {
	if id == "" {
		_, command, err := s.core.Recall("")
		if err != nil {
			return err
		}
		fixes, err := s.core.FixesOf(ctx, command)
		if err != nil {
			return err
		} else if len(fixes) == 0 {
			return record.Refuse(record.CommandNotFound, "there is no offline fix for %s", shortened(command.Line))
		}
		id = fixes[0].ID
	}
	fix, err := s.core.Fix(id)
	if err != nil {
		return err
	} else if fix.Kind == record.Opener {
		if !rule.Openable(fix.URI) && path(fix.URI) == "" {
			return record.Refuse(record.Disabled, "only web pages and files are opened, and this is %.100q", fix.URI)
		}
		s.showDocument(object{"uri": fix.URI, "external": rule.Openable(fix.URI)}, "open "+fix.URI)
		return nil
	}
	rest, err := s.typed(s.core.Apply(id, fix.ShouldExecute))
	if rest != nil {
		_, err = rest(ctx)
	}
	return err
}

// explainAside returns at once, and shows the explanation when the model has given it.
func (s *server) explainAside(id string) error {
	_, command, err := s.core.Recall(id)
	if err != nil {
		return err
	}
	question, err := s.core.Explanation(core.Topic{CommandID: command.ID})
	if err == nil {
		err = question.Check()
	}
	if err != nil {
		return err
	}
	s.aside(func(ctx context.Context) {
		defer s.beginProgress(ctx, "Explaining "+shortened(command.Line))()
		markdown, err := question.Send(ctx, nil)
		if err == nil {
			line := shortened(s.core.Guard().Mask(command.Line))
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
	ctx, cancel := context.WithTimeout(ctx, editorPatience)
	defer cancel()
	token := "termlsp-" + rand.Text()
	if s.conn.Call("window/workDoneProgress/create", object{"token": token})(ctx, nil) != nil {
		return func() {}
	}
	s.conn.Notify(wire.Progress, object{"token": token, "value": object{"kind": "begin", "title": title}})
	return func() { s.conn.Notify(wire.Progress, object{"token": token, "value": object{"kind": "end"}}) }
}
