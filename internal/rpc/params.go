package rpc

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
)

// Decode reads params into a struct, and applies its fields' tags:
//
//	need:"true"     it must be given, and not be empty
//	range:"1,500"   the bounds of a number
//	enum:"a,b"      the values of a string
//	default:"120"   a number's value when it is left out or 0
//
// The error names the field.
func Decode(params []byte, into any) error {
	if len(params) > 0 && string(params) != "null" {
		if err := json.Unmarshal(params, into, lenient); err != nil {
			return BadParams("%s", describe(err))
		}
	}
	return check(reflect.ValueOf(into).Elem(), "")
}

// BadParams makes the error for params that a method cannot use.
func BadParams(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "bad params: "+format, args...)
}

// describe rewords a decoder's error in the terms of JSON, such as "args.1 must be a string".
func describe(err error) string {
	fault, ok := errors.AsType[*json.SemanticError](err)
	if !ok || fault.GoType == nil {
		return err.Error()
	}
	field := strings.ReplaceAll(strings.TrimPrefix(string(fault.JSONPointer), "/"), "/", ".")
	if field == "" {
		field = "params"
	}
	want := "an object"
	switch kind := fault.GoType.Kind(); {
	case fault.GoType == reflect.TypeFor[[]byte]():
		want = "a base64 string"
	case kind == reflect.String:
		want = "a string"
	case kind == reflect.Bool:
		want = "true or false"
	case kind == reflect.Slice:
		want = "an array"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		want = "a whole number"
	}
	return field + " must be " + want
}

// check applies the tags of a struct's fields. prefix goes before their names in an error.
func check(value reflect.Value, prefix string) error {
	for field, slot := range value.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name = prefix + name
		if slot.IsZero() {
			if field.Tag.Get("need") != "" {
				return BadParams("%s is required", name)
			}
			if number, err := strconv.ParseInt(field.Tag.Get("default"), 10, 64); err == nil {
				slot.SetInt(number)
			}
			continue
		}
		slot = reflect.Indirect(slot)
		var low, high int64
		_, err := fmt.Sscanf(field.Tag.Get("range"), "%d,%d", &low, &high)
		if err == nil && (slot.Int() < low || slot.Int() > high) {
			return BadParams("%s must be from %d to %d", name, low, high)
		}
		if enum := field.Tag.Get("enum"); enum != "" && !slices.Contains(strings.Split(enum, ","), slot.String()) {
			return BadParams("%s must be one of %s", name, strings.ReplaceAll(enum, ",", ", "))
		}
		if slot.Kind() == reflect.Struct && field.IsExported() {
			if !field.Anonymous {
				name += "."
			}
			if err := check(slot, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// Methods maps the names of methods to the functions that handle them.
type Methods map[string]func(params []byte) (any, error)

// Method makes an entry of [Methods] from a function that takes its params as a struct, which [Decode] fills.
func Method[P any](handle func(P) (any, error)) func([]byte) (any, error) {
	return func(encoded []byte) (any, error) {
		var params P
		if err := Decode(encoded, &params); err != nil {
			return nil, err
		}
		return handle(params)
	}
}

// Handle is a [Handler] that calls the function for the method.
func (m Methods) Handle(method string, params []byte, _ bool) (any, error) {
	if handle := m[method]; handle != nil {
		return handle(params)
	}
	return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "unknown method %.100q", method)
}
