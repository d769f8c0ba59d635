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
	Language string // a reference of the console's verbs and stages
	Sections []Section
	Origins  []string // the origins of the open tabs
}

// Prompt is a question for a model.
type Prompt struct {
	Dir, About   string // the directory and the text that ai.exclude is matched against
	System, Task string
	Sections     []Section
}

const (
	stepInstructions = `A step has either "run", a shell command that starts in the directory given, ` +
		`or "console", a script in this language:`
	planInstructions = `You turn a request into a plan, and reply with only JSON. ` +
		`Do just what is asked, in few steps, and add no tidying up. ` +
		`Steps run at the same time, so a step that must come after another names that in "needs". ` +
		`A step reads an earlier one's result as $id, and "rollback" says how to undo it. ` +
		`Only a request with an "if" in it calls for a condition, such as "when": "test failed" (or succeeded). ` +
		`Prefer a site's API, with curl, to its pages, and selectors to eval. ` +
		`If it cannot be done, give no steps and say why as the intent.`
	// planExamples come last, where a small model heeds them. Without them it often leaves out "needs".
	planExamples = `Use "run" unless a step starts a server or reads a web page. Two examples:

Request: put the sorted names in out/names.txt
{"reason": {"intent": "Sort the names", "targets": ["out/names.txt"], "access": ["files"], "risk": "low"}, "steps": [
{"id": "folder", "run": "mkdir -p out"},
{"id": "sort", "run": "sort names.txt > out/names.txt", "needs": ["folder"]}]}

Request: start the app, and read its headings
{"reason": {"intent": "Read the headings", "targets": ["localhost:3000"], "access": ["browser"], "risk": "low"}, "steps": [
{"id": "serve", "console": "open app; send './serve 3000'; wait '3000'"},
{"id": "read", "console": "open 'localhost:3000'; extract 'h1'", "needs": ["serve"]}]}`
	repairInstructions = `You repair a plan's failed step. Reply with only JSON: {"run": "…"} or {"console": "…"}, ` +
		`which runs in the step's place and must do all of its work, or {} if nothing would help. ` +
		`Never hide the failure or weaken a check.`
)

// maxPromptLessons keeps the memory from crowding out the rest of a prompt.
const maxPromptLessons = 30

// basePrompt returns a prompt that lacks only its task. Of the remembered selectors, it puts first
// those whose site is open or is named in the request.
func (e Engine) basePrompt(ctx context.Context, dir, request, instructions string) Prompt {
	survey := e.Executor.Survey(ctx, dir)
	project, _ := e.Executor.MayRemember(Action{}, dir)
	var likely, other []string
	for _, l := range e.Store.lessons(project) {
		_, host, _ := strings.Cut(l.Origin, "://")
		switch {
		case l.Selector == "":
			repair := fmt.Sprintf("%s failed, and %s worked in its place", value.JSON(l.Failed), value.JSON(l.Repair))
			likely = append(likely, repair)
		case slices.Contains(survey.Origins, l.Origin) || strings.Contains(request, host):
			likely = append(likely, l.Origin+": "+l.Selector)
		default:
			other = append(other, l.Origin+": "+l.Selector)
		}
	}
	lessons := slices.Concat(likely, other)
	lessons = lessons[:min(len(lessons), maxPromptLessons)]
	worked := Section{Title: "What worked in earlier plans", Text: strings.Join(lessons, "\n")}
	return Prompt{
		Dir:      dir,
		System:   instructions + " " + stepInstructions + "\n" + survey.Language,
		Sections: append([]Section{worked}, survey.Sections...),
	}
}

// Draft has the model write a plan, and stores it for [Engine.Run]. The model gets one chance to
// correct a plan that is not valid.
func (e Engine) Draft(ctx context.Context, request, dir string) (*State, error) {
	request = strings.TrimSpace(request)
	if request == "" {
		return nil, errors.New("the request is empty")
	}
	prompt := e.basePrompt(ctx, dir, request, planInstructions)
	prompt.System += "\n\n" + planExamples
	prompt.About = request
	prompt.Task = request
	for retried := false; ; retried = true {
		reply, err := e.Executor.Consult(ctx, prompt)
		if err != nil {
			return nil, err
		}
		state, err := e.parseReply(reply, dir)
		switch {
		case err == nil:
			state.Request = request
			return state, e.saveNew(state)
		case errors.Is(err, errNoPlan):
			return nil, err
		case retried:
			return nil, fmt.Errorf("the model gave no valid plan: %w", err)
		}
		refused := Section{Title: "Your last reply, which was refused", Text: err.Error() + "\n" + reply}
		prompt.Sections = slices.Insert(prompt.Sections, 0, refused)
	}
}

// errNoPlan means that the model has said why the request cannot be done, so a retry is pointless.
var errNoPlan = errors.New("the model has no plan for that")

func (e Engine) parseReply(reply, dir string) (*State, error) {
	tree, err := extractJSON(reply)
	if err != nil {
		return nil, err
	}
	p, err := parsePlan(tree)
	if p != nil && len(p.Steps) == 0 && p.Reason.Intent != "" {
		return nil, fmt.Errorf("%w: %s", errNoPlan, p.Reason.Intent)
	}
	if err != nil {
		return nil, err
	}
	return e.newState(p, dir)
}

// extractJSON parses the JSON in a reply that may have words or a code fence around it. It takes a
// list only if that comes first, since the words before an object may hold brackets.
func extractJSON(reply string) (any, error) {
	if _, fenced, found := strings.Cut(reply, "```json"); found {
		reply = fenced
	}
	brackets := "{}"
	if strings.HasPrefix(strings.TrimSpace(reply), "[") {
		brackets = "[]"
	}
	start := strings.IndexByte(reply, brackets[0])
	end := strings.LastIndexByte(reply, brackets[1])
	if start < 0 || end < start {
		return nil, errors.New("the reply holds no JSON")
	}
	tree, err := value.Parse([]byte(reply[start : end+1]))
	if err != nil {
		return nil, err
	}
	return tree, nil
}
