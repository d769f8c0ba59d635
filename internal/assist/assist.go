// Package assist asks a model about terminals: for explanations, answers and fixes. It also decides whether a
// line at a prompt is such a question.
//
// A question takes a view of its terminal at once (view.go), and is sent later (question.go) to the model
// that model.go chooses. Below this package, prompt writes the text, clip shortens it, and llm talks to the provider.
package assist

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/workspace"
)

// Assistant prepares questions. Set every exported field before using it. It is safe for concurrent use.
type Assistant struct {
	Settings  *config.Store
	Workspace *workspace.Workspace
	Guard     *privacy.Guard
	Analyzer  *analysis.Analyzer
	Core      *core.Core

	chats  chats
	passes passes
	loan   atomic.Pointer[Loan]
}

// Topic names what to explain: a command, else a text, else the terminal's selection, else its newest command.
type Topic struct{ TerminalID, CommandID, Text string }

// Explain prepares the question of what a topic means.
func (a *Assistant) Explain(topic Topic) (*Question, error) {
	text := strings.TrimSpace(buffer.Plain(topic.Text))
	var v view
	var err error
	if topic.CommandID != "" {
		v, err = a.viewOfCommand(topic.CommandID, text)
	} else {
		v, err = a.viewOfSelection(topic.TerminalID, text)
	}
	if err != nil {
		return nil, err
	}
	v.audience = privacy.Explainer
	return &Question{view: v, write: prompt.Explain, mayBorrow: true, showsChanges: true}, v.check()
}

func (a *Assistant) viewOfCommand(commandID, selection string) (view, error) {
	command, err := a.Analyzer.Recall(commandID)
	if err != nil {
		return view{}, err
	}
	v := a.view(a.Core.TerminalOf(commandID))
	v.focus = &command
	v.selection = selection
	return v, nil
}

// viewOfSelection is about a text, or else about the most particular thing that the terminal has.
func (a *Assistant) viewOfSelection(terminalID, text string) (view, error) {
	t, err := a.Core.Terminal(terminalID)
	if err != nil && (text == "" || terminalID != "") {
		return view{}, err
	}
	v := a.view(t)
	if text != "" {
		v.selection = text
		return v, nil
	}
	selection, from := t.Selection()
	switch {
	case strings.TrimSpace(selection) != "":
		v.selection = selection
		v.focus = from
	case len(v.commands) > 0:
		v.focus = &v.commands[len(v.commands)-1]
	case v.screen != "":
		v.selection = v.screen
		v.screen = ""
	default:
		return view{}, record.Refuse(record.CommandNotFound,
			"there is nothing to explain: run a command or select some text first")
	}
	return v, nil
}

// Ask prepares the user's own question about a text, else about a terminal, or about none if none is open.
func (a *Assistant) Ask(terminalID, question, text string) (*Question, error) {
	t, err := a.Core.Terminal(terminalID)
	if err != nil && terminalID != "" {
		return nil, err
	}
	v := a.view(t)
	v.selection = strings.TrimSpace(buffer.Plain(text))
	if v.selection == "" && t != nil {
		v.selection, v.selectedFrom = t.Selection()
	}
	earlier := a.chats.of(v.info.ID)
	question = a.Guard.Mask(buffer.Plain(question))
	write := func(scene prompt.Scene, budget clip.Budget) prompt.Prompt {
		return prompt.Ask(scene, earlier, question, budget)
	}
	return &Question{view: v, write: write, asked: question, mayBorrow: true}, v.check()
}

// Consult prepares a task of the caller's own about a command, which need not have run, with the recent
// commands of the active terminal. Its texts are masked here.
func (a *Assistant) Consult(about record.Command, system, task string, sections []prompt.Section) (*Question, error) {
	t, _ := a.Core.Terminal("") // With none, there are no recent commands.
	v := a.view(t)
	v.info.Cwd = about.Cwd
	v.info.Shell = about.Shell
	v.screen = ""
	a.Guard.Visit(about.Cwd)
	sections = slices.Clone(sections)
	a.Guard.Scrub(&sections)
	task = a.Guard.Mask(buffer.Plain(task))
	write := func(scene prompt.Scene, budget clip.Budget) prompt.Prompt {
		return prompt.Task(system, scene, sections, task, budget)
	}
	return &Question{view: v, write: write}, a.Guard.Check(about, privacy.Model)
}

// Help prepares the short explanation that a failure gets unasked.
func (a *Assistant) Help(t *core.Terminal, failure record.Command) (*Question, error) {
	return a.aboutFailure(t, failure, prompt.Help)
}

// aboutFailure prepares a question that also tells the model which of a command's paths exist.
func (a *Assistant) aboutFailure(t *core.Terminal, failure record.Command, write writer) (*Question, error) {
	v := a.view(t)
	v.focus = &failure
	withFacts := func(scene prompt.Scene, budget clip.Budget) prompt.Prompt {
		scene.Facts = prompt.PathFacts(*scene.Focus)
		return write(scene, budget)
	}
	return &Question{view: v, write: withFacts}, v.check()
}

// Result is all that is known about a finished command.
type Result struct {
	record.Analysis
	// ModelError says why the model gave no fixes. The offline ones stand without them.
	ModelError error
}

// Result waits for a command's analysis. With askModel it merges the model's fixes into that.
func (a *Assistant) Result(ctx context.Context, t *core.Terminal, of record.Command, askModel bool) (Result, error) {
	offline, err := t.Analysis.Result(ctx, of)
	if err != nil || !askModel {
		return Result{Analysis: offline}, err
	}
	return a.WithModelFixes(ctx, t, offline), nil
}

// WithModelFixes asks the model to mend an analysed command, and merges its fixes with the others.
func (a *Assistant) WithModelFixes(ctx context.Context, t *core.Terminal, offline record.Analysis) Result {
	fixes, err := a.modelFixes(ctx, t, offline.Command)
	offline.Fixes = analysis.Merge(offline.Fixes, fixes)
	return Result{Analysis: offline, ModelError: err}
}

func (a *Assistant) modelFixes(ctx context.Context, t *core.Terminal, command record.Command) ([]record.Fix, error) {
	withFiles := func(scene prompt.Scene, budget clip.Budget) prompt.Prompt {
		if command.Host == "" && a.Guard.CheckDir(command.DirAfter(), privacy.Model) == nil {
			scene.Files = a.Guard.Mask(prompt.FileNames(command.DirAfter()))
		}
		return prompt.Fixes(scene, budget)
	}
	question, err := a.aboutFailure(t, command, withFiles)
	if err != nil {
		return nil, err
	}
	reply, err := question.Send(ctx, nil)
	if err != nil {
		return nil, err
	}
	fixes, err := prompt.ParseFixes(reply)
	if err != nil {
		return nil, record.Refuse(record.ProviderError, "%s", a.Guard.Mask(err.Error()))
	}
	fixes = slices.DeleteFunc(fixes, func(fix record.Fix) bool { return fix.Line == strings.TrimSpace(command.Line) })
	return t.Analysis.Offer(command, question.view.allText(), fixes), nil
}
