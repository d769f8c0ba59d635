package console

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	c.mu.Lock()
	defer c.mu.Unlock()
	return plan.Engine{Executor: &executor{Console: c, before: slices.Clone(c.recent), places: map[string]*target{}}, Store: PlanStore(), Confirm: confirm, Progress: progress}
}

func planned(c call) (any, error) { return c.plan(c.args[0].text, c.alone) }

func (e *evaluation) plan(request string, reported bool) (any, error) {
	engine := e.Plans(e.confirm, func(event plan.Event) { tell(e, e.caller.OnPlan, event) })
	state, err := engine.Draft(e.ctx, request, e.dir)
	if err != nil {
		return nil, err
	} else if err = engine.Run(e.ctx, state); err == nil && state.Status != plan.Succeeded {
		err = fmt.Errorf("plan %s: %s", state.ID, state.Status)
	}
	if reported && state.Status != plan.Pending && state.Status != plan.Declined {
		tell(e, e.caller.OnText, "\n"+state.Report())
	}
	var steps []value.Object
	for _, step := range state.Steps {
		steps = append(steps, value.Fields("id", step.ID, "status", step.Status, "result", step.Result, "error", step.Error))
	}
	return value.Fields("id", state.ID, "status", state.Status, "steps", steps), err
}

func (x *executor) MayRemember(action plan.Action, dir string) (project string, ok bool) {
	return cmp.Or(gitdir.Find(dir).Top, dir), x.mayStore(action.Text(), dir)
}

func (x *executor) Survey(ctx context.Context, dir string) plan.Survey {
	survey := plan.Survey{Language: language(forPlan)}
	open := x.known(ctx, terminals|tabs, nil)
	var lines []string
	var page *target
	last := x.begin(ctx, Caller{}, dir, nil).lastUsed(tabs, false)
	for _, t := range open {
		if t.kind == tabs {
			if survey.Origins = append(survey.Origins, t.page.Origin()); page == nil || last != nil && last.id == t.id {
				page = &t
			}
		}
		if t.kind == tabs || x.options.Guard.CheckDir(t.place, privacy.Model) == nil {
			lines = append(lines, value.JSON(t.row()))
		}
	}
	survey.Sections = []plan.Section{{Title: "Terminals and tabs", Text: cmp.Or(strings.Join(lines, "\n"), "None is open.")}}
	if page != nil {
		summary, _ := page.page.Summary(ctx) // with nobody to ask, only a page that needs no yes is read
		survey.Sections = append(survey.Sections, plan.Section{Title: "The active tab", Text: summary})
	}
	survey.Sections = append(survey.Sections, plan.Section{Title: "Files in the directory", Text: listing(dir)})
	return survey
}

func listing(dir string) string {
	const most = 60
	entries, _ := os.ReadDir(dir) // a part is still of use
	var names []string
	for _, entry := range entries[:min(len(entries), most)] {
		if name := entry.Name(); entry.IsDir() {
			names = append(names, name+"/")
		} else {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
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
