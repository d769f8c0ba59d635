package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
)

// convert turns a decoded TOML or JSON value into the key's type. No error quotes the value, since a secret
// can be pasted under any key. A list with bad entries gives its good ones as well as an error.
func (k *key) convert(raw any, projectDir string) (any, error) {
	switch k.typ {
	case reflect.TypeFor[bool]():
		return toBool(raw)
	case reflect.TypeFor[int]():
		return k.toInt(raw)
	case reflect.TypeFor[*float64]():
		return k.toFloat(raw)
	case reflect.TypeFor[string]():
		text, err := k.toString(raw, projectDir)
		if err != nil {
			return nil, err
		}
		return text, nil
	case reflect.TypeFor[[]string]():
		if k.argv {
			return toArgv(raw)
		}
		return k.toStrings(raw, projectDir)
	}
	panic("config: " + k.name + " has a type that convert does not know")
}

func toBool(raw any) (any, error) {
	switch strings.ToLower(strings.TrimSpace(fmt.Sprint(raw))) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return nil, errors.New("must be true or false")
}

func (k *key) toInt(raw any) (any, error) {
	number, ok := toNumber(raw)
	if text, quoted := raw.(string); quoted && strings.Contains(text, ".") {
		ok = false // In quotes, "10.000" is ten to some people and ten thousand to others.
	}
	if !ok || number != math.Trunc(number) || number < k.min || number > k.max {
		return nil, fmt.Errorf("must be a whole number from %.0f to %.0f", k.min, k.max)
	}
	return int(number), nil
}

func (k *key) toFloat(raw any) (any, error) {
	number, ok := toNumber(raw)
	if !ok || math.IsNaN(number) || number < k.min || number > k.max {
		return nil, fmt.Errorf("must be a number from %g to %g, such as 0.5", k.min, k.max)
	}
	return number, nil
}

func toNumber(raw any) (float64, bool) {
	switch raw := raw.(type) {
	case int:
		return float64(raw), true
	case int64:
		return float64(raw), true
	case float64:
		return raw, true
	case json.Number:
		return toNumber(raw.String())
	case string:
		number, err := strconv.ParseFloat(strings.TrimSpace(raw), 64)
		return number, err == nil
	}
	return 0, false
}

func (k *key) toString(raw any, projectDir string) (string, error) {
	text, ok := raw.(string)
	switch {
	case !ok:
		return "", errors.New("must be a string, in quotes")
	case k.enum != nil:
		return oneOf(k.enum, text)
	case k.check != nil:
		return k.check(text, projectDir)
	}
	return strings.TrimSpace(text), nil
}

func oneOf(values []string, text string) (string, error) {
	for _, value := range values {
		if normalize(value) == normalize(text) {
			return value, nil
		}
	}
	nearest := fuzzy.Nearest(text, values)
	return "", fmt.Errorf("must be one of %s; did you mean %s?", strings.Join(values, ", "), nearest)
}

func (k *key) toStrings(raw any, projectDir string) (any, error) {
	entries, ok := toList[string](raw)
	if !ok {
		return nil, errors.New("must be a list of strings")
	}
	var list []string
	var firstErr error
	for i, entry := range entries {
		if isUnset(entry) {
			continue
		}
		text, err := k.toString(entry, projectDir)
		if err == nil {
			list = append(list, text)
		} else if firstErr == nil {
			firstErr = fmt.Errorf("entry %d %w", i+1, err)
		}
	}
	return list, firstErr
}

// toList gives the entries of what should be a list of T. One T stands for a list of one.
func toList[T any](raw any) (entries []any, ok bool) {
	if isEmptyTable(raw) {
		return nil, true
	}
	switch raw := raw.(type) {
	case []any:
		return raw, true
	case []T:
		for _, entry := range raw {
			entries = append(entries, entry)
		}
		return entries, true
	case T:
		return []any{raw}, true
	}
	return nil, false
}

// toArgv keeps empty and padded arguments, which mean something to a program.
func toArgv(raw any) (any, error) {
	notList := errors.New(`must be a list of strings, one a word, such as ["python3", "~/classify.py"]`)
	entries, ok := toList[string](raw)
	line, _ := raw.(string)
	if !ok || len(strings.Fields(line)) > 1 { // A whole command line is not split into words here.
		return nil, notList
	}
	var argv []string
	for i, entry := range entries {
		word, ok := entry.(string)
		if !ok {
			return nil, notList
		}
		var err error
		if i == 0 {
			word, err = checkProgram(word, "")
		} else if word != "~" {
			word, err = expandHome(word)
		}
		if err != nil {
			return nil, err
		}
		argv = append(argv, word)
	}
	return argv, nil
}

// isUnset is true for null, and for the empty string that settings forms send in its place.
func isUnset(raw any) bool {
	text, isText := raw.(string)
	return raw == nil || isText && strings.TrimSpace(text) == ""
}

// isEmptyTable is true for {} and [], which Lua clients cannot tell apart.
func isEmptyTable(raw any) bool {
	switch raw := raw.(type) {
	case map[string]any:
		return len(raw) == 0
	case []any:
		return len(raw) == 0
	}
	return false
}
