package value

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Values and plans use go-json-experiment, because encoding/json would change what is printed and
// stored: it writes a nil slice as null instead of [], and escapes U+2028, U+2029 and the
// replacement for invalid UTF-8. It also matches a checkpoint's keys whatever their letter case.

// MarshalJSON keeps the order of the fields.
func (o Object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, field := range o {
		members[i] = JSON(field.Name) + ":" + JSON(field.Value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// lenient accepts what pages and programs really produce: invalid UTF-8, and repeated names.
func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// JSON encodes a value, or a struct with JSON tags, on one line.
func JSON(v any) string {
	encoded, err := json.Marshal(v, lenient(), json.Deterministic(true))
	if err != nil {
		// Only a number that is not finite fails, and JavaScript writes that as null too.
		return "null"
	}
	return string(encoded)
}

// Indented is like [JSON], but indents over several lines.
func Indented(v any) string {
	encoded := jsontext.Value(JSON(v))
	_ = encoded.Indent(lenient(), jsontext.WithIndent("  ")) // It has just been encoded, so it is valid.
	return string(encoded)
}

// Of converts anything that can be encoded as JSON, such as a struct, to a value.
func Of(v any) any {
	converted, _ := Parse([]byte(JSON(v))) // It has just been encoded, so it is valid.
	return converted
}

// Parse decodes JSON to a value. A number that is too large becomes the largest float64.
func Parse(encoded []byte) (any, error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(encoded), lenient())
	v, err := readValue(decoder)
	if _, end := decoder.ReadToken(); err == nil && !errors.Is(end, io.EOF) {
		err = errors.New("text follows the JSON value")
	}
	return v, err
}

func readValue(decoder *jsontext.Decoder) (any, error) {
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
		return readItems(decoder)
	case '{':
		members, err := readItems(decoder)
		object := Object{}
		for i := 0; i+1 < len(members); i += 2 {
			name, _ := members[i].(string)
			object = append(object, Field{Name: name, Value: members[i+1]})
		}
		return object, err
	}
	return nil, err
}

// readItems reads up to the end of an array or an object. An object gives names and values in turn.
func readItems(decoder *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
		item, err := readValue(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := decoder.ReadToken()
	return items, err
}
