package console

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/browser"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/gitdir"
	"github.com/termlsp/termlsp/internal/plan"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/runner"
	"github.com/termlsp/termlsp/internal/value"
	"github.com/termlsp/termlsp/internal/xdg"
	"github.com/termlsp/termlsp/quickfix/ai"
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

func (c *Console) assessLine(line, dir string) record.Assessment {
	return c.options.Core.Assess(policy.Request{Line: line, Shell: core.ShellName(runner.DefaultShell()), Cwd: dir})
}

func (x *executor) Assess(action plan.Action, dir string, variables []string) (verdict record.Assessment, _ error) {
	if action.Run != "" {
		if verdict = x.assessLine(action.Run, dir); verdict.Risk == record.Blocked {
			return verdict, nil
		} else if err := policy.Unfinished(action.Run, core.ShellName(runner.DefaultShell())); err != nil {
			return verdict, fmt.Errorf("the command is not complete: %w", err)
		}
		return verdict, nil
	}
	statements, err := compile(action.Console, variables, forPlan)
	for _, statement := range statements {
		if err := literalOnly(statement, variables[1:]); err != nil {
			return verdict, err
		} else if head := statement.Head; strings.EqualFold(head.Name.Text, "type") && namesPassword(head.Args[0].Text) {
			x.browser.Learn(head.Args[1].Text) // before the first checkpoint
		}
		verdict = verdict.And(x.assessVerb(statement.Head, dir))
		for _, stage := range statement.Stages {
			more, err := x.assessStage(stage, dir)
			if verdict = verdict.And(more); err != nil {
				return verdict, err
			}
		}
	}
	return verdict, err
}

func namesPassword(selector string) bool {
	selector = strings.ToLower(selector)
	return strings.Contains(selector, "pass") || strings.Contains(selector, "pw")
}

// literalOnly refuses a string that seems to read a step's result, and would not. A shell does read it.
func literalOnly(statement syntax.Statement, results []string) error {
	for _, call := range append([]syntax.Call{statement.Head}, statement.Stages...) {
		for _, arg := range call.Args {
			for _, name := range plan.Variables(arg.Text) {
				toShell := strings.EqualFold(call.Name.Text, "run") || strings.EqualFold(call.Name.Text, "send")
				if arg.Kind != syntax.Variable && !toShell && slices.Contains(results, name) {
					return fmt.Errorf("$%s is not filled in, since strings are literal; it must be a whole argument, with no quotes", name)
				}
			}
		}
	}
	return nil
}

// unforeseen is the verdict on what takes a variable. That is judged when it runs.
func unforeseen(call syntax.Call) record.Assessment {
	return record.Assessment{Risk: record.MediumRisk, Reasons: []string{call.Name.Text + " takes a value that is judged once it is known"}}
}

func (x *executor) assessVerb(call syntax.Call, dir string) record.Assessment {
	v, _ := named(verbs(), call.Name.Text)
	first, known := firstArgument(call)
	switch {
	case v.name != "run" && v.name != "send" && v.name != "open" && v.name != "navigate" && v.name != "screenshot":
	case !known:
		return unforeseen(call)
	case v.name == "run" || v.name == "send" && !first.is(runner.Keys()...):
		return x.assessLine(first.text, dir)
	case v.name == "navigate" && !strings.HasPrefix(first.text, "/") || v.name == "open" && isAddress(first):
		return x.browser.Foresee(browser.Change, first.text)
	case v.name == "screenshot":
		return x.assessWriting(dir, first.text).And(x.browser.Foresee(v.permission, ""))
	}
	if v.permission == "" || v.onTerminal != nil && (call.Target == nil || call.Target.Group != "tab") {
		return record.Assessment{}
	}
	return x.browser.Foresee(v.permission, "")
}

// firstArgument gives a call's first argument, unless that is a variable.
func firstArgument(call syntax.Call) (first argument, known bool) {
	if len(call.Args) == 0 {
		return first, true
	}
	return literals(call.Args)[0], call.Args[0].Kind != syntax.Variable
}

func (x *executor) assessStage(call syntax.Call, dir string) (verdict record.Assessment, err error) {
	switch name := strings.ToLower(call.Name.Text); {
	case name == "copy":
		return record.Assessment{Risk: record.MediumRisk, Reasons: []string{"replaces the clipboard"}}, nil
	case name == "webhook":
		if hook, known := firstArgument(call); known {
			_, err = x.webhookNamed(hook.text)
		}
		return record.Assessment{Risk: record.HighRisk, Reasons: []string{"sends a value to the webhook " + call.Args[0].Text}}, err
	case name == "export" && len(call.Args) > 1 && call.Args[1].Kind == syntax.Variable:
		return unforeseen(call), nil
	case name == "export" && len(call.Args) > 1:
		return x.assessWriting(dir, call.Args[1].Text), nil
	}
	return verdict, nil
}

func (x *executor) Memorable(action plan.Action, dir string) (project string, ok bool) {
	history := x.options.Settings.For(dir).History
	return cmp.Or(gitdir.Find(dir).Top, dir), history.Enabled && !history.Excludes(dir, action.Text())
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
		if t.kind == tabs || x.options.Core.Shareable(record.Command{Cwd: t.place}) == nil {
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

func (x *executor) Consult(ctx context.Context, inquiry plan.Inquiry, unasked bool) (string, error) {
	if settings := x.options.Settings.For(inquiry.Dir).AI; unasked && (settings.Provider == "" || !settings.AutoHelp) {
		return "", nil
	}
	redact := x.Redactor()
	sections := make([]ai.Section, len(inquiry.Sections))
	for i, section := range inquiry.Sections {
		sections[i] = ai.Section{Title: section.Title, Text: redact(section.Text)}
	}
	about := record.Command{Line: inquiry.About, Cwd: inquiry.Dir, Shell: runner.DefaultShell()}
	question, err := x.options.Core.Consult(about, inquiry.System, sections, redact(inquiry.Task))
	if err != nil {
		return "", err
	}
	return question.Send(ctx, nil)
}
