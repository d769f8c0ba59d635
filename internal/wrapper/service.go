package wrapper

import (
	"context"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
)

// The termlsp commands that run in a wrapped shell call these methods of its owner.
const (
	methodFixes    = "prompt/fixes"
	methodClassify = "prompt/classify"
	methodAsk      = "prompt/ask"
	methodAccept   = "prompt/accept"
	methodPreview  = "prompt/preview"
	methodNest     = "prompt/nest"
	methodPiece    = "prompt/piece" // The wrapper sends this one, with each piece of an answer.
)

// Request is a question about the terminal or about a text. Without a question it asks for an explanation.
type Request struct{ Question, Text string }

// Fixes holds the fixes for a command, best first.
type Fixes struct {
	Fixes   []record.Fix
	AIError string
	Unknown bool // The shell did not know the line, so only an explanation sends it to the model.
}

type fixesParams struct{ AI bool }

type textParams struct{ Text string }

type acceptParams struct {
	FixID   string
	Execute bool
}

func (o *owner) methods(conn *rpc.Conn) rpc.Methods {
	return rpc.Methods{
		methodFixes:    slowMethod(o.fixes),
		methodClassify: slowMethod(o.isQuestion),
		methodAsk: slowMethod(func(ctx context.Context, request Request) ([]record.Fix, error) {
			return o.answer(ctx, request, func(text string) { conn.Notify(methodPiece, textParams{Text: text}) })
		}),
		methodPreview: slowMethod(o.preview),
		methodAccept:  rpc.Method(o.accept),
		methodNest:    rpc.Method(func(struct{}) (any, error) { return o.terminal.Local.NestedNonce(), nil }),
	}
}

// slowMethod makes a method that runs beside the connection's later messages, and that the caller can cancel.
func slowMethod[P, R any](handle func(context.Context, P) (R, error)) func([]byte) (any, error) {
	return rpc.Method(func(params P) (any, error) {
		return rpc.Later(func(ctx context.Context) (any, error) { return handle(ctx, params) }), nil
	})
}

// accept keeps a fix for the next prompt, since the command that asks for it is still running.
func (o *owner) accept(params acceptParams) (any, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.prompt.accepted = func() error { return o.apply(params.FixID, params.Execute) }
	return nil, nil
}

func (o *owner) isQuestion(ctx context.Context, line textParams) (bool, error) {
	// A line with the prefix is a question even if no model may be asked, so that the user is told why not.
	hasPrefix := strings.HasPrefix(line.Text, assist.QuestionPrefix)
	return (hasPrefix || o.mayAsk(line.Text)) && o.Assistant.IsQuestion(ctx, o.terminal, line.Text), nil
}

func (o *owner) mayAsk(line string) bool {
	dir := o.directory()
	typed := record.Command{Line: line, Cwd: dir}
	return o.Settings.For(dir).AI.Provider != "" && o.Guard.Check(typed, privacy.Model) == nil
}

// lastCommand returns the newest command that did more than ask for help.
func (o *owner) lastCommand() (record.Command, error) {
	for _, command := range slices.Backward(o.terminal.Commands()) {
		if !isHelpCommand(command) {
			return command, nil
		}
	}
	return record.Command{}, record.Refuse(record.CommandNotFound, "no command has run in this shell yet")
}

func (o *owner) fixes(ctx context.Context, params fixesParams) (result Fixes, err error) {
	command, err := o.lastCommand()
	if err != nil {
		return result, err
	}
	found, err := o.Assistant.Result(ctx, o.terminal, command, params.AI)
	o.terminal.Analysis.ListFixes(command.ID, found.Fixes) // `termlsp fix NUMBER` must find the model's fixes too.
	result = Fixes{Fixes: found.Fixes, Unknown: command.Unknown}
	if found.ModelError != nil {
		result.AIError = found.ModelError.Error()
	}
	return result, err
}

func (o *owner) answer(ctx context.Context, request Request, onText func(string)) ([]record.Fix, error) {
	question, err := o.question(request)
	if err != nil {
		return nil, err
	}
	answer, err := question.Send(ctx, onText)
	fixes := question.Suggestions(answer)
	for i, fix := range fixes { // A yes only types a fix that needs review, and runs any other.
		fixes[i].NeedsReview = !o.terminal.Analysis.MayRun(fix)
	}
	return fixes, err
}

func (o *owner) preview(_ context.Context, request Request) (prompt.Prompt, error) {
	question, err := o.question(request)
	if err != nil {
		return prompt.Prompt{}, err
	}
	return question.Prompt(), nil
}

func (o *owner) question(request Request) (*assist.Question, error) {
	topic := assist.Topic{TerminalID: o.terminal.ID(), Text: request.Text}
	if request.Question != "" {
		return o.Assistant.Ask(topic.TerminalID, request.Question, request.Text)
	}
	if request.Text == "" {
		command, err := o.lastCommand()
		if err != nil {
			return nil, err
		}
		topic.CommandID = command.ID
	}
	return o.Assistant.Explain(topic)
}
