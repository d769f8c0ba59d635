package assist

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/assist/llm"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Question is a request to a model, with the terminal as it was when it was asked.
type Question struct {
	view  view
	write writer
	asked string // the user's own words, to be remembered with the answer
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
	return q.write(scene, clip.Window(settings.Window()))
}

// CheckModel reports at once if there is no model to ask.
func (q *Question) CheckModel() error {
	_, _, err := Model(q.view.settings())
	return err
}

// Send asks the model, and streams its reply to onText, which may be nil.
func (q *Question) Send(ctx context.Context, onText func(string)) (string, error) {
	options, note, err := Model(q.view.settings())
	if err != nil {
		return "", err
	}
	a := q.view.assistant
	cleaner := prompt.Cleaner{Emit: onText}
	_, err = llm.Complete(ctx, options, llm.Request(q.Prompt()), cleaner.Add)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, llm.ErrNotConfigured):
		return "", record.Refuse(record.NoProvider, "%v%s", err, note)
	case err != nil:
		return "", record.Refuse(record.ProviderError, "%s%s", a.Guard.Mask(buffer.Plain(err.Error())), note)
	}
	reply := cleaner.Finish()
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

// Model turns settings into a provider's options. note is worth adding to the message of a failure.
func Model(settings config.AI) (options llm.Options, note string, err error) {
	endpoint, err := settings.Endpoint(os.Getenv)
	if err != nil {
		return options, "", record.Refuse(record.NoProvider, "%v", err)
	}
	if endpoint.KeyWithheld {
		note = " (your key was not sent, because the editor chose this address; set ai.apiKey there too)"
	}
	options = llm.Options{
		Provider: endpoint.Provider, Model: endpoint.Model, BaseURL: endpoint.BaseURL, APIKey: endpoint.APIKey,
		Timeout: time.Duration(settings.TimeoutMs) * time.Millisecond, MaxTokens: settings.MaxTokens,
		ContextTokens: endpoint.ContextTokens, Temperature: settings.Temperature, TopP: settings.TopP,
	}
	if err := llm.Check(options); err != nil {
		return options, note, record.Refuse(record.NoProvider, "%v%s", err, note)
	}
	return options, note, nil
}
