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

func agentShell() string { return shellint.Name(runner.DefaultShell()) }

func (c *Console) assessLine(line, dir string) record.Assessment {
	return c.options.Runner.Assess(line, dir, agentShell())
}

func (x *executor) Assess(action plan.Action, dir string, variables []string) (record.Assessment, error) {
	if action.Run == "" {
		return x.assessScript(action.Console, dir, variables)
	}
	verdict := x.assessLine(action.Run, dir)
	if verdict.Risk == record.Blocked {
		return verdict, nil
	}
	if err := policy.Unfinished(action.Run, agentShell()); err != nil {
		return verdict, fmt.Errorf("the command is not complete: %w", err)
	}
	return verdict, nil
}

func (x *executor) assessScript(script, dir string, variables []string) (verdict record.Assessment, _ error) {
	statements, err := compile(script, variables, forPlan)
	if err != nil {
		return verdict, err
	}
	for _, statement := range statements {
		if err := checkLiterals(statement, variables[1:]); err != nil { // The first variable is the step's own.
			return verdict, err
		}
		head := statement.Head
		if strings.EqualFold(head.Name.Text, "type") && namesPassword(head.Args[0].Text) {
			x.browser.AddSecret(head.Args[1].Text) // It must be known before the first checkpoint is written.
		}
		verdict = verdict.And(x.assessVerb(head, dir))
		for _, stage := range statement.Stages {
			more, err := x.assessStage(stage, dir)
			verdict = verdict.And(more)
			if err != nil {
				return verdict, err
			}
		}
	}
	return verdict, nil
}

func namesPassword(selector string) bool {
	selector = strings.ToLower(selector)
	return strings.Contains(selector, "pass") || strings.Contains(selector, "pw")
}

// checkLiterals refuses a string that seems to read a step's result. Only a shell would fill that in.
func checkLiterals(statement syntax.Statement, results []string) error {
	const format = "$%s is not filled in, since strings are literal; it must be a whole argument, with no quotes"
	for _, call := range append([]syntax.Call{statement.Head}, statement.Stages...) {
		toShell := strings.EqualFold(call.Name.Text, "run") || strings.EqualFold(call.Name.Text, "send")
		for _, arg := range call.Args {
			for _, name := range plan.Variables(arg.Text) {
				if !isVariable(arg) && !toShell && slices.Contains(results, name) {
					return fmt.Errorf(format, name)
				}
			}
		}
	}
	return nil
}

// assessedLater is the verdict on a call whose risk depends on a variable. It is judged again when it runs.
func assessedLater(call syntax.Call) record.Assessment {
	reason := call.Name.Text + " takes a value that is judged once it is known"
	return record.Assessment{Risk: record.MediumRisk, Reasons: []string{reason}}
}

func (x *executor) assessVerb(call syntax.Call, dir string) record.Assessment {
	v, _ := findWord(verbs(), call.Name.Text)
	first := literals(call.Args).at(0)
	dependsOnArgument := slices.Contains([]string{"run", "send", "open", "navigate", "screenshot"}, v.name)
	switch {
	case dependsOnArgument && len(call.Args) > 0 && isVariable(call.Args[0]):
		return assessedLater(call)
	case v.name == "run" || v.name == "send" && !first.is(runner.Keys()...):
		return x.assessLine(first.text, dir)
	case v.name == "navigate" && !strings.HasPrefix(first.text, "/") || v.name == "open" && isAddress(first):
		return x.browser.Assess(browser.Change, first.text)
	case v.name == "screenshot":
		return x.assessWriting(dir, first.text).And(x.browser.Assess(v.permission, ""))
	}
	mayBeTerminal := v.onTerminal != nil && (call.Target == nil || call.Target.Group != "tab")
	if v.permission == "" || mayBeTerminal {
		return record.Assessment{}
	}
	return x.browser.Assess(v.permission, "")
}

func (x *executor) assessStage(call syntax.Call, dir string) (verdict record.Assessment, err error) {
	switch name := strings.ToLower(call.Name.Text); {
	case name == "copy":
		return record.Assessment{Risk: record.MediumRisk, Reasons: []string{"replaces the clipboard"}}, nil
	case name == "webhook":
		hook := call.Args[0]
		if !isVariable(hook) {
			_, err = x.findWebhook(hook.Text)
		}
		reason := "sends a value to the webhook " + hook.Text
		return record.Assessment{Risk: record.HighRisk, Reasons: []string{reason}}, err
	case name == "export" && len(call.Args) > 1 && isVariable(call.Args[1]):
		return assessedLater(call), nil
	case name == "export" && len(call.Args) > 1:
		return x.assessWriting(dir, call.Args[1].Text), nil
	}
	return verdict, nil
}
