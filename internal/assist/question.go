package assist

import (
	"context"
	"errors"
	"strings"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/assist/llm"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Question is a request to a model, with the terminal as it was when it was asked.
type Question struct {
	view  view
	write writer
	asked string // the user's own words, to be remembered with the answer
	// mayBorrow lets the editor's model answer, which it does only at the user's own request.
	mayBorrow bool
	// showsChanges adds the project's diff, which goes only with a question that the user has asked about a failure.
	showsChanges bool
}

// writer turns a scene into a prompt that fits a budget.
type writer func(prompt.Scene, clip.Budget) prompt.Prompt

// Prompt is exactly what Send would send.
func (q *Question) Prompt() prompt.Prompt {
	settings := q.view.settings()
	scene := q.view.scene(settings)
	if focus := q.view.focus; focus != nil {
		a := q.view.assistant
		locations := q.view.locations()
		scene.Sources = prompt.Sources(locations, focus.Cwd, a.Guard.Masker())
		if q.showsChanges && q.view.check() == nil {
			scene.Changes = a.changesBefore(*focus, locations)
		}
	}
	window := settings.Window()
	if model, err := q.model(); err == nil {
		window = model.ContextTokens
	}
	return q.write(scene, clip.Window(window))
}

func (q *Question) model() (Model, error) {
	return q.view.assistant.model(q.view.settings(), q.mayBorrow)
}

// CheckModel reports at once if there is no model to ask.
func (q *Question) CheckModel() error {
	_, err := q.model()
	return err
}

// Send asks the model, and streams its reply to onText, which may be nil.
func (q *Question) Send(ctx context.Context, onText func(string)) (string, error) {
	model, err := q.model()
	if err != nil {
		return "", err
	}
	a := q.view.assistant
	cleaner := prompt.Cleaner{Emit: onText}
	reply, err := llm.Complete(ctx, model.Options, llm.Request(q.Prompt()), cleaner.Add)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, llm.ErrNotConfigured):
		return "", record.Refuse(record.NoProvider, "%v%s", err, model.note)
	case err != nil:
		return "", record.Refuse(record.ProviderError, "%s%s", a.Guard.Mask(buffer.Plain(err.Error())), model.note)
	}
	cleaner.Finish()
	reply = buffer.Plain(reply)
	if strings.TrimSpace(reply) == "" {
		return "", record.Refuse(record.ProviderError, "the model's reply is empty")
	}
	if q.asked != "" && q.view.terminal != nil {
		exchange := prompt.Exchange{Question: q.asked, Answer: a.Guard.Mask(reply)}
		a.chats.add(q.view.info.ID, exchange, a.Core.Terminals())
	}
	return reply, nil
}

// Suggestions returns the commands in an answer to the question, ready to be applied.
func (q *Question) Suggestions(answer string) []record.Fix {
	v := q.view
	if v.terminal == nil {
		return nil
	}
	about := record.Command{ID: v.info.LastCommandID, Cwd: v.info.Cwd, Shell: shellint.Name(v.info.Shell)}
	if v.focus != nil && v.focus.Host != "" { // They are for the nested shell that ran it.
		about = *v.focus
	}
	return v.terminal.Analysis.Offer(about, v.allText(), prompt.Suggested(answer))
}
