package core

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/assist/llm"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Topic names what to explain: a command, else a text, else the terminal's selection, else its
// newest command.
type Topic struct{ TerminalID, CommandID, Text string }

// Question is a request to a model, with the terminal as it was when it was asked.
type Question struct {
	view  view
	write func(prompt.Scene, clip.Budget) prompt.Prompt
	asked string // the user's own words, to be remembered with the answer
}

// Explanation prepares the question of what a topic means.
func (c *Core) Explanation(topic Topic) (*Question, error) {
	text := strings.TrimSpace(buffer.Plain(topic.Text))
	if topic.CommandID != "" {
		t, command, err := c.Recall(topic.CommandID)
		if err != nil {
			return nil, err
		}
		v := c.view(t)
		v.focus = &command
		v.selection = text
		v.explaining = true
		return &Question{view: v, write: prompt.Explain}, v.forbidden()
	}
	t, err := c.Terminal(topic.TerminalID)
	if err != nil && (text == "" || topic.TerminalID != "") {
		return nil, err
	}
	v := c.view(t)
	v.explaining = true
	if v.selection = text; text == "" {
		v.selection, v.focus = t.Selection()
	}
	switch {
	case strings.TrimSpace(v.selection) != "":
	case len(v.commands) > 0:
		v.selection, v.focus = "", &v.commands[len(v.commands)-1]
	case v.screen != "":
		v.selection, v.screen = v.screen, ""
	default:
		return nil, record.Refuse(record.CommandNotFound, "there is nothing to explain: run a command or select some text first")
	}
	return &Question{view: v, write: prompt.Explain}, v.forbidden()
}

// Ask prepares the user's own question about a text, else about a terminal, or about none if none is open.
func (c *Core) Ask(terminalID, question, text string) (*Question, error) {
	t, err := c.Terminal(terminalID)
	if err != nil && terminalID != "" {
		return nil, err
	}
	v := c.view(t)
	var earlier []prompt.Exchange
	if t != nil {
		v.selection, v.selectedFrom = t.Selection()
		c.mu.Lock()
		earlier = slices.Clone(t.talk)
		c.mu.Unlock()
	}
	if text = strings.TrimSpace(buffer.Plain(text)); text != "" {
		v.selection = text
		v.selectedFrom = nil
	}
	question = c.guard.Mask(buffer.Plain(question))
	write := func(scene prompt.Scene, budget clip.Budget) prompt.Prompt {
		return prompt.Ask(scene, earlier, question, budget)
	}
	return &Question{v, write, question}, v.forbidden()
}

// Consult prepares a task of the caller's own about a command, which need not have run, with the
// recent commands of the active terminal. Its texts are redacted here.
func (c *Core) Consult(about record.Command, system string, sections []prompt.Section, task string) (*Question, error) {
	t, _ := c.Terminal("") // with none, there are no recent commands
	v := c.view(t)
	v.info.Cwd = about.Cwd
	v.info.Shell = about.Shell
	v.screen = ""
	c.guard.Visit(about.Cwd)
	sections = slices.Clone(sections)
	c.guard.Scrub(&sections)
	task = c.guard.Mask(buffer.Plain(task))
	write := func(scene prompt.Scene, budget clip.Budget) prompt.Prompt {
		return prompt.Task(system, scene, sections, task, budget)
	}
	return &Question{view: v, write: write}, c.guard.Check(about, privacy.Model)
}

// Help prepares the short explanation that a failure gets unasked.
func (t *Terminal) Help(command record.Command) (*Question, error) {
	v := t.core.view(t)
	v.focus = &command
	return &Question{view: v, write: func(scene prompt.Scene, budget clip.Budget) prompt.Prompt {
		scene.Facts = prompt.PathFacts(*scene.Focus)
		return prompt.Help(scene, budget)
	}}, v.forbidden()
}

const maxExchanges = 5

func (t *Terminal) noteExchange(question, answer string) {
	exchange := prompt.Exchange{Question: question, Answer: t.core.guard.Mask(answer)}
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	t.talk = append(t.talk[max(0, len(t.talk)+1-maxExchanges):], exchange)
}

// Prompt is exactly what Send would send.
func (q *Question) Prompt() prompt.Prompt {
	settings := q.view.core.settings.For(q.view.dir()).AI
	scene := q.view.scene(settings)
	scene.Sources = q.view.sources()
	return q.write(scene, clip.Window(settings.Window()))
}

// Check reports at once if there is no model to ask.
func (q *Question) Check() error {
	_, _, err := Model(q.view.core.settings.For(q.view.dir()).AI)
	return err
}

// Send asks the model, and streams its reply to onText, which may be nil.
func (q *Question) Send(ctx context.Context, onText func(string)) (string, error) {
	options, note, err := Model(q.view.core.settings.For(q.view.dir()).AI)
	if err != nil {
		return "", err
	}
	cleaner := prompt.Cleaner{Emit: onText}
	_, err = llm.Complete(ctx, options, llm.Request(q.Prompt()), cleaner.Add)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, llm.ErrNotConfigured):
		return "", record.Refuse(record.NoProvider, "%v%s", err, note)
	case err != nil:
		return "", record.Refuse(record.ProviderError, "%s%s", q.view.core.guard.Mask(buffer.Plain(err.Error())), note)
	}
	reply := cleaner.Finish()
	if strings.TrimSpace(reply) == "" {
		return "", record.Refuse(record.ProviderError, "the model's reply is empty")
	}
	if q.asked != "" && q.view.terminal != nil {
		q.view.terminal.noteExchange(q.asked, reply)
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
	if v.focus != nil && v.focus.Host != "" {
		about = *v.focus
	}
	return v.terminal.offer(about, v.shown(), prompt.Suggested(answer))
}

// shown is all the terminal's text that a model may have seen.
func (v view) shown() string {
	texts := []string{v.selection, v.screen}
	for _, command := range v.commands {
		texts = append(texts, command.Output)
	}
	return strings.Join(texts, "\n")
}

// Model turns settings into a provider's options. note is worth adding to a failure.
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
