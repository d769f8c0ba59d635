package privacy

import (
	"reflect"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// Scrub masks, in place, every string that a pointer leads to through structs, pointers and slices,
// so that a field which is added later cannot be forgotten. Fields whose name ends in ID are left as
// they are, since their owner has to recognise them.
func (g *Guard) Scrub(pointer any) { scrub(reflect.ValueOf(pointer), g.Masker()) }

// ReleaseQuotes is ScrubQuotes for what is to be stored. It reports false if the command's output may not be.
func (g *Guard) ReleaseQuotes(command record.Command, pointer any) bool {
	if g.Check(command, History) != nil || withholdsOutput(command, History) {
		return false
	}
	g.ScrubQuotes(command, pointer)
	return true
}

// ScrubQuotes is Scrub for what has been taken from a command's output. A secret that is found anywhere in the command
// is masked there too.
func (g *Guard) ScrubQuotes(command record.Command, pointer any) {
	texts := []*string{&command.Line, &command.Output}
	masked := map[string]*string{}
	scrub(reflect.ValueOf(pointer), func(text string) string {
		if masked[text] == nil {
			masked[text] = new(withoutTypedAhead(text, command))
			texts = append(texts, masked[text])
		}
		return text
	})
	g.redactor().Together(texts...)
	scrub(reflect.ValueOf(pointer), func(text string) string { return *masked[text] })
}

func scrub(value reflect.Value, mask func(string) string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(mask(value.String()))
	case reflect.Pointer:
		scrub(value.Elem(), mask)
	case reflect.Slice:
		if value.CanSet() && !value.IsNil() { // Another value may share its elements.
			value.Set(reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value))
		}
		for i := range value.Len() {
			scrub(value.Index(i), mask)
		}
	case reflect.Struct:
		for field, content := range value.Fields() {
			if field.IsExported() && !strings.HasSuffix(field.Name, "ID") {
				scrub(content, mask)
			}
		}
	case reflect.Map, reflect.Interface:
		panic("privacy: cannot mask inside a " + value.Type().String()) // Passing it on would be a leak.
	}
}
