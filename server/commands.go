package server

import (
	"context"
	"errors"
	"fmt"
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

// executeCommand also shows a refusal, to a client that may only log it.
func (s *server) executeCommand(p executeParams) (work[none], error) {
	shown := func(err error) error {
		if err != nil && !s.extended.Load() && !errors.Is(err, context.Canceled) {
			s.showMessage(protocol.MessageTypeWarning, err.Error())
		}
		return err
	}
	rest, err := s.startCommand(p)
	if err != nil || rest == nil {
		return nil, shown(err)
	}
	return func(ctx context.Context) (none, error) { return nil, shown(rest(ctx)) }, nil
}

// startCommand takes the id of a command or a fix, and perhaps that of a problem, or else an address or an edit.
// It returns any slow part.
func (s *server) startCommand(p executeParams) (rest func(context.Context) error, _ error) {
	if p.Command == wire.CommandApplyEdit {
		return s.applyGivenEdit(p.Arguments)
	}
	var ids [2]string
	for i, argument := range p.Arguments[:min(len(p.Arguments), len(ids))] {
		text, isText := argument.(string)
		if !isText && i == 0 {
			return nil, rpc.BadParams("arguments[0] must be the id of a command or a fix, or an address")
		}
		ids[i] = text
	}
	id, problemID := ids[0], ids[1]
	switch p.Command {
	case wire.CommandFix:
		return func(ctx context.Context) error { return s.fix(ctx, id) }, nil
	case wire.CommandAutofix:
		return func(ctx context.Context) error { return s.Loop.Autofix(ctx, id, problemID) }, nil
	case wire.CommandRerun:
		return func(ctx context.Context) error { return s.Loop.Rerun(ctx, id) }, nil
	case wire.CommandRerunTest, wire.CommandRerunFailed:
		all := p.Command == wire.CommandRerunFailed
		return func(ctx context.Context) error { return s.Loop.RerunTest(ctx, id, problemID, all) }, nil
	case wire.CommandMend:
		return nil, s.mendInBackground(id, problemID)
	case wire.CommandApplyPatch:
		return s.applyPatch, nil
	case wire.CommandExplain:
		return nil, s.explainInBackground(id)
	case wire.CommandOutput:
		return nil, s.showOutput(id, problemID)
	case wire.CommandWatchPage:
		return func(ctx context.Context) error { return s.watchPage(ctx, id) }, nil
	case wire.CommandClosePage:
		return func(ctx context.Context) error { return asRefusal(ctx, s.Pages.Close(ctx, id)) }, nil
	case wire.CommandClear:
		s.Loop.Dismiss(id)
		return nil, nil
	}
	return nil, rpc.BadParams("command must be one of %s", strings.Join(wire.EditorCommands(), ", "))
}

// showOutput opens a command's output at a problem, or with "" at its first.
func (s *server) showOutput(commandID, problemID string) error {
	text, err := s.Analyzer.Transcript(commandID)
	if err != nil {
		return err
	}
	output := shown{name: "output", extension: ".log", text: text}
	if _, problem, err := s.Loop.Problem(commandID, problemID); err == nil {
		output.line = s.Analyzer.LineOf(problem.Location, text)
	}
	return s.show(output)
}

// showFirstProblem takes the editor to a command's first problem, at the wish of its terminal.
func (s *server) showFirstProblem(commandID string) {
	_, problem, err := s.Loop.Problem(commandID, "")
	if err != nil {
		s.warn(err.Error())
		return
	}
	start := s.diagnostic(problem).Range.Start
	params := object{"uri": s.address(problem.Path), "takeFocus": true, "selection": wire.Range{Start: start, End: start}}
	s.showDocument(params, fmt.Sprintf("the first problem is at %s:%d", problem.Path, problem.Line))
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
			text := "    $ " + line + "\n\n" + strings.TrimSpace(markdown) + "\n"
			err = s.show(shown{name: "explanation", extension: ".md", text: text})
		}
		if err != nil && ctx.Err() == nil {
			s.showMessage(protocol.MessageTypeError, err.Error())
		}
	})
	return nil
}
