package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
)

// convert turns a decoded TOML or JSON value into the key's type. No error
// quotes the value: a secret can be pasted under any key. With an error, a list
// still comes back with its good entries.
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
		ok = false // "10.000" is ten to some and ten thousand to others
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
		if fold(value) == fold(text) {
			return value, nil
		}
	}
	return "", fmt.Errorf("must be one of %s; did you mean %s?", strings.Join(values, ", "), fuzzy.Nearest(text, values))
}

func (k *key) toStrings(raw any, projectDir string) (any, error) {
	var entries []any
	switch raw := raw.(type) {
	case []any:
		entries = raw
	case []string:
		for _, entry := range raw {
			entries = append(entries, entry)
		}
	case string:
		entries = []any{raw}
	default:
		if !isEmptyTable(raw) {
			return nil, errors.New("must be a list of strings")
		}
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

// A check validates a string and returns it in the form to store.
// projectDir is the directory of a project's file, and empty for other layers.
type check func(text, projectDir string) (string, error)

// checks returns the rule that a `check` tag names, or nil.
func checks(name string) check {
	switch name {
	case "url":
		return checkURL
	case "credential":
		return checkCredential
	case "exclusion":
		return checkExclusion
	}
	return nil
}

func checkURL(text, _ string) (string, error) {
	text = strings.TrimSpace(text)
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("must be a URL that starts with http:// or https://")
	}
	return text, nil
}

func checkCredential(text, _ string) (string, error) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "$") {
		return "", errors.New("must be the key itself: variables are not expanded")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("must be one line of plain ASCII; copy the key again")
	}
	return text, nil
}
