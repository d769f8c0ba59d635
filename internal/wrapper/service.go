package wrapper

import (
	"context"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
)

// What the termlsp commands that run in a wrapped shell ask of their wrapper.
const (
	methodFixes    = "prompt/fixes"
	methodClassify = "prompt/classify"
	methodAsk      = "prompt/ask"
	methodAccept   = "prompt/accept"
	methodPiece    = "prompt/piece" // the other way
)

// Request is a question about the terminal or about a text. Without a question it asks for an explanation.
type Request struct{ Question, Text string }

// Fixes are a command's, best first.
type Fixes struct {
	Fixes   []record.Fix
	AIError string
	Unknown bool // the shell did not know the line, so only an explanation sends it to the model
}

type fixesRequest struct{ AI bool }

type piece struct{ Text string }

type acceptance struct {
	FixID   string
	Execute bool
}

func (w *wrapper) methods(conn *rpc.Conn) rpc.Methods {
	later := func(work func(context.Context) (any, error)) (any, error) { return rpc.Later(work), nil }
	return rpc.Methods{
		methodFixes: rpc.Method(func(request fixesRequest) (any, error) {
			return later(func(ctx context.Context) (any, error) { return w.fixes(ctx, request.AI) })
		}),
		methodClassify: rpc.Method(func(line piece) (any, error) {
			return later(func(ctx context.Context) (any, error) {
				forced := strings.HasPrefix(line.Text, core.QuestionPrefix) // which gets to hear what is missing
				return (forced || w.mayAsk(line.Text)) && w.core.IsQuestion(ctx, w.terminal, line.Text), nil
			})
		}),
		methodAsk: rpc.Method(func(request Request) (any, error) {
			return later(func(ctx context.Context) (any, error) {
				return w.answer(ctx, request, func(text string) { conn.Notify(methodPiece, piece{text}) })
			})
		}),
		methodAccept: rpc.Method(func(accepted acceptance) (any, error) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.prompt.deferred = func() error { return w.apply(accepted.FixID, accepted.Execute) }
			return nil, nil
		}),
	}
}

func (w *wrapper) mayAsk(line string) bool {
	dir := w.directory()
	typed := record.Command{Line: line, Cwd: dir}
	return w.settings.For(dir).AI.Provider != "" && w.core.Guard().Check(typed, privacy.Model) == nil
}

// lastCommand is the newest that did more than ask for help.
func (w *wrapper) lastCommand() (record.Command, error) {
	for _, command := range slices.Backward(w.terminal.Commands()) {
		if !isOurs(command) {
			return command, nil
		}
	}
	return record.Command{}, record.Refuse(record.CommandNotFound, "no command has run in this shell yet")
}

func (w *wrapper) fixes(ctx context.Context, askModel bool) (result Fixes, err error) {
	command, err := w.lastCommand()
	if err != nil {
		return result, err
	}
	if askModel {
		more, err := w.terminal.AIFixes(ctx, command)
		if w.terminal.AddFixes(command.ID, more); err != nil {
			result.AIError = err.Error()
		}
	}
	analysis, err := w.terminal.Analysis(ctx, command)
	result.Fixes = analysis.Fixes
	result.Unknown = command.Unknown
	return result, err
}

func (w *wrapper) answer(ctx context.Context, request Request, onText func(string)) ([]record.Fix, error) {
	question, err := w.question(request)
	if err != nil {
		return nil, err
	}
	answer, err := question.Send(ctx, onText)
	fixes := question.Suggestions(answer)
	for i, fix := range fixes { // a yes runs the others, and only types these
		fixes[i].NeedsReview = policy.HasPlaceholder(fix.Line) || !w.terminal.MayRun(fix.Line, fix.Dir)
	}
	return fixes, err
}

func (w *wrapper) question(request Request) (*core.Question, error) {
	topic := core.Topic{TerminalID: w.terminal.ID(), Text: request.Text}
	if request.Question != "" {
		return w.core.Ask(topic.TerminalID, request.Question, request.Text)
	} else if request.Text == "" {
		command, err := w.lastCommand()
		if err != nil {
			return nil, err
		}
		topic.CommandID = command.ID
	}
	return w.core.Explanation(topic)
}
