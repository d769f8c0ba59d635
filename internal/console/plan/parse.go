package plan

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/fuzzy"
)

// Parse reads and checks a plan, in UTF-8 or UTF-16. A key that it does not know is refused, since a
// misspelt `needs` or `when` would let a step run that should not.
func Parse(data []byte) (*Plan, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("the plan is not UTF-8 text")
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("the plan is empty")
	}
	tree, err := value.Parse(data)
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := bytes.Count(data[:min(int(fault.ByteOffset), len(data))], []byte("\n")) + 1
		return nil, fmt.Errorf("the plan is not JSON: line %d: %w", line, fault.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("the plan is not JSON: %w", err)
	}
	return parsePlan(tree)
}

// parsePlan accepts the loose forms that people and models write, such as a bare list of steps. The
// errors of the functions below continue a sentence, as in: step "a" + must be a JSON object.
func parsePlan(tree any) (*Plan, error) {
	if steps, bare := tree.([]any); bare {
		tree = value.Object{{Name: "steps", Value: steps}}
	}
	top, err := knownFields(tree, "steps", "reason", "name", "description", "$schema")
	if err != nil {
		return nil, fmt.Errorf("the plan %w", err)
	}
	p := &Plan{Reason: parseReason(top)}
	steps, isList := top["steps"].([]any)
	if !isList {
		return nil, errors.New(`the plan needs "steps", a list`)
	}
	for i, raw := range steps {
		step, err := parseStep(raw)
		if err != nil {
			if id, named := value.At(raw, "id"); named {
				return nil, fmt.Errorf("step %.70q %w", value.Cell(id), err)
			}
			return nil, fmt.Errorf("step %d %w", i+1, err)
		}
		p.Steps = append(p.Steps, step)
	}
	return p, p.link()
}

// knownFields returns an object's members by their lower-case names, and refuses any other name.
func knownFields(raw any, known ...string) (map[string]any, error) {
	object, ok := raw.(value.Object)
	if !ok {
		return nil, errors.New("must be a JSON object")
	}
	members := map[string]any{}
	for _, field := range object {
		name := strings.ToLower(strings.TrimSpace(field.Name))
		if !slices.Contains(known, name) {
			nearest := fuzzy.Nearest(name, known)
			return nil, fmt.Errorf("has an unknown key, %.40q; the nearest is %q", field.Name, nearest)
		}
		if _, twice := members[name]; twice {
			return nil, fmt.Errorf("has the key %q twice", name)
		}
		members[name] = field.Value
	}
	return members, nil
}

func parseReason(top map[string]any) Reason {
	part := func(name string) string {
		found, _ := value.At(top["reason"], name)
		return strings.ReplaceAll(value.Text(found), "\n", ", ")
	}
	r := Reason{Intent: part("intent"), Targets: part("targets"), Access: part("access"), Risk: part("risk")}
	for _, key := range []string{"reason", "description", "name"} {
		if text, ok := top[key].(string); ok && r.Intent == "" {
			r.Intent = text
		}
	}
	return r
}

func parseStep(raw any) (step Step, err error) {
	members, err := knownFields(raw, "id", "run", "console", "needs", "when", "rollback", "description")
	if err != nil {
		return step, err
	}
	step.ID = strings.TrimSpace(value.Cell(members["id"]))
	step.Description = value.Cell(members["description"])
	for _, need := range value.List(members["needs"]) {
		step.Needs = append(step.Needs, strings.TrimSpace(value.Cell(need)))
	}
	if step.Action, err = parseAction(members); err != nil {
		return step, err
	}
	if when := members["when"]; when != nil && when != "" {
		if step.When, err = parseCondition(when); err != nil {
			return step, err
		}
	}
	if rollback := members["rollback"]; rollback != nil && rollback != "" {
		if step.Rollback, err = parseAlternative(rollback, step.Action); err != nil {
			return step, fmt.Errorf("has a rollback that %w", err)
		}
	}
	return step, nil
}

// parseAlternative parses a rollback or a repair. That may be a bare string, which is then a
// command or a script as the step's own action is.
func parseAlternative(raw any, step Action) (*Action, error) {
	if text, isText := raw.(string); isText {
		key := "run"
		if step.Console != "" {
			key = "console"
		}
		raw = value.Fields(key, text)
	}
	members, err := knownFields(raw, "run", "console", "description")
	if err != nil {
		return nil, err
	}
	action, err := parseAction(members)
	return &action, err
}

func parseAction(members map[string]any) (a Action, err error) {
	for key, into := range map[string]*string{"run": &a.Run, "console": &a.Console} {
		text, isText := members[key].(string)
		if !isText && members[key] != nil {
			return a, fmt.Errorf("must have a string as %q", key)
		}
		*into = strings.TrimSpace(text)
	}
	if (a.Run == "") == (a.Console == "") {
		return a, errors.New(`needs exactly one of "run" and "console"`)
	}
	return a, nil
}

var errCondition = errors.New(`has a "when" that is not like "build failed", "build succeeded" or "build finished"`)

// parseCondition takes {"step": "a", "status": "failed"}, {"a": "failed"}, "a failed", "a.failed",
// "$a.status != 'failed'" and the like. It turns each into words: a step, then some statuses.
func parseCondition(raw any) (*Condition, error) {
	text, _ := raw.(string)
	if object, ok := raw.(value.Object); ok && len(object) == 1 {
		text = object[0].Name + " " + value.Text(object[0].Value)
	} else if members, err := knownFields(raw, "step", "status"); err == nil {
		text = value.Cell(members["step"]) + " " + value.Text(members["status"])
	}
	punctuation := strings.NewReplacer("!=", " not ", "=", " ", "$", "", "'", " ", `"`, " ", ":", " ")
	words := strings.Fields(punctuation.Replace(text))
	if len(words) == 0 {
		return nil, errCondition
	}
	step := strings.TrimSuffix(words[0], ".status")
	if dot := strings.LastIndexByte(step, '.'); len(words) == 1 && dot > 0 {
		words = append(words, step[dot+1:])
		step = step[:dot]
	}
	all := []Status{Succeeded, Failed, Skipped}
	var named []Status
	negated := false
	for _, word := range words[1:] {
		switch strings.ToLower(word) {
		case "is", "has", "or":
		case "not":
			negated = true
		case "succeeded", "success", "successful", "ok", "passed":
			named = append(named, Succeeded)
		case "failed", "failure", "fails", "error":
			named = append(named, Failed)
		case "skipped":
			named = append(named, Skipped)
		case "finished", "always":
			named = append(named, all...)
		default:
			return nil, errCondition
		}
	}
	if named == nil {
		return nil, errCondition
	}
	isExcluded := func(s Status) bool { return slices.Contains(named, s) == negated }
	return &Condition{Step: step, Status: slices.DeleteFunc(all, isExcluded)}, nil
}
