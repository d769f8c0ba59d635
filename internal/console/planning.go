package console

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/console/plan"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// PlanStore is where plans are kept.
func PlanStore() plan.Store { return plan.Store(filepath.Join(xdg.StateDir(), "plans")) }

// Plans returns an engine for one plan, which runs over this console's terminals and tabs.
func (c *Console) Plans(confirm record.Confirmer, progress func(plan.Event)) plan.Engine {
	x := &executor{Console: c, before: c.recentTargets(), places: map[string]*target{}}
	return plan.Engine{Executor: x, Store: PlanStore(), Confirm: confirm, Progress: progress}
}

func planVerb(c call) (any, error) { return c.runPlan(c.args[0].text, c.alone) }

// runPlan has the model draft a plan, and runs it once the person agrees.
func (e *evaluation) runPlan(request string, showReport bool) (any, error) {
	engine := e.Plans(e.confirm, func(event plan.Event) { emit(e, e.caller.OnPlan, event) })
	state, err := engine.Draft(e.ctx, request, e.dir)
	if err != nil {
		return nil, err
	}
	err = engine.Run(e.ctx, state)
	if err == nil && state.Status != plan.Succeeded {
		err = fmt.Errorf("plan %s: %s", state.ID, state.Status)
	}
	if showReport && state.Status != plan.Pending && state.Status != plan.Declined {
		emit(e, e.caller.OnText, "\n"+state.Report())
	}
	var steps []value.Object
	for _, step := range state.Steps {
		fields := value.Fields("id", step.ID, "status", step.Status, "result", step.Result, "error", step.Error)
		steps = append(steps, fields)
	}
	return value.Fields("id", state.ID, "status", state.Status, "steps", steps), err
}

func (x *executor) MayRemember(action plan.Action, dir string) (project string, ok bool) {
	return cmp.Or(gitdir.Find(dir).Top, dir), x.mayStore(action.Text(), dir)
}

func (x *executor) Survey(ctx context.Context, dir string) plan.Survey {
	survey := plan.Survey{Language: language(forPlan)}
	open := x.known(ctx, terminals|tabs, nil)
	last := x.newEvaluation(ctx, Caller{}, dir, nil).lastUsed(tabs, false)
	var rows []string
	var activeTab *target // This is the tab last used, or else the first.
	for _, t := range open {
		if t.kind == tabs {
			survey.Origins = append(survey.Origins, t.page.Origin())
			if activeTab == nil || last != nil && t.is(*last) {
				activeTab = &t
			}
		}
		if t.kind == tabs || x.options.Guard.CheckDir(t.location, privacy.Model) == nil {
			rows = append(rows, value.JSON(t.row()))
		}
	}
	add := func(title, text string) {
		survey.Sections = append(survey.Sections, plan.Section{Title: title, Text: text})
	}
	add("Terminals and tabs", cmp.Or(strings.Join(rows, "\n"), "None is open."))
	if activeTab != nil {
		summary, _ := activeTab.page.Summary(ctx) // With nobody to ask, only a page that needs no yes is read.
		add("The active tab", summary)
	}
	add("Files in the directory", prompt.FileNames(dir))
	return survey
}

func (x *executor) MayConsultUnasked(dir string) bool {
	settings := x.options.Settings.For(dir).AI
	return settings.Provider != "" && settings.AutoHelp
}

func (x *executor) Consult(ctx context.Context, inquiry plan.Prompt) (string, error) {
	sections := make([]prompt.Section, len(inquiry.Sections))
	for i, section := range inquiry.Sections {
		sections[i] = prompt.Section{Title: section.Title, Text: section.Text}
	}
	about := record.Command{Line: inquiry.About, Cwd: inquiry.Dir, Shell: runner.DefaultShell()}
	question, err := x.options.Assistant.Consult(about, inquiry.System, inquiry.Task, sections)
	if err != nil {
		return "", err
	}
	return question.Send(ctx, nil)
}
