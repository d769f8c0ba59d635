package wrapper

import (
	"context"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/assist"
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
				forced := strings.HasPrefix(line.Text, assist.QuestionPrefix) // which gets to hear what is missing
				return (forced || w.mayAsk(line.Text)) && w.Assistant.IsQuestion(ctx, w.terminal, line.Text), nil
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
	return w.Settings.For(dir).AI.Provider != "" && w.Guard.Check(typed, privacy.Model) == nil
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
	found, err := w.Assistant.Result(ctx, w.terminal, command, askModel)
	w.terminal.Analysis.ListFixes(command.ID, found.Fixes) // `termlsp fix NUMBER` must find the model's fixes too.
	result = Fixes{Fixes: found.Fixes, Unknown: command.Unknown}
	if found.ModelError != nil {
		result.AIError = found.ModelError.Error()
	}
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
		fixes[i].NeedsReview = !w.terminal.Analysis.MayRun(fix)
	}
	return fixes, err
}

func (w *wrapper) question(request Request) (*assist.Question, error) {
	topic := assist.Topic{TerminalID: w.terminal.ID(), Text: request.Text}
	if request.Question != "" {
		return w.Assistant.Ask(topic.TerminalID, request.Question, request.Text)
	} else if request.Text == "" {
		command, err := w.lastCommand()
		if err != nil {
			return nil, err
		}
		topic.CommandID = command.ID
	}
	return w.Assistant.Explain(topic)
}
