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
	} else if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("the plan is empty")
	}
	tree, err := value.Parse(data)
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := bytes.Count(data[:min(int(fault.ByteOffset), len(data))], []byte("\n")) + 1
		return nil, fmt.Errorf("the plan is not JSON: line %d: %w", line, fault.Err)
	} else if err != nil {
		return nil, fmt.Errorf("the plan is not JSON: %w", err)
	}
	return fromValue(tree)
}

func fromValue(tree any) (*Plan, error) {
	if steps, bare := tree.([]any); bare {
		tree = value.Object{{Name: "steps", Value: steps}}
	}
	top, err := fields(tree, "steps", "reason", "name", "description", "$schema")
	if err != nil {
		return nil, fmt.Errorf("the plan %w", err)
	}
	p := &Plan{Reason: reasonOf(top)}
	steps, isList := top["steps"].([]any)
	if !isList {
		return nil, errors.New(`the plan needs "steps", a list`)
	}
	for i, raw := range steps {
		step, err := stepOf(raw)
		if id, named := value.At(raw, "id"); err != nil && named {
			return nil, fmt.Errorf("step %.70q %w", value.Cell(id), err)
		} else if err != nil {
			return nil, fmt.Errorf("step %d %w", i+1, err)
		}
		p.Steps = append(p.Steps, step)
	}
	return p, p.link()
}

// fields gives an object's members by their small-letter names.
func fields(raw any, known ...string) (map[string]any, error) {
	object, ok := raw.(value.Object)
	if !ok {
		return nil, errors.New("must be a JSON object")
	}
	members := map[string]any{}
	for _, field := range object {
		name := strings.ToLower(strings.TrimSpace(field.Name))
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("has an unknown key, %.40q; the nearest is %q", field.Name, fuzzy.Nearest(name, known))
		} else if _, twice := members[name]; twice {
			return nil, fmt.Errorf("has the key %q twice", name)
		}
		members[name] = field.Value
	}
	return members, nil
}

func reasonOf(top map[string]any) Reason {
	part := func(name string) string {
		found, _ := value.At(top["reason"], name)
		return strings.ReplaceAll(value.Text(found), "\n", ", ")
	}
	r := Reason{part("intent"), part("targets"), part("access"), part("risk")}
	for _, key := range []string{"reason", "description", "name"} {
		if text, ok := top[key].(string); ok && r.Intent == "" {
			r.Intent = text
		}
	}
	return r
}

func stepOf(raw any) (step Step, err error) {
	members, err := fields(raw, "id", "run", "console", "needs", "when", "rollback", "description")
	if err != nil {
		return step, err
	}
	step.ID, step.Description = strings.TrimSpace(value.Cell(members["id"])), value.Cell(members["description"])
	for _, need := range value.List(members["needs"]) {
		step.Needs = append(step.Needs, strings.TrimSpace(value.Cell(need)))
	}
	if step.Action, err = actionOf(members); err != nil {
		return step, err
	}
	if when := members["when"]; when != nil && when != "" {
		if step.When, err = conditionOf(when); err != nil {
			return step, err
		}
	}
	if rollback := members["rollback"]; rollback != nil && rollback != "" {
		if step.Rollback, err = likeStep(rollback, step.Action); err != nil {
			return step, fmt.Errorf("has a rollback that %w", err)
		}
	}
	return step, nil
}

// likeStep reads an action that may be just a text, and is then of the same kind as a step's.
func likeStep(raw any, step Action) (*Action, error) {
	members, err := map[string]any{"run": raw}, error(nil)
	if _, isText := raw.(string); !isText {
		members, err = fields(raw, "run", "console", "description")
	} else if step.Console != "" {
		members = map[string]any{"console": raw}
	}
	if err != nil {
		return nil, err
	}
	action, err := actionOf(members)
	return &action, err
}

func actionOf(members map[string]any) (a Action, err error) {
	for key, into := range map[string]*string{"run": &a.Run, "console": &a.Console} {
		text, isText := members[key].(string)
		if *into = strings.TrimSpace(text); !isText && members[key] != nil {
			return a, fmt.Errorf("must have a string as %q", key)
		}
	}
	if (a.Run == "") == (a.Console == "") {
		return a, errors.New(`needs exactly one of "run" and "console"`)
	}
	return a, nil
}

var errCondition = errors.New(`has a "when" that is not like "build failed", "build succeeded" or "build finished"`)

// conditionOf takes {"step": "a", "status": "failed"}, {"a": "failed"}, "a failed", "$a.status != 'failed'" and the like.
func conditionOf(raw any) (*Condition, error) {
	text, _ := raw.(string)
	if object, ok := raw.(value.Object); ok && len(object) == 1 {
		text = object[0].Name + " " + value.Text(object[0].Value)
	} else if members, err := fields(raw, "step", "status"); err == nil {
		text = value.Cell(members["step"]) + " " + value.Text(members["status"])
	}
	words := strings.Fields(strings.NewReplacer("!=", " not ", "=", " ", "$", "", "'", " ", `"`, " ", ":", " ").Replace(text))
	if len(words) == 0 {
		return nil, errCondition
	}
	c := &Condition{Step: strings.TrimSuffix(words[0], ".status")}
	if dot := strings.LastIndexByte(c.Step, '.'); len(words) == 1 && dot > 0 { // build.failed
		c.Step, words = c.Step[:dot], append(words, c.Step[dot+1:])
	}
	all, negated := []Status{Succeeded, Failed, Skipped}, false
	for _, word := range words[1:] {
		switch strings.ToLower(word) {
		case "is", "has", "or":
		case "not":
			negated = true
		case "succeeded", "success", "successful", "ok", "passed":
			c.Status = append(c.Status, Succeeded)
		case "failed", "failure", "fails", "error":
			c.Status = append(c.Status, Failed)
		case "skipped":
			c.Status = append(c.Status, Skipped)
		case "finished", "always":
			c.Status = append(c.Status, all...)
		default:
			return nil, errCondition
		}
	}
	if c.Status == nil {
		return nil, errCondition
	}
	c.Status = slices.DeleteFunc(all, func(s Status) bool { return slices.Contains(c.Status, s) == negated })
	return c, nil
}
