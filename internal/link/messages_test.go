package link

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// The messages are the program's own types, so renaming a field would silently part two releases
// that claim the same version.
func TestEveryFieldOfThisVersionIsStillThere(t *testing.T) {
	encoded, err := os.ReadFile("testdata/version4.json")
	var fields []string
	if err == nil {
		err = json.Unmarshal(encoded, &fields)
	}
	if err != nil || version != 4 || len(fields) == 0 {
		t.Fatalf("version %d, %d fields: %v", version, len(fields), err)
	}
	have := map[string]bool{}
	var walk func(reflect.Type)
	walk = func(of reflect.Type) {
		for of.Kind() == reflect.Slice || of.Kind() == reflect.Pointer {
			of = of.Elem()
		}
		if of.Kind() != reflect.Struct || of.PkgPath() == "time" {
			return
		}
		for field := range of.Fields() {
			have[of.Name()+"."+field.Name] = true
			walk(field.Type)
		}
	}
	for _, message := range []any{hello{}, record.Terminal{}, privacy.Known{}, record.Analysis{}, data{}, exit{}, core.Scope{}, watch{}, terminal.Suggestion{}, textRequest{}, terminal.Text{}} {
		walk(reflect.TypeOf(message))
	}
	for _, field := range fields {
		if !have[field] {
			t.Errorf("%s has gone; keep it, or raise the version", field)
		}
	}
}
