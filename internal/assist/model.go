package assist

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/termlsp/termlsp/internal/assist/llm"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// Model is where a question goes.
type Model struct {
	llm.Options
	note string // worth adding to the message of a failure
}

// UsersModel returns the model that the settings choose. Its error is a refusal.
func UsersModel(settings config.AI) (Model, error) {
	endpoint, err := settings.Endpoint(os.Getenv)
	if err != nil {
		return Model{}, record.Refuse(record.NoProvider, "%v", err)
	}
	model := Model{Options: llm.Options{
		Provider: endpoint.Provider, Model: endpoint.Model, BaseURL: endpoint.BaseURL, APIKey: endpoint.APIKey,
		Timeout: timeoutOf(settings), MaxTokens: settings.MaxTokens, NotesDir: notesDir(),
		ContextTokens: endpoint.ContextTokens, SetsWindow: settings.ContextTokens > 0,
		Temperature: settings.Temperature, TopP: settings.TopP,
	}}
	if endpoint.KeyWithheld {
		model.note = " (your key was not sent, because the editor chose this address; set ai.apiKey there too)"
	}
	if err := llm.Check(model.Options); err != nil {
		return Model{}, record.Refuse(record.NoProvider, "%v%s", err, model.note)
	}
	return model, nil
}

func timeoutOf(settings config.AI) time.Duration {
	return time.Duration(settings.TimeoutMs) * time.Millisecond
}

func notesDir() string {
	if dir := xdg.StateDir(); filepath.IsAbs(dir) {
		return filepath.Join(dir, "models")
	}
	return ""
}

// Loan is a model that an editor asks on termlsp's behalf.
type Loan struct {
	Name          string
	ContextTokens int // 0 if unknown
	// Ask returns the whole reply, and may pass pieces of it to onText first.
	Ask func(ctx context.Context, question prompt.Prompt, onText func(string)) (string, error)
}

// Borrow takes the editor's model, or with nil gives it back.
func (a *Assistant) Borrow(loan *Loan) { a.loan.Store(loan) }

// model returns the user's own model. The editor's stands in only if they have chosen none, since a choice that is
// broken may be of a local model, and only for a question that they have asked, since each may cost them money.
func (a *Assistant) model(settings config.AI, isAsked bool) (Model, error) {
	loan := a.loan.Load()
	if own, err := UsersModel(settings); err == nil || loan == nil || !settings.ChoosesNothing(os.Getenv) {
		return own, err
	}
	if !isAsked {
		return Model{}, record.Refuse(record.NoProvider, "the editor's model is asked only to explain, answer or mend")
	}
	lent := func(ctx context.Context, request llm.Request, onText func(string)) (string, error) {
		return loan.Ask(ctx, prompt.Prompt(request), onText)
	}
	return Model{Options: llm.Options{
		Provider: loan.Name, Lent: lent, Timeout: timeoutOf(settings), NotesDir: notesDir(),
		ContextTokens: min(settings.Window(), cmp.Or(loan.ContextTokens, settings.Window())),
	}}, nil
}

// HasModel reports whether there is a model that the user could ask about a command.
func (a *Assistant) HasModel(about record.Command) bool {
	_, err := a.model(a.Settings.For(a.Analyzer.SettingsDir(about)).AI, true)
	return err == nil
}
