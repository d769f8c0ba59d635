package agentsetup

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/userfile"
)

// This file inserts a value into a JSON text, in that text's own layout. It uses encoding/json, which like
// JavaScript accepts half a surrogate pair, and lets the last of two equal names count.

// nextElement, as the last key of a path, stands for the end of an array.
const nextElement = "[]"

const blanks = " \t\r\n"

// node is the place of a value.
type node struct {
	name       string // if it is a member of an object
	first      int    // where its name starts, or else the value
	start, end int
}

// decodeJSON takes an empty text for an empty object.
func decodeJSON(text string) (map[string]any, error) {
	var value any
	err := json.Unmarshal([]byte(cmp.Or(strings.TrimRight(text, blanks), "{}")), &value)
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:max(0, broken.Offset-1)], "\n")
		return nil, fmt.Errorf("line %d: %w (JSON has no comments, and no comma after the last entry)", line, err)
	}
	settings, isObject := value.(map[string]any)
	if err == nil && !isObject {
		err = errors.New("it is not a JSON object")
	}
	return settings, err
}

// addJSON puts a value at a path in a text that decodes, and makes the objects on the way.
func addJSON(text string, path []string, value any) (string, error) {
	if strings.Trim(text, blanks) == "" {
		text = emptyJSON
	}
	root := rootOf(text)
	parent := root
	for depth, key := range path {
		if opener, kind := containerFor(key); text[parent.start] != opener {
			return "", fmt.Errorf("%s is not %s", strings.Join(path[:depth], "."), kind)
		}
		members := parent.children(text)
		child, found := lastNamed(members, key)
		if !found {
			return parent.insert(text, indentUnit(text, root), key, nested(path[depth+1:], value)), nil
		}
		parent = child
	}
	return "", fmt.Errorf("%s is null; remove it", strings.Join(path, "."))
}

func rootOf(text string) node {
	return node{start: strings.Index(text, "{"), end: strings.LastIndex(text, "}") + 1}
}

// value decodes a part of a text that decodes, and so cannot fail.
func (n node) value(text string) (value any) {
	_ = json.Unmarshal([]byte(text[n.start:n.end]), &value)
	return value
}

func containerFor(key string) (opener byte, kind string) {
	if key == nextElement {
		return '[', "a list"
	}
	return '{', "an object"
}

func lastNamed(members []node, name string) (node, bool) {
	for _, member := range slices.Backward(members) {
		if member.name == name {
			return member, true
		}
	}
	return node{}, false
}

// nested returns what holds a value at a path.
func nested(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		if key == nextElement {
			value = []any{value}
		} else {
			value = map[string]any{key: value}
		}
	}
	return value
}

// children lists what an object or an array holds. The text decodes, so the decoder cannot fail.
func (n node) children(text string) (all []node) {
	decoder := json.NewDecoder(strings.NewReader(text[n.start:n.end]))
	offset := func() int { return n.start + int(decoder.InputOffset()) }
	opener, _ := decoder.Token()
	for decoder.More() {
		child := node{first: len(text) - len(strings.TrimLeft(text[offset():], blanks+","))}
		if opener == json.Delim('{') {
			name, _ := decoder.Token()
			child.name, _ = name.(string)
		}
		var value json.RawMessage
		_ = decoder.Decode(&value)
		child.end = offset()
		child.start = child.end - len(value)
		all = append(all, child)
	}
	return all
}

// indentUnit returns one step of a text's indentation, or "" if the text is all on one line.
func indentUnit(text string, root node) string {
	members := root.children(text)
	if len(members) == 0 {
		return "  "
	}
	return userfile.IndentAt(text, members[len(members)-1].first)
}

// insert adds a last child to an object or an array.
func (n node) insert(text, unit, key string, value any) string {
	name := ""
	if key != nextElement {
		name = encodeJSON(key, "", "") + ": "
	}
	outer := userfile.IndentAt(text, n.start)
	indent := outer + unit
	at := n.start + 1
	comma := ""
	isOnOneLine := unit == ""
	if children := n.children(text); len(children) > 0 {
		last := children[len(children)-1]
		indent = userfile.IndentAt(text, last.first)
		at = last.end
		comma = ","
		isOnOneLine = !strings.Contains(text[n.start:last.first], "\n")
	}
	if isOnOneLine {
		return text[:at] + comma + name + encodeJSON(value, "", "") + text[at:]
	}
	addition := comma + "\n" + indent + name + encodeJSON(value, indent, unit)
	if !strings.Contains(text[at:n.end], "\n") {
		addition += "\n" + outer
	}
	return text[:at] + userfile.WithLineEnds(text, addition) + text[at:]
}

// encodeJSON writes a value on one line if there is no indentation. The strings that it writes are TOML's too.
func encodeJSON(value any, indent, unit string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, unit)
	_ = encoder.Encode(value) // Only channels, functions and the like cannot be encoded.
	return strings.TrimSuffix(text.String(), "\n")
}
