package privacy

import (
	"reflect"
	"strings"
)

// Scrub masks, in place, every string that a pointer leads to through structs, pointers and slices,
// so that a field which is added later cannot be forgotten. Fields whose name ends in ID are left as
// they are, since their owner has to recognise them.
func (g *Guard) Scrub(pointer any) { scrub(reflect.ValueOf(pointer), g.Masker()) }

func scrub(value reflect.Value, mask func(string) string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(mask(value.String()))
	case reflect.Pointer:
		scrub(value.Elem(), mask)
	case reflect.Slice:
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
