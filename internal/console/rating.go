package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/console/browser"
	"github.com/termlsp/termlsp/internal/console/plan"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

func (c *Console) assessLine(line, dir string) record.Assessment {
	return c.options.Analyzer.Assess(policy.Request{Line: line, Shell: shellint.Name(runner.DefaultShell()), Cwd: dir})
}

func (x *executor) Assess(action plan.Action, dir string, variables []string) (verdict record.Assessment, _ error) {
	if action.Run != "" {
		if verdict = x.assessLine(action.Run, dir); verdict.Risk == record.Blocked {
			return verdict, nil
		} else if err := policy.Unfinished(action.Run, shellint.Name(runner.DefaultShell())); err != nil {
			return verdict, fmt.Errorf("the command is not complete: %w", err)
		}
		return verdict, nil
	}
	statements, err := compile(action.Console, variables, forPlan)
	for _, statement := range statements {
		if err := literalOnly(statement, variables[1:]); err != nil {
			return verdict, err
		} else if head := statement.Head; strings.EqualFold(head.Name.Text, "type") && namesPassword(head.Args[0].Text) {
			x.browser.AddSecret(head.Args[1].Text) // before the first checkpoint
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
		return x.browser.Assess(browser.Change, first.text)
	case v.name == "screenshot":
		return x.assessWriting(dir, first.text).And(x.browser.Assess(v.permission, ""))
	}
	if v.permission == "" || v.onTerminal != nil && (call.Target == nil || call.Target.Group != "tab") {
		return record.Assessment{}
	}
	return x.browser.Assess(v.permission, "")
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
