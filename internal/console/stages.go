package console

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/console/value"
)

// stage follows a |. prepare checks the arguments, so that a fault in them is known before anything runs.
type stage struct {
	word
	prepare func(args []argument) (transform, error)
}

type transform func(*evaluation, any) (any, error)

// delivered is what a stage gives that has sent its value somewhere. The value goes on as it was.
type delivered struct{}

func stages() []stage {
	return []stage{
		{word{"get", "FIELD", "that field of each item", 1, 1, forAgent}, get},
		{word{"filter", "[FIELD] OP VALUE", "keep items by = != < <= > >= contains matches", 1, 3, forAgent}, filter},
		{word{"sort", "[FIELD] [desc]", "sort; numbers as numbers", 0, 2, forAgent}, sorted},
		{word{"lines", "", "split texts into their lines", 0, 0, forAgent}, split},
		{word{"count", "", "how many items there are", 0, 0, forAgent}, count},
		{word{"first", "[COUNT]", "the first item, or a list of the first few", 0, 1, forAgent}, first},
		{word{"export", "json|csv|txt [FILE]", "as text, or to a file", 1, 2, forPlan}, export},
		{word{"copy", "", "to the clipboard", 0, 0, forPlan}, func([]argument) (transform, error) { return copyValue, nil }},
		{word{"notify", `["TITLE"]`, "as a desktop notification", 0, 1, forPlan}, notify},
		{word{"webhook", "NAME", "post it to an address in console.webhooks", 1, 1, forPlan}, webhook},
	}
}

// column gives each item's field, or with no name the item. It fails only if no item has the field.
func column(v any, field string) ([]any, error) {
	items := value.List(v)
	if field == "" {
		return items, nil
	}
	cells, some := make([]any, len(items)), len(items) == 0
	for i, item := range items {
		var found bool
		cells[i], found = value.At(item, field)
		some = some || found
	}
	if !some {
		return nil, missing(field, items)
	}
	return cells, nil
}

func get(args []argument) (transform, error) {
	return func(_ *evaluation, v any) (any, error) {
		cells, err := column(v, args[0].text)
		if _, lone := v.(value.Object); lone && err == nil {
			return cells[0], nil
		}
		return cells, err
	}, nil
}

func split([]argument) (transform, error) {
	return func(_ *evaluation, v any) (any, error) {
		all := []any{}
		for line := range strings.Lines(value.Text(v)) {
			all = append(all, strings.TrimRight(line, "\r\n"))
		}
		return all, nil
	}, nil
}

func count([]argument) (transform, error) {
	return func(_ *evaluation, v any) (any, error) { return float64(len(value.List(v))), nil }, nil
}

func first(args []argument) (transform, error) {
	if len(args) == 0 {
		return func(_ *evaluation, v any) (any, error) {
			item, _ := value.At(value.List(v), "0")
			return item, nil
		}, nil
	}
	most, err := strconv.Atoi(args[0].text)
	if err != nil || most < 0 {
		return nil, fmt.Errorf("%q is no count", args[0].text)
	}
	return func(_ *evaluation, v any) (any, error) {
		items := value.List(v)
		return items[:min(most, len(items))], nil
	}, nil
}

func sorted(args []argument) (transform, error) {
	field, direction := "", 1
	if last := len(args) - 1; last >= 0 && args[last].is("asc", "desc") {
		if args[last].is("desc") {
			direction = -1
		}
		args = args[:last]
	}
	if len(args) > 1 {
		return nil, fmt.Errorf("%q is neither asc nor desc", args[1].text)
	} else if len(args) == 1 {
		field = args[0].text
	}
	return func(_ *evaluation, v any) (any, error) {
		cells, err := column(v, field)
		order, keys := make([]int, len(cells)), make([]value.Key, len(cells))
		for i, cell := range cells {
			order[i], keys[i] = i, value.KeyOf(cell)
		}
		slices.SortStableFunc(order, func(a, b int) int {
			if keys[a].IsNumber() != keys[b].IsNumber() { // "sold out" is not the highest price
				return keys[a].Compare(keys[b])
			}
			return direction * keys[a].Compare(keys[b])
		})
		items, result := value.List(v), make([]any, len(order))
		for i, at := range order {
			result[i] = items[at]
		}
		return result, err
	}, nil
}

var condition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^\s*(?:([\pL_][\pL\w.-]*)\s*)??(==|!=|<=|>=|=~|[=<>~]|(?:^|\s)(?:contains|matches)\s)\s*(.*?)\s*$`)
})

// conditionOf reads [FIELD] OP VALUE, however that is spaced or quoted.
func conditionOf(args []argument) (field, operator string, operand argument, err error) {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.text
	}
	last := len(args) - 1
	given := last > 0 && !args[last].bare // then it is the value, whatever it holds
	if given {
		texts[last] = "x"
	}
	parts := condition().FindStringSubmatch(strings.Join(texts, " "))
	if len(args) == 3 && !args[0].bare { // a field with an odd name
		if parts = condition().FindStringSubmatch(texts[1] + " " + texts[2]); parts != nil {
			parts[1] = texts[0]
		}
	}
	if parts == nil || parts[3] == "" || given && parts[3] != "x" {
		return "", "", operand, errors.New("that is no condition")
	}
	if operand = (argument{text: parts[3], bare: true}); given {
		operand = args[last]
	} else if tokens := syntax.Scan(parts[3]); len(tokens) == 1 && tokens[0].Kind == syntax.String {
		operand = literals(tokens)[0]
	}
	return parts[1], strings.ToLower(strings.TrimSpace(parts[2])), operand, nil
}

func test(operator string, given argument) (func(cell any) bool, error) {
	operand, wanted := given.text, value.KeyOf(given.text)
	_, exact := given.value.(string)
	equal := func(cell any) bool {
		if text, isText := cell.(string); isText && exact { // the version "1.1" is not "1.10"
			return text == operand
		}
		return value.KeyOf(cell).Compare(wanted) == 0 || cell == nil && operand == "null"
	}
	switch operator {
	case "=", "==":
		return equal, nil
	case "!=":
		return func(cell any) bool { return !equal(cell) }, nil
	case "contains":
		return func(cell any) bool {
			return strings.Contains(strings.ToLower(value.Text(cell)), strings.ToLower(operand))
		}, nil
	case "matches", "~", "=~":
		if syntax.IsPattern(operand) {
			operand = operand[1 : len(operand)-1]
		}
		pattern, err := regexp.Compile(operand)
		return func(cell any) bool { return pattern.MatchString(value.Text(cell)) }, err
	}
	return func(cell any) bool {
		key := value.KeyOf(cell)
		order := key.Compare(wanted)
		return cell != nil && key.IsNumber() == wanted.IsNumber() && strings.Contains(operator, []string{"<", "=", ">"}[order+1])
	}, nil
}

func filter(args []argument) (transform, error) {
	field, operator, operand, err := conditionOf(args)
	if err != nil {
		return nil, err
	}
	holds, err := test(operator, operand)
	return func(_ *evaluation, v any) (any, error) {
		cells, err := column(v, field)
		items, kept := value.List(v), []any{}
		for i, cell := range cells {
			if holds(cell) {
				kept = append(kept, items[i])
			}
		}
		return kept, err
	}, err
}
