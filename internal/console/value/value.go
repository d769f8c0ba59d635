// Package value holds what the console's statements and a plan's steps give: JSON, with the
// order of fields kept. A value is nil, a bool, a float64, a string, a []any or an Object.
package value

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Field is one member of an Object.
type Field struct {
	Name  string
	Value any
}

// Object is a JSON object.
type Object []Field

// Get finds a field. Its letter case counts only if that tells two apart.
func (o Object) Get(name string) (any, bool) {
	at := slices.IndexFunc(o, func(f Field) bool { return f.Name == name })
	if at < 0 {
		at = slices.IndexFunc(o, func(f Field) bool { return strings.EqualFold(f.Name, name) })
	}
	if at < 0 {
		return nil, false
	}
	return o[at].Value, true
}

// MarshalJSON keeps the order of the fields.
func (o Object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, field := range o {
		members[i] = JSON(field.Name) + ":" + JSON(field.Value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// JSON encodes a value, or a struct with JSON tags, on one line.
func JSON(v any) string {
	encoded, err := json.Marshal(v, lenient(), json.Deterministic(true))
	if err != nil { // only a number that is not finite, which JavaScript also writes so
		return "null"
	}
	return string(encoded)
}

// Indented is JSON over several lines.
func Indented(v any) string {
	encoded := jsontext.Value(JSON(v))
	_ = encoded.Indent(lenient(), jsontext.WithIndent("  ")) // it has just been encoded
	return string(encoded)
}

// Of converts anything that can be encoded as JSON.
func Of(v any) any {
	converted, _ := Parse([]byte(JSON(v))) // it has just been encoded
	return converted
}

// Parse decodes JSON.
func Parse(encoded []byte) (any, error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(encoded), lenient())
	v, err := read(decoder)
	if _, end := decoder.ReadToken(); err == nil && !errors.Is(end, io.EOF) {
		err = errors.New("text follows the JSON value")
	}
	return v, err
}

func read(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		number, _ := strconv.ParseFloat(token.String(), 64)
		return max(-math.MaxFloat64, min(number, math.MaxFloat64)), nil
	case 't', 'f':
		return token.Bool(), nil
	case '[':
		return readAll(decoder)
	case '{':
		members, err := readAll(decoder)
		object := Object{}
		for i := 0; i+1 < len(members); i += 2 {
			name, _ := members[i].(string)
			object = append(object, Field{name, members[i+1]})
		}
		return object, err
	}
	return nil, err
}

// readAll reads up to the end of an array or an object.
func readAll(decoder *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
		item, err := read(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := decoder.ReadToken()
	return items, err
}

// List takes what is not a list for a list of one, and nil for an empty one.
func List(v any) []any {
	if items, ok := v.([]any); ok {
		return items
	} else if v == nil {
		return []any{}
	}
	return []any{v}
}

// At follows a path of field names and indexes, joined with dots.
func At(v any, path string) (_ any, found bool) {
	if object, ok := v.(Object); ok {
		if v, found := object.Get(path); found { // a name may hold a dot
			return v, true
		}
	}
	first, rest, more := strings.Cut(path, ".")
	switch whole := v.(type) {
	case Object:
		v, found = whole.Get(first)
	case []any:
		if index, err := strconv.Atoi(first); err == nil && -len(whole) <= index && index < len(whole) {
			v, found = whole[(index+len(whole))%len(whole)], true
		}
	}
	if !found {
		return nil, false
	} else if more {
		return At(v, rest)
	}
	return v, true
}

// Columns lists the field names of a list's objects, in the order met.
func Columns(items []any) (names []string) {
	seen := map[string]bool{}
	for _, item := range items {
		object, _ := item.(Object)
		for _, field := range object {
			if !seen[field.Name] {
				seen[field.Name], names = true, append(names, field.Name)
			}
		}
	}
	return names
}

// Redact masks a value's secrets, also those that only their field's name gives away.
func Redact(v any, redact func(string) string) any {
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = Redact(item, redact)
		}
		return items
	case Object:
		object := make(Object, len(v))
		for i, field := range v {
			object[i] = Field{redact(field.Name), Redact(field.Value, redact)}
			if text, ok := object[i].Value.(string); ok && !strings.Contains(text, "\n") {
				if member := JSON(Object{object[i]}); redact(member) != member {
					object[i].Value = "[REDACTED]"
				}
			}
		}
		return object
	case string:
		return redact(v)
	}
	return v
}

// Fields makes an object of names and values in turn. A value may be anything that Of takes.
func Fields(pairs ...any) (object Object) {
	for pair := range slices.Chunk(pairs, 2) {
		field := Field{pair[0].(string), pair[1]}
		if _, isText := field.Value.(string); !isText {
			field.Value = Of(field.Value)
		}
		object = append(object, field)
	}
	return object
}
