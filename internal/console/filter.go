package console

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/console/value"
)

func filter(args arguments) (transform, error) {
	cond, err := parseCondition(args)
	if err != nil {
		return nil, err
	}
	holds, err := cond.compile()
	if err != nil {
		return nil, err
	}
	return func(_ *evaluation, v any) (any, error) {
		cells, err := column(v, cond.field)
		items := value.List(v)
		kept := []any{}
		for i, cell := range cells {
			if holds(cell) {
				kept = append(kept, items[i])
			}
		}
		return kept, err
	}, nil
}

// condition is what filter takes: [FIELD] OP VALUE.
type condition struct {
	field, operator string
	operand         argument
}

// conditionPattern has a group for each part of a condition.
var conditionPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		field    = `([\pL_][\pL\w.-]*)`
		operator = `(==|!=|<=|>=|=~|[=<>~]|(?:^|\s)(?:contains|matches)\s)`
	)
	return regexp.MustCompile(`(?is)^\s*(?:` + field + `\s*)??` + operator + `\s*(.*?)\s*$`)
})

// parseCondition reads a condition, however it is spaced or quoted.
func parseCondition(args arguments) (condition, error) {
	// A quoted last argument is the operand whatever it holds, so the pattern sees a placeholder instead.
	const placeholder = "x"
	texts := args.texts()
	last := len(args) - 1
	isOperandQuoted := last > 0 && !args[last].bare
	if isOperandQuoted {
		texts[last] = placeholder
	}
	isFieldQuoted := len(args) == 3 && !args[0].bare // The pattern need not know such a field's odd name.
	if isFieldQuoted {
		texts = texts[1:]
	}
	parts := conditionPattern().FindStringSubmatch(strings.Join(texts, " "))
	if parts == nil || parts[3] == "" || isOperandQuoted && parts[3] != placeholder {
		return condition{}, errors.New("that is no condition")
	}
	cond := condition{field: parts[1], operator: strings.ToLower(strings.TrimSpace(parts[2]))}
	if isFieldQuoted {
		cond.field = args[0].text
	}
	switch tokens := syntax.Scan(parts[3]); {
	case isOperandQuoted:
		cond.operand = args[last]
	case len(tokens) == 1 && tokens[0].Kind == syntax.String:
		cond.operand = literals(tokens)[0]
	default:
		cond.operand = argument{text: parts[3], bare: true}
	}
	return cond, nil
}

// compile returns a function that tests the value of the condition's field.
func (c condition) compile() (func(cell any) bool, error) {
	operand := c.operand.text
	wanted := value.KeyOf(operand)
	_, wantsText := c.operand.value.(string)
	equal := func(cell any) bool {
		if text, isText := cell.(string); isText && wantsText { // The version "1.1" is not "1.10".
			return text == operand
		}
		return value.KeyOf(cell).Compare(wanted) == 0 || cell == nil && operand == "null"
	}
	switch c.operator {
	case "=", "==":
		return equal, nil
	case "!=":
		return func(cell any) bool { return !equal(cell) }, nil
	case "contains":
		return func(cell any) bool { return containsFold(value.Text(cell), operand) }, nil
	case "matches", "~", "=~":
		if syntax.IsPattern(operand) {
			operand = operand[1 : len(operand)-1]
		}
		pattern, err := regexp.Compile(operand)
		return func(cell any) bool { return pattern.MatchString(value.Text(cell)) }, err
	}
	// The operator is one of < <= > >=, and so spells out the orders that it accepts.
	signs := map[int]string{-1: "<", 0: "=", 1: ">"}
	return func(cell any) bool {
		key := value.KeyOf(cell)
		isComparable := cell != nil && key.IsNumber() == wanted.IsNumber()
		return isComparable && strings.Contains(c.operator, signs[key.Compare(wanted)])
	}, nil
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
