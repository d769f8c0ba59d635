// Package value holds the data that the console's statements and a plan's steps produce.
//
// A value is decoded JSON that keeps the order of its fields: nil, a bool, a float64, a string, a
// []any or an [Object]. This file looks into values, json.go encodes and decodes them, format.go
// prints them as text, CSV or a table, and number.go compares them.
package value

import (
	"slices"
	"strconv"
	"strings"
)

// Field is one member of an Object.
type Field struct {
	Name  string
	Value any
}

// Object is a JSON object, with its fields in order.
type Object []Field

// Get returns a field's value. It prefers the exact name, and otherwise ignores letter case.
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

// List returns a value as a list: nil is an empty list, and any other single value a list of one.
func List(v any) []any {
	switch v := v.(type) {
	case []any:
		return v
	case nil:
		return []any{}
	}
	return []any{v}
}

// At follows a path of field names and indexes, such as "links.0.url". A negative index counts
// from the end.
func At(v any, path string) (_ any, found bool) {
	if object, ok := v.(Object); ok {
		// The whole path may be one name that holds a dot.
		if v, found := object.Get(path); found {
			return v, true
		}
	}
	first, rest, more := strings.Cut(path, ".")
	switch whole := v.(type) {
	case Object:
		v, found = whole.Get(first)
	case []any:
		if index, err := strconv.Atoi(first); err == nil && -len(whole) <= index && index < len(whole) {
			v = whole[(index+len(whole))%len(whole)]
			found = true
		}
	}
	if !found {
		return nil, false
	}
	if more {
		return At(v, rest)
	}
	return v, true
}

// Columns lists the field names of a list's objects, in the order in which they first appear.
func Columns(items []any) (names []string) {
	seen := map[string]bool{}
	for _, item := range items {
		object, _ := item.(Object)
		for _, field := range object {
			if !seen[field.Name] {
				seen[field.Name] = true
				names = append(names, field.Name)
			}
		}
	}
	return names
}

// Redact returns a copy of a value with its secrets masked. Each field is also checked together with
// its name, since in {"password": "hunter2"} only the name shows that the text is a secret.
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
			object[i] = Field{Name: redact(field.Name), Value: Redact(field.Value, redact)}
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

// Fields makes an object from alternating names and values, as in Fields("id", 1, "ok", true).
// A value may be anything that [Of] takes.
func Fields(pairs ...any) (object Object) {
	for pair := range slices.Chunk(pairs, 2) {
		field := Field{Name: pair[0].(string), Value: pair[1]}
		if _, isText := field.Value.(string); !isText {
			field.Value = Of(field.Value)
		}
		object = append(object, field)
	}
	return object
}
