package console

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/console/value"
)

// stage follows a |. prepare checks the arguments, so that a fault in them is known before anything runs.
type stage struct {
	word
	prepare func(args arguments) (transform, error)
}

// transform makes a stage's value of the one before the |.
type transform func(*evaluation, any) (any, error)

// delivered is the result of a stage that has sent its value somewhere. The next stage gets the value as it was.
type delivered struct{}

func stages() []stage {
	return []stage{
		{word{"get", "FIELD", "that field of each item", 1, 1, forAgent}, get},
		{word{"filter", "[FIELD] OP VALUE", "keep items by = != < <= > >= contains matches", 1, 3, forAgent}, filter},
		{word{"sort", "[FIELD] [desc]", "sort; numbers as numbers", 0, 2, forAgent}, sortItems},
		{word{"lines", "", "split texts into their lines", 0, 0, forAgent}, noArguments(splitLines)},
		{word{"count", "", "how many items there are", 0, 0, forAgent}, noArguments(count)},
		{word{"first", "[COUNT]", "the first item, or a list of the first few", 0, 1, forAgent}, first},
		{word{"export", "json|csv|txt [FILE]", "as text, or to a file", 1, 2, forPlan}, export},
		{word{"copy", "", "to the clipboard", 0, 0, forPlan}, noArguments(copyValue)},
		{word{"notify", `["TITLE"]`, "as a desktop notification", 0, 1, forPlan}, notify},
		{word{"webhook", "NAME", "post it to an address in console.webhooks", 1, 1, forPlan}, webhook},
	}
}

// noArguments makes the prepare function of a stage that has nothing to check.
func noArguments(apply transform) func(arguments) (transform, error) {
	return func(arguments) (transform, error) { return apply, nil }
}

// column returns each item's field, or with no name the item. It fails only if no item has the field.
func column(v any, field string) ([]any, error) {
	items := value.List(v)
	if field == "" {
		return items, nil
	}
	cells := make([]any, len(items))
	anyFound := false
	for i, item := range items {
		cell, found := value.At(item, field)
		cells[i] = cell
		anyFound = anyFound || found
	}
	if !anyFound && len(items) > 0 {
		return nil, missingError(field, items)
	}
	return cells, nil
}

func get(args arguments) (transform, error) {
	return func(_ *evaluation, v any) (any, error) {
		cells, err := column(v, args[0].text)
		if _, isObject := v.(value.Object); isObject && err == nil {
			return cells[0], nil
		}
		return cells, err
	}, nil
}

func splitLines(_ *evaluation, v any) (any, error) {
	lines := []any{}
	for line := range strings.Lines(value.Text(v)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, nil
}

func count(_ *evaluation, v any) (any, error) { return float64(len(value.List(v))), nil }

func first(args arguments) (transform, error) {
	if len(args) == 0 {
		return func(_ *evaluation, v any) (any, error) {
			item, _ := value.At(value.List(v), "0")
			return item, nil
		}, nil
	}
	limit, err := strconv.Atoi(args[0].text)
	if err != nil || limit < 0 {
		return nil, fmt.Errorf("%q is no count", args[0].text)
	}
	return func(_ *evaluation, v any) (any, error) {
		items := value.List(v)
		return items[:min(limit, len(items))], nil
	}, nil
}

func sortItems(args arguments) (transform, error) {
	last := args.at(len(args) - 1)
	if last.is("asc", "desc") {
		args = args[:len(args)-1]
	}
	if len(args) > 1 {
		return nil, fmt.Errorf("%q is neither asc nor desc", args[1].text)
	}
	descending := last.is("desc")
	type keyed struct {
		item any
		key  value.Key
	}
	return func(_ *evaluation, v any) (any, error) {
		cells, err := column(v, args.at(0).text)
		if err != nil {
			return nil, err
		}
		rows := make([]keyed, len(cells))
		for i, item := range value.List(v) {
			rows[i] = keyed{item, value.KeyOf(cells[i])}
		}
		slices.SortStableFunc(rows, func(a, b keyed) int {
			// Numbers come before texts in either direction, since "sold out" is not the highest price.
			if descending && a.key.IsNumber() == b.key.IsNumber() {
				return b.key.Compare(a.key)
			}
			return a.key.Compare(b.key)
		})
		sorted := make([]any, len(rows))
		for i, row := range rows {
			sorted[i] = row.item
		}
		return sorted, nil
	}, nil
}
