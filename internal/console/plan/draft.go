package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/console/value"
)

// Section is a titled text that a model gets as data.
type Section struct{ Title, Text string }

// Survey is what a model must know of the console.
type Survey struct {
	Language string
	Sections []Section
	Origins  []string // of the tabs that are open
}

// Inquiry is a question for a model.
type Inquiry struct {
	Dir, About   string // by which the settings may forbid it
	System, Task string
	Sections     []Section
}

const (
	stepForm = `A step has either "run", a shell command that starts in the directory given, or "console", a script in this language:`
	planForm = `You turn a request into a plan. Reply with only JSON: {"reason": {"intent": "…", "targets": ["…"], "access": ["…"], "risk": "…"}, ` +
		`"steps": [{"id": "build", "run": "make"}, {"id": "page", "console": "…", "needs": ["build"]}]}. Steps run in parallel unless "needs" orders them. ` +
		`A step reads an earlier one's result as $id. "when": "build failed" (or succeeded, or finished) makes a step conditional. "rollback" says how ` +
		`to undo it. Use few steps. Prefer a site's API, with curl, to its pages, and selectors to eval. If it cannot be done, give no steps and say why as the intent.`
	repairForm = `You repair a plan's failed step. Reply with only JSON: {"run": "…"} or {"console": "…"}, which runs in the step's place and must do all ` +
		`of its work, or {} if nothing would help. Never hide the failure or weaken a check.`
)

// inquiry has all but the task. topic chooses the origins whose selectors are offered.
func (e Engine) inquiry(ctx context.Context, dir, topic, form string) Inquiry {
	survey := e.Executor.Survey(ctx, dir)
	project, _ := e.Executor.Memorable(Action{}, dir)
	const most = 30
	var likely, other []string
	for _, l := range e.Store.recall(project) {
		_, host, _ := strings.Cut(l.Origin, "://")
		switch {
		case l.Selector == "":
			likely = append(likely, fmt.Sprintf("%s failed, and %s worked in its place", value.JSON(l.Failed), value.JSON(l.Repair)))
		case slices.Contains(survey.Origins, l.Origin) || strings.Contains(topic, host):
			likely = append(likely, l.Origin+": "+l.Selector)
		default:
			other = append(other, l.Origin+": "+l.Selector)
		}
	}
	lessons := slices.Concat(likely, other)
	worked := Section{"What worked in earlier plans", strings.Join(lessons[:min(len(lessons), most)], "\n")}
	return Inquiry{Dir: dir, System: form + " " + stepForm + "\n" + survey.Language, Sections: append([]Section{worked}, survey.Sections...)}
}

// Draft has the model write a plan, and prepares it. The model gets one chance to correct one that is not valid.
func (e Engine) Draft(ctx context.Context, request, dir string) (*State, error) {
	if request = strings.TrimSpace(request); request == "" {
		return nil, errors.New("the request is empty")
	}
	inquiry := e.inquiry(ctx, dir, request, planForm)
	inquiry.About, inquiry.Task = request, request
	for retried := false; ; retried = true {
		reply, err := e.Executor.Consult(ctx, inquiry)
		if err != nil {
			return nil, err
		}
		tree, err := jsonIn(reply)
		var p *Plan
		if err == nil {
			p, err = fromValue(tree)
		}
		var state *State
		if p != nil && len(p.Steps) == 0 && p.Reason.Intent != "" {
			return nil, fmt.Errorf("the model has no plan for that: %s", p.Reason.Intent)
		} else if err == nil {
			state, err = e.rated(p, dir)
		}
		if err == nil {
			state.Request = request
			return state, e.keep(state)
		} else if retried {
			return nil, fmt.Errorf("the model gave no valid plan: %w", err)
		}
		inquiry.Sections = slices.Insert(inquiry.Sections, 0, Section{"Your last reply, which was refused", err.Error() + "\n" + reply})
	}
}

// jsonIn finds the JSON in a reply that may have words or a code fence round it.
func jsonIn(reply string) (any, error) {
	if _, fenced, found := strings.Cut(reply, "```json"); found {
		reply = fenced
	}
	err := errors.New("the reply holds no JSON")
	for _, brackets := range []string{"{}", "[]"} {
		start, end := strings.IndexByte(reply, brackets[0]), strings.LastIndexByte(reply, brackets[1])
		if list := strings.HasPrefix(strings.TrimSpace(reply), "["); start < 0 || end < start || list != (brackets == "[]") {
			continue
		}
		var tree any
		if tree, err = value.Parse([]byte(reply[start : end+1])); err == nil {
			return tree, nil
		}
	}
	return nil, err
}
